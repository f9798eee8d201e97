#pragma once

#include <string_view>

namespace rdmawatch {

// The page loads nothing but its own files and the status document, and runs no inline script or style.
inline constexpr std::string_view kStatusPagePolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

struct PageFile {
  std::string_view path;
  std::string_view content_type;
  std::string_view text;
};

// The files of exporters/status_page/, which the build puts into the program. Null for any other path.
const PageFile* status_page_file(std::string_view path);

}  // namespace rdmawatch
