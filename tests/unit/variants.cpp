// Which variants of a kernel are made, kept and run, with a stand-in for the compiler.
#include "CL/jit/variant_table.h"
#include "abi/variant_key.h"
#include "support/workers.h"

#include <algorithm>

namespace lanewise::test {
namespace {

using Key = abi::Specialization;
constexpr uint32_t capacity = jit::VariantTable::capacity;

Key row(uint32_t extent) {
  return {{extent, 1, 1}, true};
}

std::string nameOf(const Key& key) {
  return abi::variantName("k", key);
}

class Table : public testing::Test {
protected:
  enum class Compiler : uint8_t { Works, Fails, Hangs };

  /// The name of the variant that runs.
  std::string launch(const Key& key, Compiler compiler = Compiler::Works) {
    if (table.empty())
      table.start(key, {.name = nameOf(key)});
    const auto [variant, toCompile] = table.choose(key);
    if (toCompile)
      ordered.push_back(toCompile);
    if (toCompile && compiler == Compiler::Works)
      toCompile->fill({.name = nameOf(key)});
    if (toCompile && compiler == Compiler::Fails)
      toCompile->fail();
    return variant->name;
  }

  void fillUp() {
    for (uint32_t shape = 0; shape < capacity; ++shape)
      launch(row(100 + shape));
  }

  jit::VariantTable table;
  std::vector<std::weak_ptr<jit::VariantSlot>> ordered;
};

TEST(Keys, DifferInNameAndDistanceIfTheyDifferAtAll) {
  const Key keys[] = {
      {}, row(1), row(11), row(12), {{11, 1, 1}}, {{1, 11, 1}, true}, {{1, 1, 11}, true}};
  for (const Key& a : keys)
    for (const Key& b : keys) {
      EXPECT_EQ(nameOf(a) == nameOf(b), a == b);
      EXPECT_EQ(abi::variantDistance(a, b) == 0, a == b);
    }
}

TEST_F(Table, RunsTheNearestVariantUntilTheRightOneIsReady) {
  const Key overlapping{{32, 1, 1}};
  for (const Key& key : {Key(), row(256), row(16), overlapping, row(2)})
    launch(key);
  EXPECT_EQ(launch(row(512), Compiler::Hangs), nameOf(row(256)));
  EXPECT_EQ(launch(row(4), Compiler::Hangs), nameOf(row(16)));
  EXPECT_EQ(launch(row(1), Compiler::Hangs), nameOf(row(2)));
  EXPECT_EQ(launch({{256, 1, 1}}, Compiler::Hangs), nameOf(overlapping));
  EXPECT_EQ(launch({{1, 256, 1}, true}, Compiler::Hangs), nameOf({}));
}

TEST_F(Table, MakesNothingForASmallLaunchAndSparesItTheOneLaneCode) {
  launch(row(64));
  launch(row(1));
  EXPECT_EQ(launch({}), nameOf(row(64)));
  EXPECT_EQ(ordered.size(), 1U);
}

TEST_F(Table, EvictsWhatWasWantedLongestAgo) {
  fillUp();
  launch(row(100));
  const auto inFlight = table.choose(row(102)).variant;
  launch(row(500));
  EXPECT_EQ(launch(row(500)), nameOf(row(500)));
  EXPECT_EQ(launch(row(100)), nameOf(row(100)));
  EXPECT_TRUE(ordered[0].expired());
  EXPECT_NE(launch(row(101)), nameOf(row(101)));
  for (uint32_t step = 0; step < 8 * capacity; ++step)
    launch(row(600 + step / 8));
  EXPECT_NE(launch(row(102)), nameOf(row(102)));
  EXPECT_EQ(inFlight->name, nameOf(row(102)));
}

TEST_F(Table, StopsCompilingForACycleOfShapesButNotForANewHabit) {
  for (const auto& [shapes, burst] : {std::pair{capacity + 1, 1U}, {100, 1}, {20, 50}}) {
    table = {};
    size_t before = 0;
    for (int round = 0; round < 20; ++round) {
      before = ordered.size();
      for (uint32_t step = 0; step < shapes * burst; ++step)
        launch(row(10 + step / burst));
    }
    EXPECT_EQ(ordered.size(), before) << shapes;
    EXPECT_LE(std::ranges::count_if(ordered, [](const auto& slot) { return !slot.expired(); }),
              capacity + 1);
    for (int step = 0; step < 100; ++step)
      launch(row(1000));
    EXPECT_EQ(launch(row(1000)), nameOf(row(1000)));
  }
}

TEST_F(Table, OrdersOneReplacementAtATime) {
  fillUp();
  ordered.clear();
  for (uint32_t shape = 0; shape < 50; ++shape)
    launch(row(500 + shape), Compiler::Hangs);
  EXPECT_EQ(ordered.size(), 1U);
  EXPECT_EQ(launch(row(100)), nameOf(row(100)));
}

TEST_F(Table, RetriesNoFailureAndKeepsItsOnlyCode) {
  launch(row(64));
  for (uint32_t step = 0; step < 3 * 2 * capacity; ++step)
    EXPECT_EQ(launch(row(100 + step / 3), Compiler::Fails), nameOf(row(64)));
  EXPECT_EQ(ordered.size(), 2 * capacity);
}

TEST_F(Table, OrdersAgainInTheChildOfAFork) {
  launch(row(64));
  launch(row(128), Compiler::Hangs);
  inChild([&] {
    launch(row(128));
    EXPECT_EQ(launch(row(128)), nameOf(row(128)));
  });
}

} // namespace
} // namespace lanewise::test
