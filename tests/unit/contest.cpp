// How a contest spends and judges, with made-up times and a stand-in for the compiler.
#include "CL/jit/contest.h"

#include "support/harness.h"
#include "support/wire.h"

#include <cmath>
#include <random>

namespace lanewise::test {
namespace {

using Verdict = jit::Duel::Verdict;
constexpr uint64_t millisecond = 1'000'000;

TEST(Duel, FindsTheFasterSideAmongUnevenTilesAndInterruptions) {
  std::mt19937 random(1);
  std::lognormal_distribution<double> noise(0, 0.15);
  std::lognormal_distribution<double> work(std::log(5e4), 1);
  for (const double ratio : {0.1, 0.5, 0.8, 1.1, 1.3, 2.0, 20.0}) {
    for (int round = 0; round < 100; ++round) {
      jit::Duel duel;
      auto timeOf = [&](double ideal) {
        return ideal * noise(random) + (random() % 50 == 0 ? 3e6 : 0);
      };
      while (duel.verdict() == Verdict::Open) {
        const double tile = work(random);
        const double champion = timeOf(tile);
        duel.add(champion, timeOf(tile * ratio));
      }
      ASSERT_EQ(duel.verdict(), ratio < 1 ? Verdict::Falls : Verdict::Holds)
          << ratio << " seemed " << duel.ratio() << " after " << duel.pairs();
    }
  }
}

TEST(Duel, EndsSoonIfOneSideIsFarAheadAndAtLastIfNeitherIs) {
  jit::Duel lopsided;
  lopsided.add(1e6, 5e6);
  lopsided.add(1e6, 5e6);
  EXPECT_EQ(lopsided.verdict(), Verdict::Holds);
  jit::Duel even;
  for (int pair = 0; pair < 400; ++pair)
    even.add(1e4, pair % 2 == 0 ? 1.9e4 : 0.5e4);
  EXPECT_EQ(even.verdict(), Verdict::Holds);
}

class Contest : public testing::Test {
protected:
  /// A form that took 10 ms to compile.
  static jit::Variant variantOf(uint32_t width, std::vector<abi::Rival> rivals = {}) {
    return {.code = {.summary = "width " + std::to_string(width),
                     .form = {.width = width},
                     .rivals = std::move(rivals),
                     .nanoseconds = 10 * millisecond}};
  }

  void start(jit::Standing standing, std::optional<jit::Variant> champion = {}) {
    contest = std::make_shared<jit::Contest>(
        std::move(standing), std::move(champion),
        jit::Contest::Staff{[&](jit::Contest&, const abi::ForcedForm& form, bool isEarned) {
                              (isEarned ? ordered : offered).push_back(form.width);
                            },
                            [&](const jit::Standing& now) { saved = support::encode(now); }});
  }

  /// The proposal has width 8, and its rivals cost 1 ms and 50 ms.
  void startWithProposal() {
    start({.waiting = {{}}, .isOrdered = true});
    contest->deliver({}, variantOf(8, {{{.width = 16}, 500}, {{.width = 1}, 10}}));
  }

  void duel(double ratio) {
    while (const jit::Variant* challenger = contest->challenger())
      contest->record(*challenger, {1e5, 1e5 * ratio});
  }

  std::shared_ptr<jit::Contest> contest;
  std::vector<uint32_t> ordered;
  std::vector<uint32_t> offered;
  std::string saved;
};

TEST_F(Contest, OrdersOnlyWhatRunningTimeHasEarnedAndOneAtATime) {
  startWithProposal();
  contest->spend(millisecond / 2);
  EXPECT_TRUE(ordered.empty());
  contest->spend(millisecond / 2);
  contest->spend(10 * millisecond);
  EXPECT_EQ(ordered, std::vector{1U});
  contest->deliver({.width = 1}, variantOf(1));
  duel(2);
  EXPECT_EQ(contest->champion()->code.form.width, 8U);
  contest->spend(39 * millisecond);
  EXPECT_EQ(ordered.size(), 1U);
  contest->spend(millisecond);
  EXPECT_EQ(ordered, (std::vector{1U, 16U}));
}

TEST_F(Contest, OffersARivalToAnIdleCpuFirstAndTakesItOnlyOnce) {
  startWithProposal();
  contest->spend(millisecond / 50);
  EXPECT_EQ(offered, std::vector{1U});
  EXPECT_TRUE(ordered.empty());
  contest->spend(millisecond);
  contest->deliver({.width = 1}, variantOf(1));
  EXPECT_FALSE(contest->awaits({.width = 1}));
  duel(2);
  contest->deliver({.width = 1}, variantOf(1));
  EXPECT_EQ(contest->challenger(), nullptr);
  EXPECT_TRUE(contest->awaits({.width = 16}));
}

TEST_F(Contest, CrownsTheWinnerAndTriesNoFormTwice) {
  startWithProposal();
  contest->spend(1000 * millisecond);
  contest->deliver({.width = 1}, variantOf(1, {{{.width = 8}, 10}}));
  duel(0.5);
  EXPECT_EQ(contest->champion()->code.form.width, 1U);
  EXPECT_EQ(contest->reason(), "measured: (width 1) runs at 200% of the speed of (width 8)");
  EXPECT_TRUE(contest->isSettled());
}

TEST_F(Contest, GoesOnAfterAFailureOrAFormThatIsNotNew) {
  startWithProposal();
  contest->spend(1000 * millisecond);
  contest->deliver({.width = 1}, std::nullopt);
  contest->spend(0);
  EXPECT_EQ(ordered, (std::vector{1U, 16U}));
  contest->deliver({.width = 16}, variantOf(8));
  EXPECT_EQ(contest->challenger(), nullptr);
  EXPECT_TRUE(contest->isSettled());
}

TEST_F(Contest, TriesWidthOneIfTheProposalFails) {
  start({.waiting = {{}}, .isOrdered = true});
  contest->deliver({}, std::nullopt);
  contest->spend(0);
  EXPECT_EQ(ordered, std::vector{1U});
  contest->deliver({.width = 1}, std::nullopt);
  EXPECT_EQ(contest->champion(), nullptr);
  EXPECT_TRUE(contest->isSettled());
}

TEST_F(Contest, PairsRunsOfOneTileAcrossProcesses) {
  startWithProposal();
  contest->spend(millisecond);
  for (int process = 0; process < 10 && contest->champion()->code.form.width == 8; ++process) {
    const jit::Standing standing = support::decode<jit::Standing>(saved).value();
    ASSERT_TRUE(standing.isOrdered);
    start(standing, variantOf(8));
    contest->deliver({.width = 1}, variantOf(1));
    const jit::Variant& challenger = *contest->challenger();
    contest->record(challenger, {4e6, 0});
    contest->record(challenger, {0, 2e6});
  }
  EXPECT_EQ(support::decode<jit::Standing>(saved).value().champion.width, 1U);
}

} // namespace
} // namespace lanewise::test
