#include "model/policy.h"

#include <fnmatch.h>

#include <algorithm>
#include <stdexcept>

#include "model/catalogue.h"

namespace rdmawatch {

bool matches_any(const std::vector<std::string>& globs, const std::string& name) {
  return std::any_of(globs.begin(), globs.end(), [&name](const std::string& glob) {
    return fnmatch(glob.c_str(), name.c_str(), 0) == 0;
  });
}

bool DeviceSelection::reads(const std::string& device) const {
  return matches_any(include, device) && !matches_any(exclude, device);
}

bool Policy::enabled(Code code) const {
  const auto own = findings.find(code);
  return own == findings.end() || own->second.enabled;
}

Duration Policy::hold(Code code) const {
  const auto own = findings.find(code);
  return own == findings.end() ? entry_of(code).hold : own->second.hold.value_or(entry_of(code).hold);
}

Duration Policy::clear(Code code) const {
  const auto own = findings.find(code);
  return own == findings.end() ? entry_of(code).clear : own->second.clear.value_or(entry_of(code).clear);
}

double Policy::threshold(Code code, std::string_view name) const {
  if (const auto own = findings.find(code); own != findings.end()) {
    const auto& set = own->second.thresholds;
    if (const auto value = set.find(name); value != set.end()) return value->second;
  }
  for (const Threshold& threshold : entry_of(code).thresholds) {
    if (threshold.name == name) return threshold.standard;
  }
  throw std::logic_error("the catalogue has no threshold " + std::string(name));
}

}  // namespace rdmawatch
