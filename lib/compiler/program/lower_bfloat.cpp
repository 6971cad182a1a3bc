// Removes the bfloat type from a program in which it is only moved and cast.
#include "compiler/ir/bfloat_casts.h"
#include "compiler/ir/remap_types.h"
#include "compiler/program/passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {

Error lowerBfloat(Module& module, ProgramContext& context) {
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* cast = dyn_cast<CastInst>(&instruction);
      if (cast && !isa<BitCastInst>(cast) &&
          (isBfloat(cast->getSrcTy()) || isBfloat(cast->getDestTy()))) {
        cast->replaceAllUsesWith(lowerBfloatCast(*cast, context.executable.optimize));
        cast->eraseFromParent();
      } else if (isBfloat(instruction.getType()) && isa<FPMathOperator>(instruction)) {
        instruction.copyFastMathFlags(FastMathFlags());
        instruction.setMetadata(LLVMContext::MD_fpmath, nullptr);
      }
    }
  }
  remapTypes(module, [](Type* type) -> Type* {
    return type->isBFloatTy() ? Type::getInt16Ty(type->getContext()) : nullptr;
  });
  return Error::success();
}

} // namespace lanewise::compiler
