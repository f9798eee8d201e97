#pragma once

#include <vector>

#include "diagnosis/mesh/survey.h"
#include "model/finding.h"

namespace rdmawatch {

// A port that has never reached anyone, here or on most peers, while another port does.
bool is_unconnected(const PortSurvey& survey);

// Judges an active port that has no working path. False if too few peers answer for that, so that its
// paths must be judged one by one.
bool judge_cut_off_port(const PortSurvey& survey, std::vector<Finding>& findings);

}  // namespace rdmawatch
