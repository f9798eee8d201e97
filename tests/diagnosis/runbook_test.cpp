#include <gmock/gmock.h>

#include <map>

#include "model/catalogue.h"
#include "model/text.h"
#include "model/text_file.h"

namespace rdmawatch {
namespace {

std::string project_file(const std::string& path) {
  const auto text = read_text_file(RDMAWATCH_SOURCE_DIR "/" + path, 1U << 20U);
  EXPECT_TRUE(text) << path;
  return text ? *text : "";
}

// The text under each heading of the third level.
std::multimap<std::string, std::string> runbook_entries() {
  const std::string runbook = project_file("docs/runbook.md");
  std::multimap<std::string, std::string> entries;
  std::string* body = nullptr;
  for (const std::string_view line : split(runbook, '\n')) {
    if (line.starts_with("## ")) body = nullptr;
    if (line.starts_with("### ")) body = &entries.emplace(line.substr(4), "")->second;
    if (body != nullptr) *body += std::string(line) + '\n';
  }
  return entries;
}

TEST(Runbook, HasOneWholeEntryForEachFindingAndNoOther) {
  const auto entries = runbook_entries();
  EXPECT_EQ(entries.size(), catalogue().size());
  for (const CatalogueEntry& entry : catalogue()) {
    const auto found = entries.find(std::string(entry.name));
    ASSERT_NE(found, entries.end()) << entry.name;
    for (const char* part : {"**Meaning.**", "**Impact.**", "**Diagnosis.**", "**Mitigation.**"}) {
      EXPECT_THAT(found->second, testing::HasSubstr(part));
    }
    EXPECT_THAT(found->second, testing::HasSubstr(std::string(name_of(entry.worst))));
  }
}

TEST(Runbook, HasEveryAnchorThatTheAlertsLinkTo) {
  const std::string rules = project_file("config/prometheus/rdmawatch.rules.yml");
  const auto entries = runbook_entries();
  int links = 0;
  for (const std::string_view line : split(rules, '\n')) {
    if (line.find("runbook.md#") == std::string_view::npos) continue;
    ++links;
    EXPECT_TRUE(entries.contains(std::string(trim(line.substr(line.rfind('#') + 1))))) << line;
  }
  EXPECT_GT(links, 0);
}

}  // namespace
}  // namespace rdmawatch
