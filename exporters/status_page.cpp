#include "exporters/status_page.h"

#include <array>

#include "embedded/status_page.h"

namespace rdmawatch {

const PageFile* status_page_file(std::string_view path) {
  constexpr std::string_view kPage = "text/html; charset=utf-8";
  constexpr std::string_view kStyle = "text/css; charset=utf-8";
  constexpr std::string_view kScript = "text/javascript; charset=utf-8";
  static constexpr std::array<PageFile, 21> kFiles{{
      {"/", kPage, embedded::index_html},
      {"/status.css", kStyle, embedded::status_css},
      {"/status.js", kScript, embedded::status_js},
      {"/dom.js", kScript, embedded::dom_js},
      {"/words.js", kScript, embedded::words_js},
      {"/verdict.js", kScript, embedded::verdict_js},
      {"/findings.js", kScript, embedded::findings_js},
      {"/ports.js", kScript, embedded::ports_js},
      {"/grid.js", kScript, embedded::grid_js},
      {"/sections.css", kStyle, embedded::sections_css},
      {"/api.js", kScript, embedded::api_js},
      {"/links.js", kScript, embedded::links_js},
      {"/panel.js", kScript, embedded::panel_js},
      {"/notes.js", kScript, embedded::notes_js},
      {"/signals.js", kScript, embedded::signals_js},
      {"/timeline.js", kScript, embedded::timeline_js},
      {"/fleet.js", kScript, embedded::fleet_js},
      {"/fleet_map.js", kScript, embedded::fleet_map_js},
      {"/runbook", kPage, embedded::runbook_html},
      {"/runbook.css", kStyle, embedded::runbook_css},
      {"/icon.svg", "image/svg+xml", embedded::icon_svg},
  }};
  for (const PageFile& file : kFiles) {
    if (file.path == path) return &file;
  }
  return nullptr;
}

}  // namespace rdmawatch
