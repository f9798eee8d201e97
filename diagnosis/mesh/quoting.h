#pragma once

#include <string>

#include "diagnosis/mesh/survey.h"
#include "model/finding.h"

// The pieces that findings between nodes are worded from.
namespace rdmawatch {

Finding finding_on(const PortSurvey& survey, Code code, Severity severity);
// With both ends' settings as its first evidence.
Finding finding_on(const PortSurvey& survey, const Contact& contact, Code code, Severity severity);

std::string near_end(const PortSurvey& survey);  // "gpu001 mlx5_0/1"
std::string far_end(const Contact& contact);
// "gpu001 mlx5_0/1: LID 12, SM LID 1, ..."
std::string quote_port(const std::string& node, const PortFacts& port);
// "2 beats on fresh queue pairs ... got no acknowledgement"
std::string quote_failure(const PortSurvey& survey, const Contact& contact);

}  // namespace rdmawatch
