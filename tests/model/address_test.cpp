#include "model/address.h"

#include <gtest/gtest.h>

#include <vector>

namespace rdmawatch {
namespace {

Gid gid_from(const char* text) { return Gid::parse(text).value_or(Gid{}); }

TEST(Gid, ReadsTheKernelsSpelling) {
  EXPECT_EQ(gid_from("0000:0000:0000:0000:0000:ffff:0a00:0001").text(), "10.0.0.1");
  EXPECT_EQ(gid_from("10.0.0.1"), gid_from("::ffff:a00:1"));
  EXPECT_TRUE(gid_from("fe80:0000:0000:0000:0000:0000:0000:0000").empty());
  EXPECT_FALSE(Gid::parse("fe80:xxxx::1"));
}

TEST(BestGid, PrefersRoutableRoceV2AndIpv4WhateverTheIndex) {
  const std::vector<GidEntry> table{{0, gid_from("fe80::1"), GidType::RoceV2},
                                    {1, gid_from("10.0.0.1"), GidType::IbOrRoceV1},
                                    {2, gid_from("fd00::1"), GidType::RoceV2},
                                    {7, gid_from("10.0.0.1"), GidType::RoceV2}};
  EXPECT_EQ(best_gid(LinkLayer::Ethernet, table), table[3]);
  EXPECT_EQ(best_gid(LinkLayer::InfiniBand, table), table[0]);
  EXPECT_FALSE(best_gid(LinkLayer::Ethernet, {}));
}

TEST(PKeys, AreSharedOnlyWithAFullMember) {
  using Keys = std::vector<PKey>;
  EXPECT_FALSE(shared_pkey(Keys{0x800b, 0x7fff}, Keys{0x800c, 0x7fff}));
  EXPECT_EQ(shared_pkey(Keys{0x7fff, 0x800b}, Keys{0xffff, 0x800b}), 0x800b);
  EXPECT_EQ(shared_pkey(Keys{0x800b, 0x7fff}, Keys{0xffff}), 0x7fff);
  EXPECT_FALSE(shared_pkey(Keys{0x8000}, Keys{0x8000}));
  EXPECT_EQ(best_pkey(Keys{0x7fff, 0x8000, 0x800b}), 0x800b);
}

}  // namespace
}  // namespace rdmawatch
