// Makes each built-in variable a private one, which its function fills from the work-item
// functions.
//
// The translator knows only some ways of reading them. Assumes the names of makeNamesUnique().
#include "compiler/spirv/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace lanewise::compiler::spirv {
namespace {

using enum spv::BuiltIn;

struct Query {
  spv::BuiltIn variable;
  StringLiteral function;
  /// 3 if the function takes a dimension, and 4 if it gives a ballot.
  unsigned components = 1;
};

constexpr Query queries[] = {{GlobalInvocationId, "get_global_id", 3},
                             {LocalInvocationId, "get_local_id", 3},
                             {WorkgroupId, "get_group_id", 3},
                             {GlobalSize, "get_global_size", 3},
                             {WorkgroupSize, "get_local_size", 3},
                             {EnqueuedWorkgroupSize, "get_enqueued_local_size", 3},
                             {NumWorkgroups, "get_num_groups", 3},
                             {GlobalOffset, "get_global_offset", 3},
                             {GlobalLinearId, "get_global_linear_id"},
                             {LocalInvocationIndex, "get_local_linear_id"},
                             {WorkDim, "get_work_dim"},
                             {SubgroupSize, "get_sub_group_size"},
                             {SubgroupMaxSize, "get_max_sub_group_size"},
                             {NumSubgroups, "get_num_sub_groups"},
                             {NumEnqueuedSubgroups, "get_enqueued_num_sub_groups"},
                             {SubgroupId, "get_sub_group_id"},
                             {SubgroupLocalInvocationId, "get_sub_group_local_id"},
                             {SubgroupEqMask, "get_sub_group_eq_mask", 4},
                             {SubgroupGeMask, "get_sub_group_ge_mask", 4},
                             {SubgroupGtMask, "get_sub_group_gt_mask", 4},
                             {SubgroupLeMask, "get_sub_group_le_mask", 4},
                             {SubgroupLtMask, "get_sub_group_lt_mask", 4}};

bool suits(const Query& query, Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return type->isIntOrIntVectorTy() && (vector ? vector->getNumElements() : 1) == query.components;
}

Value* ask(IRBuilderBase& builder, const Query& query, Type* type) {
  const bool takesDimension = query.components == 3;
  Type* result = takesDimension ? type->getScalarType() : type;
  const FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      ("_Z" + Twine(query.function.size()) + query.function + (takesDimension ? "j." : "v.") +
       Twine(type->getScalarSizeInBits()))
          .str(),
      takesDimension ? FunctionType::get(result, builder.getInt32Ty(), false)
                     : FunctionType::get(result, false));
  if (!takesDimension)
    return builder.CreateCall(callee);
  Value* all = PoisonValue::get(type);
  for (unsigned dimension = 0; dimension < 3; ++dimension)
    all = builder.CreateInsertElement(all, builder.CreateCall(callee, builder.getInt32(dimension)),
                                      dimension);
  return all;
}

void lower(GlobalVariable& variable, const Query& query) {
  convertUsersOfConstantsToInstructions(&variable);
  MapVector<Function*, SmallVector<Use*>> uses;
  for (Use& use : variable.uses())
    if (auto* user = dyn_cast<Instruction>(use.getUser()))
      uses[user->getFunction()].push_back(&use);
  for (const auto& [function, own] : uses) {
    IRBuilder<> builder(&function->getEntryBlock(), function->getEntryBlock().begin());
    AllocaInst* copy = builder.CreateAlloca(variable.getValueType());
    copy->setAlignment(std::max(copy->getAlign(), variable.getAlign().valueOrOne()));
    builder.CreateStore(ask(builder, query, variable.getValueType()), copy);
    Value* pointer = builder.CreateAddrSpaceCast(copy, variable.getType());
    for (Use* use : own)
      use->set(pointer);
  }
}

} // namespace

Error lowerBuiltinVariables(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    StringRef name = variable.getName();
    unsigned number = 0;
    if (!name.consume_front(ownPrefix) || name.consumeInteger(10, number))
      continue;
    const Query* query =
        find_if(queries, [&](const Query& each) { return unsigned(each.variable) == number; });
    const std::string title = spv::BuiltInToString(spv::BuiltIn(number));
    if (query != std::end(queries) && suits(*query, variable.getValueType()))
      lower(variable, *query);
    if (variable.isConstantUsed() || any_of(variable.users(), IsaPred<Instruction>))
      return createStringError("the device has no built-in variable " + title + " of this type");
    variable.replaceAllUsesWith(PoisonValue::get(variable.getType()));
    variable.eraseFromParent();
  }
  return Error::success();
}

} // namespace lanewise::compiler::spirv
