// Gives each work-item its own copy of a by-value struct argument.
//
// Leaves such an argument a read-only pointer, so that it can point into the launch's argument
// block. The optimiser removes the copy where the kernel never changes it.
#include "compiler/ir/marks.h"
#include "compiler/prepare/passes.h"

#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace lanewise::compiler {

void copyByValueArguments(KernelState& state) {
  Function& kernel = *state.function;
  const DataLayout& dataLayout = kernel.getDataLayout();
  IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().begin());
  for (Argument& argument : kernel.args()) {
    Type* type = argument.getParamByValType();
    if (!type)
      continue;
    const uint64_t bytes = dataLayout.getTypeAllocSize(type);
    const Align alignment = argument.getParamAlign().value_or(dataLayout.getABITypeAlign(type));
    AllocaInst* copy = builder.CreateAlloca(type);
    copy->setAlignment(alignment);
    argument.replaceAllUsesWith(builder.CreateAddrSpaceCast(copy, argument.getType()));
    builder.CreateMemCpy(copy, alignment, &argument, alignment, bytes);

    AttrBuilder attributes(kernel.getContext());
    attributes.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
    attributes.addAlignmentAttr(alignment).addDereferenceableAttr(bytes);
    kernel.setAttributes(
        kernel.getAttributes().removeParamAttributes(kernel.getContext(), argument.getArgNo()));
    argument.addAttrs(attributes);
    markByValue(argument);
  }
}

} // namespace lanewise::compiler
