// Computes `int` indices in 64 bits, where the arithmetic is known not to overflow.
//
// An index needs a test that the lanes don't wrap before it can be extended. Extending the id
// instead, where it is first computed, takes one early test for all the accesses that use it, or
// none. Assumes structured control flow, and keeps it. Changes only affine values.
#include "compiler/analysis/shape_analysis.h"
#include "compiler/vectorize/passes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr unsigned deepestIndex = 8;

class IndexWidener {
public:
  explicit IndexWidener(const ShapeAnalysis& shapes) : shapes_(shapes) {}

  /// Whether `value` is affine, and extending it is the same as extending its operands.
  bool distributes(const Value* value) const {
    using namespace PatternMatch;
    const Shape shape = shapes_.shapeOf(value);
    return shape.kind == Shape::Affine && shape.stride != 0 && value->getType()->isIntegerTy(32) &&
           match(value, m_CombineOr(m_CombineOr(m_NSWAddLike(m_Value(), m_Value()),
                                                m_NSWSub(m_Value(), m_Value())),
                                    m_CombineOr(m_NSWMul(m_Value(), m_Value()),
                                                m_NSWShl(m_Value(), m_ConstantInt()))));
  }

  Value* extend(Value* value, Instruction& user, unsigned depth = 0) {
    if (Value* known = extended_.lookup(value))
      return known;
    auto* source = dyn_cast<Instruction>(value);
    IRBuilder<> builder(&user);
    if (!source)
      return builder.CreateSExt(value, builder.getInt64Ty());
    builder.SetInsertPoint(*source->getInsertionPointAfterDef());
    if (depth == deepestIndex || !distributes(source))
      return extended_[value] = builder.CreateSExt(value, builder.getInt64Ty());
    Value* left = extend(source->getOperand(0), *source, depth + 1);
    Value* right = extend(source->getOperand(1), *source, depth + 1);
    const auto opcode = cast<BinaryOperator>(source)->getOpcode();
    return extended_[value] = builder.CreateBinOp(
               opcode == Instruction::Or ? Instruction::Add : opcode, left, right);
  }

private:
  const ShapeAnalysis& shapes_;
  DenseMap<const Value*, Value*> extended_;
};

} // namespace

void widenIndices(KernelState& state) {
  SmallVector<WeakTrackingVH> replaced;
  const ShapeAnalysis shapes(*state.function, state.form.width);
  IndexWidener widener(shapes);
  for (CastInst* index : instructionsOf<CastInst>(*state.function)) {
    using namespace PatternMatch;
    Value* narrow = nullptr;
    // An index that may turn out not to be affine is better gathered in 32 bits.
    if (!match(index, m_SExtLike(m_Value(narrow))) || !index->getType()->isIntegerTy(64) ||
        !shapes.shapeOf(narrow).isExact() || !widener.distributes(narrow) ||
        !all_of(index->users(), IsaPred<GetElementPtrInst>))
      continue;
    index->replaceAllUsesWith(widener.extend(narrow, *index));
    replaced.push_back(index);
  }
  RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

} // namespace lanewise::compiler
