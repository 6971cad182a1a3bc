// Runs LLVM's own passes by name. Its source is the only one that pays for PassBuilder's headers.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class AAResults;
class Function;
class LoopInfo;
class ScalarEvolution;
} // namespace llvm

namespace lanewise::compiler {

class Target;

class Optimizer {
public:
  explicit Optimizer(const Target& target);
  ~Optimizer();

  /// `pipeline` is in opt's syntax for function passes. It may also name `resolve-generic`, which
  /// gives generic pointers their real address space where that can be proved.
  void run(llvm::Function& function, llvm::StringRef pipeline);

  struct Analyses {
    llvm::AAResults& aliases;
    llvm::LoopInfo& loops;
    llvm::ScalarEvolution& evolution;
  };
  /// Valid until the next call on this object.
  Analyses analyze(llvm::Function& function);
  /// Drops the analyses, which must happen before their function is erased.
  void forget();

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace lanewise::compiler
