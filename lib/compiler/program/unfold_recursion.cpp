// Removes tail recursion, and recursion that constant arguments end, such as `f(x, depth - 1)`.
//
// OpenCL C forbids recursion, but compilers that inline everything accept these kinds. Each call of
// a function that leads to a cycle gets a copy of it with the constant arguments folded in, and so
// on for the calls that remain in the copy. What is still recursive is left for checkCalls().
#include "compiler/ir/call_graph.h"
#include "compiler/ir/kernel_state.h"
#include "compiler/ir/optimizer.h"
#include "compiler/program/passes.h"
#include "compiler/target/target.h"

#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// The instructions that all copies together may have.
constexpr uint64_t copyBudget = 100'000;

class Unfolder {
public:
  explicit Unfolder(const Target& target) : optimizer_(target.machine()) {}

  void run(Module& module) {
    // A loop in place of one of several calls would hide the constants from the others.
    for (Function* function : recursiveFunctions(module))
      if (count_if(instructions(*function),
                   [&](const Instruction& call) { return definedCallee(call) == function; }) == 1)
        simplify(*function, "sroa,simplifycfg,tailcallelim");
    recursive_ = recursiveFunctions(module);
    for (size_t next = 0; next < recursive_.size(); ++next)
      for (User* user : recursive_[next]->users())
        if (auto* call = dyn_cast<CallInst>(user))
          recursive_.insert(call->getFunction());
    for (Function& function : module)
      if (!function.isDeclaration() && !function.hasLocalLinkage())
        pending_.push_back(&function);
    while (!pending_.empty() && copied_ < copyBudget)
      redirectCalls(*pending_.pop_back_val());
  }

private:
  using Key = std::pair<Function*, std::vector<Constant*>>;

  void simplify(Function& function, StringRef passes) {
    function.removeFnAttr(Attribute::OptimizeNone);
    optimizer_.run(function, passes);
  }

  void redirectCalls(Function& function) {
    auto isRecursive = [&](const Instruction& call) {
      return recursive_.contains(definedCallee(call));
    };
    if (none_of(instructions(function), isRecursive))
      return;
    simplify(function, "sroa,sccp,instsimplify,simplifycfg");
    for (CallInst* call : instructionsOf<CallInst>(function)) {
      if (!isRecursive(*call))
        continue;
      Key key{call->getCalledFunction(), {}};
      for (Value* argument : call->args())
        key.second.push_back(isa<ConstantData>(argument) ? cast<Constant>(argument) : nullptr);
      Function*& copy = copies_[key];
      if (!copy)
        copy = specialize(key);
      call->setCalledFunction(copy);
    }
  }

  Function* specialize(const Key& key) {
    ValueToValueMapTy values;
    Function* copy = CloneFunction(key.first, values);
    copy->setLinkage(GlobalValue::InternalLinkage);
    for (const auto [parameter, constant] : zip(copy->args(), key.second))
      if (constant && !parameter.hasByValAttr())
        parameter.replaceAllUsesWith(constant);
    copied_ += copy->getInstructionCount();
    pending_.push_back(copy);
    return copy;
  }

  Optimizer optimizer_;
  /// The functions that lead to a cycle.
  SetVector<Function*> recursive_;
  std::map<Key, Function*> copies_;
  SmallVector<Function*> pending_;
  uint64_t copied_ = 0;
};

} // namespace

Error unfoldRecursion(Module& module, ProgramContext& context) {
  if (!recursiveFunctions(module).empty()) {
    Unfolder(context.target).run(module);
    deleteUnreachable(module);
  }
  return Error::success();
}

} // namespace lanewise::compiler
