// Which keys of a kernel get code, and whose code stands in for the others.
#include "CL/jit/variant_table.h"
#include "abi/launch_plan.h"
#include "abi/variant_key.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace lanewise::test {
namespace {

using Key = abi::Specialization;
constexpr uint32_t capacity = jit::VariantTable::capacity;

Key row(uint32_t extent, bool separateBuffers = true) {
  return {.range = {extent, 1, 1}, .separateBuffers = separateBuffers};
}

std::string nameOf(const Key& key) {
  return abi::variantName("k", key);
}

class Table : public testing::Test {
protected:
  /// The name of the variant that is ready for the launch. Its own is ready for the next one.
  std::string launch(const Key& key) {
    const bool isKnown = table.find(key) != nullptr;
    const std::string name = standInFor(key);
    if (isKnown || !table.admits(key))
      return name;
    jit::Variant variant{.code = {.entryName = nameOf(key)}};
    variant.code.info.assumes = {key.groupSize, false, key != Key(), key.separateBuffers};
    const auto contest =
        std::make_shared<jit::Contest>(jit::Standing(), std::move(variant), jit::Contest::Staff());
    table.add(key, contest);
    made.push_back(contest);
    return name;
  }

  std::string standInFor(const Key& key) const {
    const auto nearest = table.nearest(key);
    return nearest ? nearest->champion()->code.entryName : "none";
  }

  jit::VariantTable table;
  std::vector<std::weak_ptr<jit::Contest>> made;
};

TEST(Keys, DifferInNameAndDistanceIfTheyDifferAtAll) {
  const Key keys[] = {{},
                      row(1),
                      row(11),
                      row(12),
                      row(11, false),
                      {.range = {1, 11, 1}},
                      {.range = {1, 1, 11}},
                      {.groupSize = {1, 1, 1}, .range = {11, 1, 1}},
                      {.groupSize = {7, 1, 1}},
                      {.groupSize = {7, 1, 1}, .raggedGroups = true}};
  for (const Key& a : keys)
    for (const Key& b : keys) {
      EXPECT_EQ(nameOf(a) == nameOf(b), a == b);
      EXPECT_EQ(abi::variantDistance(a, b) == 0, a == b);
    }
}

TEST(Keys, JoinOnlyNarrowWholeGroupsThatDontCooperate) {
  auto keyOf = [](uint64_t items, uint64_t group, bool cooperates) {
    return nameOf(abi::specializationFor(
        {.usesGroups = true, .cooperates = cooperates, .hasLoops = true},
        {.globalSize = {items, 1, 1}, .localSize = {group, 1, 1}, .separateBuffers = 1}, 4));
  };
  EXPECT_EQ(keyOf(4096, 1, false), "k.256x1x1.in.1x1x1");
  EXPECT_EQ(keyOf(64, 2, false), "k.16x1x1.in.2x1x1");
  EXPECT_EQ(keyOf(4, 1, false), "k.1x1x1.in.1x1x1");
  EXPECT_EQ(keyOf(63, 2, false), "k.2x1x1.ragged");
  EXPECT_EQ(keyOf(64, 1, true), "k.1x1x1");
  EXPECT_EQ(keyOf(64, 8, false), "k.8x1x1");
  EXPECT_EQ(keyOf(abi::smallRangeLimit, 8, false), nameOf({}));
}

TEST_F(Table, LendsTheNearestVariant) {
  for (const Key& key : {Key(), row(256), row(16), row(32, false), row(2)})
    launch(key);
  EXPECT_EQ(standInFor(row(512)), nameOf(row(256)));
  EXPECT_EQ(standInFor(row(4)), nameOf(row(16)));
  EXPECT_EQ(standInFor(row(1)), nameOf(row(2)));
  EXPECT_EQ(standInFor(row(256, false)), nameOf(row(32, false)));
  EXPECT_EQ(standInFor({.range = {1, 256, 1}}), nameOf({}));
}

TEST_F(Table, LendsNothingThatAssumesTooMuch) {
  launch({.groupSize = {64, 1, 1}, .separateBuffers = true});
  EXPECT_EQ(standInFor({.groupSize = {32, 1, 1}, .separateBuffers = true}), "none");
  EXPECT_EQ(standInFor({.groupSize = {64, 1, 1}}), "none");
  EXPECT_EQ(standInFor({}), "none");
  EXPECT_FALSE(abi::suits({.wholeGroups = true}, {.groupSize = {64, 1, 1}, .raggedGroups = true}));
}

TEST_F(Table, EvictsWhatWasWantedLongestAgoButNotTheDefault) {
  launch({});
  for (uint32_t shape = 0; shape < capacity; ++shape)
    launch(row(100 + shape));
  launch(row(100));
  launch(row(500));
  EXPECT_EQ(launch(row(500)), nameOf(row(500)));
  EXPECT_EQ(launch(row(100)), nameOf(row(100)));
  EXPECT_FALSE(made[0].expired());
  EXPECT_TRUE(made[2].expired());
}

TEST_F(Table, StopsCompilingForACycleOfShapesButNotForANewHabit) {
  for (const auto& [shapes, burst] : {std::pair{capacity + 1, 1U}, {100, 1}, {40, 50}}) {
    table = {};
    size_t before = 0;
    for (int round = 0; round < 40; ++round) {
      before = made.size();
      for (uint32_t step = 0; step < shapes * burst; ++step)
        launch(row(10 + step / burst));
    }
    EXPECT_EQ(made.size(), before) << shapes;
    EXPECT_LE(std::ranges::count_if(made, [](const auto& each) { return !each.expired(); }),
              capacity);
    for (int step = 0; step < 100; ++step)
      launch(row(1000));
    EXPECT_EQ(launch(row(1000)), nameOf(row(1000)));
  }
}

} // namespace
} // namespace lanewise::test
