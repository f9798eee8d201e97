#pragma once

#include <vector>

#include "diagnosis/mesh/survey.h"
#include "model/finding.h"

namespace rdmawatch {

// Judges a path that does not work. It adds nothing while the evidence is still coming in.
void judge_lost_path(const PortSurvey& survey, const Contact& contact, std::vector<Finding>& findings);

}  // namespace rdmawatch
