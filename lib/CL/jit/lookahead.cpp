#include "CL/jit/lookahead.h"

#include "CL/jit/background.h"
#include "CL/jit/process_state.h"

#include <deque>

namespace lanewise::jit {
namespace {

constexpr size_t mostExpected = 256;

struct Expected {
  void afterFork() {
    guesses.clear();
    waiters = 0;
  }

  /// The application mostly starts with the first kernel, so this starts with the last.
  void guessWhileIdle() {
    for (std::unique_lock lock(mutex); waiters != 0 && !guesses.empty(); lock.lock()) {
      const auto task = [guess = std::move(guesses.back()), like = launch, count = threads] {
        guess(like, count);
      };
      guesses.pop_back();
      lock.unlock();
      task();
    }
  }

  std::mutex mutex;
  std::deque<Guess> guesses;
  unsigned waiters = 0;
  /// The latest launch to wait.
  abi::Launch launch;
  unsigned threads = 1;
};

} // namespace

void expectKernel(Guess guess) {
  auto& state = processState<Expected>();
  const std::lock_guard lock(state.mutex);
  if (state.guesses.size() == mostExpected)
    state.guesses.pop_front();
  state.guesses.push_back(std::move(guess));
}

Lookahead::Lookahead(const abi::Launch& launch, unsigned threads) {
  auto& state = processState<Expected>();
  const std::lock_guard lock(state.mutex);
  if (threads > 1 && !state.guesses.empty())
    runInBackground(Line::Guesses, "compiling ahead", [&state] { state.guessWhileIdle(); });
  state.launch = launch;
  state.threads = threads;
  ++state.waiters;
}

Lookahead::~Lookahead() {
  auto& state = processState<Expected>();
  const std::lock_guard lock(state.mutex);
  --state.waiters;
}

} // namespace lanewise::jit
