// Runs LLVM's own passes by name. Its source is the only one that pays for PassBuilder's headers.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class AAResults;
class Function;
class LoopInfo;
class Module;
class ScalarEvolution;
class TargetMachine;
} // namespace llvm

namespace lanewise::compiler {

class Optimizer {
public:
  explicit Optimizer(llvm::TargetMachine& machine);
  ~Optimizer();

  /// `pipeline` is in opt's syntax for function passes. It may also name `resolve-generic`, which
  /// gives generic pointers their real address space where that can be proved.
  void run(llvm::Function& function, llvm::StringRef pipeline);

  /// Runs one of our own passes so that LLVM's options `-print-before`, `-print-after` and
  /// `-time-passes` cover it too.
  void instrument(llvm::StringRef name, const llvm::Module& module,
                  llvm::function_ref<void()> pass);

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
