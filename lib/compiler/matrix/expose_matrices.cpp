#include "compiler/matrix/expose_matrices.h"

#include "compiler/ir/kernel_state.h"
#include "compiler/ir/optimizer.h"
#include "compiler/matrix/operations.h"
#include "compiler/target/target.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <spirv/unified1/spirv.hpp11>

#include <map>

using namespace llvm;

namespace lanewise::compiler::matrix {
namespace {

using Path = SmallVector<unsigned, 4>;

/// The type of the whole variable or member, `bytes` long, that `pointer` points to, if any.
Type* typeAt(const Value* pointer, uint64_t bytes, const DataLayout& dataLayout) {
  pointer = pointer->stripPointerCasts();
  Type* type = nullptr;
  if (const auto* variable = dyn_cast<AllocaInst>(pointer))
    type = variable->getAllocatedType();
  else if (const auto* address = dyn_cast<GEPOperator>(pointer))
    type = address->getResultElementType();
  while (type && dataLayout.getTypeAllocSize(type) != bytes)
    type = type->isAggregateType() ? ExtractValueInst::getIndexedType(type, 0) : nullptr;
  return type;
}

/// A variable's own bytes don't hold its matrices, so a copy of them, as for an argument passed by
/// value, must become a load and a store.
Error giveCopiesTypes(Function& function) {
  for (MemIntrinsic* block : instructionsOf<MemIntrinsic>(function)) {
    const auto* variable = dyn_cast<AllocaInst>(getUnderlyingObject(block->getRawDest()));
    if (!variable || !holdsMatrix(variable->getAllocatedType()))
      continue;
    const std::optional<APInt> bytes = block->getLengthInBytes();
    Type* type = bytes ? typeAt(block->getRawDest(), bytes->getZExtValue(), block->getDataLayout())
                       : nullptr;
    if (type && !holdsMatrix(type))
      continue;
    const auto* copy = dyn_cast<MemTransferInst>(block);
    if (!type || !copy)
      return createStringError("'" + function.getName() +
                               "' writes raw bytes to a variable that holds a cooperative matrix");
    IRBuilder<> builder(block);
    builder.CreateStore(builder.CreateLoad(type, copy->getRawSource()), copy->getRawDest());
    block->eraseFromParent();
  }
  return Error::success();
}

/// Carries the matrices inside structs and arrays as values of their own.
class AggregateSplitter {
public:
  void run(Function& function) {
    for (StoreInst* store : instructionsOf<StoreInst>(function))
      if (Type* type = store->getValueOperand()->getType(); type->isAggregateType())
        storeMembers(*store, type, {});
    SmallVector<std::pair<Instruction*, WeakTrackingVH>> extracted;
    for (ExtractValueInst* extract : instructionsOf<ExtractValueInst>(function))
      if (isMatrix(extract->getType()))
        extracted.emplace_back(extract, memberOf(extract, {}));
    for (const auto& [extract, member] : extracted)
      replaceAndErase(*extract, member);
    for (InsertValueInst* insert : instructionsOf<InsertValueInst>(function))
      if (isMatrix(insert->getInsertedValueOperand()->getType()))
        replaceAndErase(*insert, insert->getAggregateOperand());
  }

private:
  static Value* addressOf(IRBuilder<>& builder, Instruction& access, const Path& path) {
    SmallVector<Value*> indices{builder.getInt32(0)};
    for (const unsigned index : path)
      indices.push_back(builder.getInt32(index));
    return builder.CreateGEP(getLoadStoreType(&access), getLoadStorePointerOperand(&access),
                             indices);
  }

  void storeMembers(StoreInst& store, Type* type, Path path) {
    if (isMatrix(type)) {
      IRBuilder<> builder(&store);
      builder.CreateStore(memberOf(store.getValueOperand(), path), addressOf(builder, store, path));
    } else if (holdsMatrix(type)) {
      const uint64_t count =
          type->isArrayTy() ? type->getArrayNumElements() : type->getStructNumElements();
      for (path.push_back(0); path.back() < count; ++path.back())
        storeMembers(store, ExtractValueInst::getIndexedType(type, path.back()), path);
    }
  }

