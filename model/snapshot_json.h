#pragma once

#include <cstddef>
#include <string_view>

#include <nlohmann/json_fwd.hpp>

#include "model/node_snapshot.h"
#include "model/result.h"

// The stored form of a reading. Fields may be added within a format, and readers ignore those they do not
// know; the number rises only when a field changes its meaning.
namespace rdmawatch {

inline constexpr int kSnapshotFormat = 1;
inline constexpr std::size_t kMaxJsonBytes = std::size_t{16} << 20U;
inline constexpr std::size_t kMaxStoredPorts = 4096;

nlohmann::json snapshot_to_json(const NodeSnapshot& snapshot);
// The error names the field at fault.
Result<NodeSnapshot> snapshot_from_json(const nlohmann::json& stored);

// Refuses text that is too large or too deeply nested before it builds anything.
Result<nlohmann::json> parse_json(std::string_view text);

}  // namespace rdmawatch
