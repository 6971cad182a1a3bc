#include "compiler/ir/control_flow.h"

using namespace llvm;

namespace lanewise::compiler {

BasicBlock* createBlock(IRBuilderBase& builder, const Twine& name) {
  return BasicBlock::Create(builder.getContext(), name, builder.GetInsertBlock()->getParent());
}

void emitLoop(IRBuilderBase& builder, Value* begin, Value* end, uint64_t step,
              function_ref<void(Value*)> body) {
  BasicBlock* before = builder.GetInsertBlock();
  BasicBlock* loop = createBlock(builder, "loop");
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode* index = builder.CreatePHI(begin->getType(), 2);
  index->addIncoming(begin, before);
  body(index);
  Value* next = builder.CreateNUWAdd(index, builder.getInt64(step));
  index->addIncoming(next, builder.GetInsertBlock());
  BasicBlock* after = createBlock(builder, "loop.end");
  // Not `next < end` alone, so that a loop of one trip folds away without loop analysis.
  const auto* first = dyn_cast<ConstantInt>(begin);
  const auto* limit = dyn_cast<ConstantInt>(end);
  const bool once = first && limit && limit->getZExtValue() - first->getZExtValue() <= step;
  builder.CreateCondBr(once ? builder.getFalse() : builder.CreateICmpULT(next, end), loop, after);
  builder.SetInsertPoint(after);
}

void emitIf(IRBuilderBase& builder, Value* condition, function_ref<void()> then,
            function_ref<void()> otherwise) {
  BasicBlock* whenTrue = createBlock(builder, "then");
  BasicBlock* whenFalse = createBlock(builder, "else");
  BasicBlock* after = createBlock(builder, "if.end");
  builder.CreateCondBr(condition, whenTrue, whenFalse);
  for (const auto& [block, body] : {std::pair(whenTrue, then), std::pair(whenFalse, otherwise)}) {
    builder.SetInsertPoint(block);
    body();
    builder.CreateBr(after);
  }
  builder.SetInsertPoint(after);
}

} // namespace lanewise::compiler
