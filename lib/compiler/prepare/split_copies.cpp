// Turns the copy of a small struct into copies of its fields, where those were just stored.
//
// A CPU can't forward several stores to one wider load, and waits for them instead. After the split
// the optimiser forwards them itself. Leaves no short copy from memory that a store earlier in
// its block has partly written.
#include "compiler/prepare/passes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr uint64_t longestCopy = 128;
/// A store further back than this many instructions has probably reached the cache.
constexpr unsigned reach = 100;

/// The type of the last store to the object that `source` points into, if there is one near `copy`.
Type* fieldStoredBefore(const Instruction& copy, const Value& source) {
  const Value* object = getUnderlyingObject(&source);
  const Instruction* earlier = copy.getPrevNode();
  for (unsigned left = reach; earlier && left != 0; --left, earlier = earlier->getPrevNode())
    if (const auto* store = dyn_cast<StoreInst>(earlier);
        store && getUnderlyingObject(store->getPointerOperand()) == object)
      return getLoadStoreType(store);
  return nullptr;
}

/// `read` and `write` are one memcpy, or a load and a store. Returns whether they can go.
bool split(Instruction& read, Value& source, Instruction& write, Value& destination,
           uint64_t length) {
  Type* field = length <= longestCopy ? fieldStoredBefore(read, source) : nullptr;
  if (!field || !(field->isFloatingPointTy() || field->isIntegerTy()) ||
      !read.getDataLayout().typeSizeEqualsStoreSize(field))
    return false;
  const uint64_t bytes = read.getDataLayout().getTypeStoreSize(field);
  if (bytes >= length || length % bytes != 0)
    return false;
  IRBuilder<> reader(&read);
  IRBuilder<> writer(&write);
  SmallVector<Value*> values;
  for (uint64_t index = 0; index < length / bytes; ++index)
    values.push_back(reader.CreateAlignedLoad(
        field, reader.CreateConstInBoundsGEP1_64(field, &source, index), Align(1)));
  for (const auto [index, value] : enumerate(values))
    writer.CreateAlignedStore(value, writer.CreateConstInBoundsGEP1_64(field, &destination, index),
                              Align(1));
  return true;
}

} // namespace

void splitCopies(KernelState& state) {
  for (MemCpyInst* copy : instructionsOf<MemCpyInst>(*state.function))
    if (const auto* length = dyn_cast<ConstantInt>(copy->getLength());
        length && !copy->isVolatile() &&
        split(*copy, *copy->getRawSource(), *copy, *copy->getRawDest(), length->getZExtValue()))
      copy->eraseFromParent();
  // The optimiser has already turned the shortest copies into those of one integer.
  for (StoreInst* store : instructionsOf<StoreInst>(*state.function)) {
    auto* load = dyn_cast<LoadInst>(store->getValueOperand());
    if (load && load->getType()->isIntegerTy(64) && load->hasOneUse() && load->isSimple() &&
        store->isSimple() &&
        split(*load, *load->getPointerOperand(), *store, *store->getPointerOperand(), 8)) {
      store->eraseFromParent();
      load->eraseFromParent();
    }
  }
}

} // namespace lanewise::compiler
