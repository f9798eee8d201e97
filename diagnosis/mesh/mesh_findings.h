#pragma once

#include "diagnosis/mesh/rail_map.h"
#include "diagnosis/mesh/survey.h"
#include "diagnosis/mesh/witnesses.h"
#include "model/finding.h"

// The words of the findings about lost paths. The rules decide which one holds.
namespace rdmawatch {

Finding port_isolated(const PortSurvey& survey, const Testimony& testimony);
Finding no_peer_reachable(const PortSurvey& survey, const Testimony& testimony);
Finding no_address_resolves(const PortSurvey& survey, const Testimony& testimony);
Finding partition_apart(const PortSurvey& survey, const Testimony& testimony, bool alone);

// `fault` is the peer's own verdict on that port.
Finding peer_isolated(const PortSurvey& survey, const Contact& contact, PortFault fault);
Finding path_broken(const PortSurvey& survey, const Contact& contact, Direction direction, bool third_node);
Finding path_partial(const PortSurvey& survey, const Contact& contact);
Finding fabric_split(const PortSurvey& survey, const Contact& contact, const RailMap& map);
Finding partition_mismatch(const PortSurvey& survey, const Contact& contact);
Finding address_unresolved(const PortSurvey& survey, const Contact& contact);

}  // namespace rdmawatch
