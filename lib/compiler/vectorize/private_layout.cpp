// Gives each lane its own copy of every private array.
//
// Leaves each alloca one block of memory for the whole vector, which lanes reach through __lw_lane.
// If all accesses to an array have one size and are aligned to it, the lanes' copies of an element
// lie side by side, so the same index in all lanes is one vector access. Otherwise whole copies
// follow each other.
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"
#include "compiler/vectorize/passes.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

struct Accesses {
  SmallVector<Instruction*> loadsAndStores;
  /// The array and the addresses made from it, each after its operand.
  SmallVector<Instruction*> addresses;
  uint64_t elementBytes = 0;
};

bool keepsAlignment(const GEPOperator& address, const DataLayout& dataLayout, uint64_t bytes) {
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  const unsigned bits = Log2_64(bytes);
  return address.collectOffset(dataLayout, 64, terms, constant) && constant.countr_zero() >= bits &&
         all_of(terms, [&](const auto& term) {
           return term.second.countr_zero() +
                      computeKnownBits(term.first, dataLayout).countMinTrailingZeros() >=
                  bits;
         });
}

std::optional<Accesses> elementAccesses(AllocaInst& array) {
  const DataLayout& dataLayout = array.getDataLayout();
  Accesses found{.addresses = {&array}};
  for (size_t next = 0; next < found.addresses.size(); ++next) {
    for (const Use& use : found.addresses[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst>(user)) {
        found.addresses.push_back(user);
        continue;
      }
      if (!isa<LoadInst>(user) &&
          !(isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex()))
        return std::nullopt;
      const uint64_t bytes = dataLayout.getTypeAllocSize(getLoadStoreType(user));
      if (!isPowerOf2_64(bytes) || (found.elementBytes != 0 && bytes != found.elementBytes))
        return std::nullopt;
      found.elementBytes = bytes;
      found.loadsAndStores.push_back(user);
    }
  }
  const bool aligned =
      found.elementBytes != 0 && all_of(found.addresses, [&](Instruction* address) {
        const auto* step = dyn_cast<GEPOperator>(address);
        return !step || keepsAlignment(*step, dataLayout, found.elementBytes);
      });
  return aligned ? std::optional(std::move(found)) : std::nullopt;
}

/// Makes each access go to `first + offset * width`, where `first` is the lane's first element.
void interleaveCopies(const Accesses& accesses, Value* first, unsigned width) {
  DenseMap<Value*, Value*> moved{{accesses.addresses.front(), first}};
  for (Instruction* address : drop_begin(accesses.addresses)) {
    IRBuilder<> builder(address);
    Value* result = moved.at(address->getOperand(0));
    if (isa<GetElementPtrInst>(address)) {
      Value* offset = emitGEPOffset(&builder, address->getDataLayout(), address, true);
      result = builder.CreatePtrAdd(result, builder.CreateMul(offset, builder.getInt64(width)));
    }
    moved[address] = result;
  }
  for (Instruction* access : accesses.loadsAndStores) {
    Value* address = getLoadStorePointerOperand(access);
    access->replaceUsesOfWith(address, moved.at(address));
    setLoadStoreAlignment(access,
                          std::min(getLoadStoreAlignment(access), Align(accesses.elementBytes)));
  }
  for (Instruction* address : reverse(accesses.addresses))
    address->eraseFromParent();
}

} // namespace

void layOutPrivateArrays(KernelState& state) {
  const unsigned width = state.form.width;
  for (AllocaInst* array : instructionsOf<AllocaInst>(*state.function)) {
    if (hasMark(*array, Mark::SharedVariable))
      continue;
    const uint64_t bytes =
        alignTo(*array->getAllocationSize(array->getDataLayout()), array->getAlign());
    const std::optional<Accesses> accesses = elementAccesses(*array);
    IRBuilder<> builder(array);
    AllocaInst* copies = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), bytes * width));
    copies->setAlignment(std::max(array->getAlign(), Align(64)));
    Value* lane = builder.CreateZExt(createLane(builder, width), builder.getInt64Ty());
    Value* first = builder.CreatePtrAdd(
        copies,
        builder.CreateMul(lane, builder.getInt64(accesses ? accesses->elementBytes : bytes)));
    if (accesses)
      interleaveCopies(*accesses, first, width);
    else
      replaceAndErase(*array, first);
  }
}

} // namespace lanewise::compiler