  Value* memberOf(Value* whole, const Path& path) {
    if (auto* extract = dyn_cast<ExtractValueInst>(whole))
      return memberOf(extract->getAggregateOperand(),
                      to_vector<4>(concat<const unsigned>(extract->getIndices(), path)));
    if (path.empty())
      return whole;
    if (auto* constant = dyn_cast<Constant>(whole))
      return memberOf(constant->getAggregateElement(path[0]), Path(drop_begin(path)));
    if (auto* insert = dyn_cast<InsertValueInst>(whole)) {
      const ArrayRef<unsigned> place = insert->getIndices();
      return ArrayRef(path).take_front(place.size()) == place
                 ? memberOf(insert->getInsertedValueOperand(), Path(drop_begin(path, place.size())))
                 : memberOf(insert->getAggregateOperand(), path);
    }
    Value*& member = members_[{whole, path}];
    if (member)
      return member;
    IRBuilder<> builder(cast<Instruction>(whole));
    Type* type = ExtractValueInst::getIndexedType(whole->getType(), path);
    if (auto* phi = dyn_cast<PHINode>(whole)) {
      member = builder.CreatePHI(type, phi->getNumIncomingValues());
      for (const auto [value, block] : zip(phi->incoming_values(), phi->blocks()))
        cast<PHINode>(member)->addIncoming(memberOf(value, path), block);
    } else if (auto* select = dyn_cast<SelectInst>(whole)) {
      member = builder.CreateSelect(select->getCondition(), memberOf(select->getTrueValue(), path),
                                    memberOf(select->getFalseValue(), path));
    } else {
      member = builder.CreateLoad(type, addressOf(builder, *cast<LoadInst>(whole), path));
    }
    return member;
  }

  std::map<std::pair<Value*, Path>, Value*> members_;
};

void turnSelectsIntoPhis(Function& function) {
  for (SelectInst* select : instructionsOf<SelectInst>(function)) {
    if (!isMatrix(select->getType()))
      continue;
    BasicBlock* before = select->getParent();
    Instruction* taken =
        SplitBlockAndInsertIfThen(select->getCondition(), select->getIterator(), false);
    PHINode* phi = IRBuilder<>(select).CreatePHI(select->getType(), 2);
    phi->addIncoming(select->getTrueValue(), taken->getParent());
    phi->addIncoming(select->getFalseValue(), before);
    replaceAndErase(*select, phi);
  }
}

/// The constants that are left are null or undefined, and zero serves for both.
void fillConstants(Function& function) {
  for (Instruction* user : instructionsOf<Instruction>(function)) {
    if (is_contained({Operation::Length, Operation::ComponentPointer}, operationOf(user)))
      continue;
    auto* phi = dyn_cast<PHINode>(user);
    for (Use& use : user->operands()) {
      if (!isMatrix(use->getType()) || !isa<Constant>(use) || (phi && isa<UndefValue>(use)))
        continue;
      IRBuilder<> builder(phi ? phi->getIncomingBlock(use)->getTerminator() : user);
      use = createOperation(builder, Operation::Map, use->getType(),
                            Constant::getNullValue(TileShape(use->getType()).component));
    }
  }
}

/// Multiply-adds share a widened factor where they can. One that comes from memory is widened at
/// once, so that the load can do it.
void widenFactors(Function& function) {
  using enum spv::CooperativeMatrixOperandsMask;
  const DominatorTree dominators(function);
  std::map<std::pair<Value*, bool>, Instruction*> widened;
  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    for (Instruction& user : *block) {
      if (operationOf(&user) != Operation::MultiplyAdd)
        continue;
      const uint64_t flags = cast<ConstantInt>(user.getOperand(3))->getZExtValue();
      for (const auto [index, sign] :
           enumerate(std::array{MatrixASignedComponentsKHR, MatrixBSignedComponentsKHR})) {
        auto* factor = cast<Instruction>(user.getOperand(index));
        auto* type = cast<TargetExtType>(factor->getType());
        if (TileShape(type).componentBytes() >= sizeof(float))
          continue;
        const bool isSigned = (flags & uint64_t(sign)) != 0;
        Instruction*& wide = widened[{factor, isSigned}];
        if (!wide || !dominators.dominates(wide, &user)) {
          IRBuilder<> builder(operationOf(factor) == Operation::Load ? factor->getNextNode()
                                                                     : &user);
          wide = createOperation(builder, Operation::Widen,
                                 TargetExtType::get(type->getContext(), type->getName(),
                                                    builder.getFloatTy(), type->int_params()),
                                 {factor, builder.getInt1(isSigned)});
        }
        user.setOperand(index, wide);
      }
    }
  }
}

} // namespace

Error exposeMatrices(Function& function, const Target& target) {
  removeUnreachableBlocks(function);
  // The translator puts its temporaries where it needs them, and SROA looks only at the entry.
  BasicBlock& entry = function.getEntryBlock();
  for (AllocaInst* variable : instructionsOf<AllocaInst>(function))
    if (holdsMatrix(variable->getAllocatedType()) && isa<Constant>(variable->getArraySize()))
      variable->moveBefore(entry, entry.begin());
  function.removeFnAttr(Attribute::OptimizeNone);
  Optimizer optimizer(target.machine());
  optimizer.run(function, "mem2reg");
  if (Error error = giveCopiesTypes(function))
    return error;
  optimizer.run(function, "sroa");
  AggregateSplitter().run(function);
  turnSelectsIntoPhis(function);
  // What a phi takes can then be prepared on its own edge.
  SplitAllCriticalEdges(function);
  fillConstants(function);
  widenFactors(function);
  return Error::success();
}

} // namespace lanewise::compiler::matrix
