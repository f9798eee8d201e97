#include "model/result.h"

#include <fmt/format.h>

#include <system_error>

namespace rdmawatch {

Error Error::from_errno(std::string_view action, int code) {
  return {fmt::format("{}: {}", action, std::generic_category().message(code)), code};
}

Error Error::within(std::string_view context) const {
  return {fmt::format("{}: {}", context, message), code};
}

}  // namespace rdmawatch
