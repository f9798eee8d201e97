#pragma once

#include <vector>

#include "diagnosis/mesh/survey.h"
#include "model/finding.h"

namespace rdmawatch {

// Judges a path that works: its MTUs, its routes, its loss and its delay.
void judge_working_path(const PortSurvey& survey, const Contact& contact, std::vector<Finding>& findings);

}  // namespace rdmawatch
