#include "exporters/status_page.h"

#include <array>

#include "embedded/status_page.h"

namespace rdmawatch {

const PageFile* status_page_file(std::string_view path) {
  static constexpr std::array<PageFile, 4> kFiles{{
      {"/", "text/html; charset=utf-8", embedded::index_html},
      {"/status.css", "text/css; charset=utf-8", embedded::status_css},
      {"/status.js", "text/javascript; charset=utf-8", embedded::status_js},
      {"/icon.svg", "image/svg+xml", embedded::icon_svg},
  }};
  for (const PageFile& file : kFiles) {
    if (file.path == path) return &file;
  }
  return nullptr;
}

}  // namespace rdmawatch
