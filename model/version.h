#pragma once

#include <string_view>

namespace rdmawatch {

std::string_view version();

}  // namespace rdmawatch
