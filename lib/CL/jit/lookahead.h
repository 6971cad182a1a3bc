// Uses the CPUs that are idle while a launch waits for the compiler.
//
// Programs create their kernels first, and then launch them one after another, often on like
// ranges. So while one is compiled, another worker compiles those that have not been launched yet.
#pragma once

#include "abi/launch.h"

#include <functional>

namespace lanewise::jit {

/// Compiles a kernel for a launch like this one, on this many threads, unless it has code by now.
using Guess = std::function<void(const abi::Launch&, unsigned threads)>;

/// Notes a kernel that the application has asked for. The oldest notes may be dropped.
void expectKernel(Guess guess);

/// Lives while a launch waits for the compiler. Guesses start only meanwhile.
class Lookahead {
public:
  Lookahead(const abi::Launch& launch, unsigned threads);
  Lookahead(const Lookahead&) = delete;
  Lookahead& operator=(const Lookahead&) = delete;
  ~Lookahead();
};

} // namespace lanewise::jit
