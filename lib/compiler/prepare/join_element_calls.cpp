// Keeps calls such as exp(float4) whole, in a kernel that never picks an element out of a vector.
//
// The vectoriser can then run the function on the elements where they lie, without a transposition.
// Runs before inlining. Leaves each such call as one of a function with FunctionMark::Elementwise.
#include "compiler/ir/call_graph.h"
#include "compiler/ir/marks.h"
#include "compiler/prepare/passes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::compiler {
namespace {

/// Calls of one built-in function, which give the elements of `result`.
struct ElementCalls {
  InsertElementInst* result;
  SmallVector<CallInst*> calls;

  SmallVector<Value*> column(unsigned parameter) const {
    return map_to_vector(calls, [&](CallInst* call) { return call->getArgOperand(parameter); });
  }
};

/// The vector that `elements` are taken from in order, if there is one.
Value* sourceOf(ArrayRef<Value*> elements) {
  if (all_of(elements, IsaPred<Constant>))
    return ConstantVector::get(map_to_vector(elements, CastTo<Constant>));
  Value* source = nullptr;
  if (!match(elements.front(), m_ExtractElt(m_Value(source), m_Zero())) ||
      cast<FixedVectorType>(source->getType())->getNumElements() != elements.size())
    return nullptr;
  for (const auto [index, element] : enumerate(elements))
    if (!match(element, m_OneUse(m_ExtractElt(m_Specific(source), m_SpecificInt(index)))))
      return nullptr;
  return source;
}

/// Adds the insertions and extractions that joining would remove to `removed`.
std::optional<ElementCalls> matchCalls(InsertElementInst& last, DenseSet<const Value*>& removed) {
  ElementCalls found{&last,
                     SmallVector<CallInst*>(last.getType()->getElementCount().getFixedValue())};
  SmallVector<Value*> moves;
  Value* rest = &last;
  for (const size_t index : reverse(seq(found.calls.size()))) {
    Value* element = nullptr;
    if (!match(moves.emplace_back(rest),
               m_InsertElt(m_CombineOr(m_Poison(), m_OneUse(m_Value(rest))),
                           m_OneUse(m_Value(element)), m_SpecificInt(index))) ||
        !isa<CallInst>(element))
      return std::nullopt;
    found.calls[index] = cast<CallInst>(element);
  }
  const Function* callee = definedCallee(*found.calls.front());
  if (!callee || !callee->getName().starts_with("builtin.") ||
      any_of(found.calls, [&](CallInst* call) { return call->getCalledFunction() != callee; }))
    return std::nullopt;
  for (const Argument& parameter : callee->args()) {
    const SmallVector<Value*> column = found.column(parameter.getArgNo());
    const bool isNumber =
        parameter.getType()->isFloatingPointTy() || parameter.getType()->isIntegerTy();
    if (!isNumber || (!all_equal(column) && !sourceOf(column)))
      return std::nullopt;
    if (!all_equal(column))
      append_range(moves, column);
  }
  removed.insert_range(moves);
  return found;
}

Function* elementwiseForm(Function& scalar, unsigned count) {
  Module& module = *scalar.getParent();
  const std::string name = (scalar.getName() + ".each" + Twine(count)).str();
  if (Function* known = module.getFunction(name))
    return known;
  // The kernel may also call the original on scalars, and have it inlined there.
  ValueToValueMapTy copies;
  Function* element = CloneFunction(&scalar, copies);
  element->setName(name + ".element");
  setMark(*element, FunctionMark::Elementwise);

  auto vectorOf = [&](Type* type) -> Type* { return FixedVectorType::get(type, count); };
  Function* whole = Function::Create(
      FunctionType::get(vectorOf(scalar.getReturnType()),
                        map_to_vector(scalar.getFunctionType()->params(), vectorOf), false),
      GlobalValue::InternalLinkage, name, module);
  setMark(*whole, FunctionMark::Elementwise, element);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "entry", whole));
  Value* result = PoisonValue::get(whole->getReturnType());
  for (unsigned index = 0; index < count; ++index) {
    const auto arguments = map_to_vector(whole->args(), [&](Argument& vector) {
      return builder.CreateExtractElement(&vector, index);
    });
    result = builder.CreateInsertElement(result, builder.CreateCall(element, arguments), index);
  }
  builder.CreateRet(result);
  return whole;
}

void join(const ElementCalls& found) {
  IRBuilder<> builder(found.result);
  Function& scalar = *found.calls.front()->getCalledFunction();
  const auto arguments = map_to_vector(seq(scalar.arg_size()), [&](unsigned parameter) {
    const SmallVector<Value*> column = found.column(parameter);
    return all_equal(column) ? builder.CreateVectorSplat(column.size(), column.front())
                             : sourceOf(column);
  });
  found.result->replaceAllUsesWith(
      builder.CreateCall(elementwiseForm(scalar, found.calls.size()), arguments));
  for (CallInst* call : reverse(found.calls)) {
    call->user_back()->eraseFromParent();
    call->eraseFromParent();
  }
}

} // namespace

void joinElementCalls(KernelState& state) {
  const SmallVector<Function*> functions = calleesFirst(*state.function);
  SmallVector<ElementCalls> all;
  DenseSet<const Value*> removed;
  for (Function* function : functions)
    for (InsertElementInst* last : instructionsOf<InsertElementInst>(*function))
      if (std::optional<ElementCalls> found = matchCalls(*last, removed))
        all.push_back(std::move(*found));
  for (Function* function : functions)
    for (const Instruction& instruction : instructions(*function))
      if (picksElements(instruction) && !removed.contains(&instruction))
        return;
  for_each(all, join);
}

} // namespace lanewise::compiler
