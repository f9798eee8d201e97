#include "model/json.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <string>
#include <tuple>

#include "model/snapshot_json.h"
#include "model/text_file.h"

namespace rdmawatch {
namespace {

Json stored_snapshot() {
  const auto text =
      read_text_file(RDMAWATCH_SOURCE_DIR "/tests/program/pastes/snapshot-format-1.json", kMaxJsonBytes);
  return parse_json(*text)->at("snapshot");
}

TEST(SnapshotJson, WritesBackEveryFieldThatItReads) {
  const auto snapshot = snapshot_from_json(stored_snapshot());
  ASSERT_TRUE(snapshot) << snapshot.error().message;
  for (const Json& change : Json::diff(stored_snapshot(), snapshot_to_json(*snapshot))) {
    EXPECT_EQ(change.at("op"), "add") << change;
  }
}

TEST(SnapshotJson, ErrorNamesTheFieldAndTheCause) {
  for (const auto& [place, value, error] : {
           std::tuple{"/devices/0/name", "null", "devices[0].name is missing"},
           {"/devices/1/driver", "7", "devices[1].driver is not text"},
           {"/devices/0/ports", "{}", "devices[0].ports is not a list"},
           {"/devices/0/ports/0", "3", "devices[0].ports[0] is not an object"},
           {"/devices/0/ports/0/pkeys/1", "65536",
            "devices[0].ports[0].pkeys[1] is not a whole number in its range"},
           {"/devices/0/ports/0/lid", "1.5", "devices[0].ports[0].lid is not a whole number in its range"},
           {"/devices/0/ports/0/gids/0/gid", "\"x\"", "devices[0].ports[0].gids[0].gid is not an address"},
           {"/host/uptime_microseconds", "-1", "host.uptime_microseconds is not a time in its range"},
       }) {
    Json stored = stored_snapshot();
    stored[Json::json_pointer(place)] = *parse_json(value);
    const auto snapshot = snapshot_from_json(stored);
    ASSERT_FALSE(snapshot) << place;
    EXPECT_EQ(snapshot.error().message, std::string("snapshot.") + error);
  }
}

TEST(SnapshotJson, WhatALaterReleaseAddedIsUnknown) {
  Json stored = stored_snapshot();
  stored["devices"][0]["ports"][0].update({{"state", "later"}, {"later", 1}});
  const auto snapshot = snapshot_from_json(stored);
  ASSERT_TRUE(snapshot) << snapshot.error().message;
  EXPECT_FALSE(snapshot->devices.at(0).ports.at(0).state);
}

TEST(ReadJson, KeysOfAMapArePrintableAsItsValuesAre) {
  using Texts = std::map<std::string, std::string>;
  const auto texts = read_json<Texts>(*parse_json(R"({"a\u001b[2J": "b\n"})"), "texts");
  ASSERT_TRUE(texts) << texts.error().message;
  EXPECT_EQ(*texts, (Texts{{"a\uFFFD[2J", "b\uFFFD"}}));
}

TEST(ParseJson, RefusesDeepNestingButNotBracketsInText) {
  const std::string deep = std::string(100, '[') + std::string(100, ']');
  EXPECT_THAT(parse_json(deep).error().message, testing::HasSubstr("nests deeper"));
  EXPECT_TRUE(parse_json('"' + deep + '"'));
}

}  // namespace
}  // namespace rdmawatch
