#include "compiler/analysis/unbound_shapes.h"

#include "compiler/ir/primitives.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

bool isIdOf(const Value* value, unsigned dimension) {
  const Primitive primitive = calledPrimitive(value);
  if (primitive != Primitive::GlobalId && primitive != Primitive::LocalId)
    return false;
  const auto* asked = dyn_cast<ConstantInt>(cast<CallInst>(value)->getArgOperand(0));
  return asked ? asked->equalsInt(dimension) : dimension == 0;
}

} // namespace

bool readsId(Function& function, unsigned dimension) {
  return any_of(instructions(function),
                [&](const Instruction& value) { return isIdOf(&value, dimension); });
}

ShapeAnalysis shapesAlong(Function& function, unsigned dimension, unsigned width) {
  return {function, width, [dimension](const Value* value) -> std::optional<Shape> {
            // Private arrays will have their lanes side by side, most likely as words.
            if (isa<AllocaInst>(value))
              return Shape::strided(4);
            if (calledPrimitive(value) == Primitive::LocalLinearId)
              return Shape::strided(dimension == 0 ? std::optional<int64_t>(1) : std::nullopt);
            return isIdOf(value, dimension) ? std::optional(Shape::strided(1)) : std::nullopt;
          }};
}

} // namespace lanewise::compiler
