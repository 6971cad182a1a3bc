// Helpers for state that must survive exit and fork, and for leaving the host's signals alone.
#pragma once

#include <pthread.h>

#include <csignal>
#include <mutex>

namespace lanewise::jit {

/// The one instance of a class with a `mutex` and a method `afterFork()`. It is never destroyed,
/// since other threads and static destructors may use it while the process exits. Its mutex is held
/// across fork(), and the child, which has none of the other threads, then calls afterFork().
template <typename State>
State& processState() {
  static State* state = nullptr;
  // Unlike the guard of a static variable, this starts over in the child of a fork.
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    if (state)
      return;
    state = new State;
    pthread_atfork([] { state->mutex.lock(); }, [] { state->mutex.unlock(); },
                   [] {
                     state->afterFork();
                     state->mutex.unlock();
                   });
  });
  return *state;
}

/// Blocks every signal on this thread while it lives. A thread started meanwhile keeps that mask.
class SignalsBlocked {
public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  SignalsBlocked(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

private:
  sigset_t previous_{};
};

} // namespace lanewise::jit
