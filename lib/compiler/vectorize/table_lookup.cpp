// Reads a small table of constants, such as an S-box, by permuting registers that hold it.
#include "compiler/target/target.h"
#include "compiler/target/transpose.h"
#include "compiler/vectorize/lane_addresses.h"
#include "compiler/vectorize/wideners.h"

#include <llvm/Analysis/ConstantFolding.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// What `load` gives for each index from 0 on, as words, or nothing if the table doesn't suit.
SmallVector<Constant*> entriesOf(const LoadInst& load, const IndexedAddress& address,
                                 unsigned most) {
  auto* table = dyn_cast<GlobalVariable>(address.root->stripPointerCasts());
  if (!table || !table->isConstant() || !table->hasDefinitiveInitializer() ||
      !address.uniformTerms.empty())
    return {};
  const DataLayout& dataLayout = load.getDataLayout();
  const uint64_t bytes = dataLayout.getTypeAllocSize(table->getValueType());
  if (divideCeil(bytes, address.scale) > most)
    return {};
  IntegerType* bits = IntegerType::get(load.getContext(), load.getType()->getScalarSizeInBits());
  SmallVector<Constant*> entries;
  for (uint64_t offset = address.offset.urem(address.scale);
       offset + bits->getBitWidth() / 8 <= bytes; offset += address.scale) {
    Constant* entry =
        ConstantFoldLoadFromConst(table->getInitializer(), bits, APInt(64, offset), dataLayout);
    if (!isa_and_present<ConstantInt>(entry))
      return {};
    entries.push_back(ConstantInt::get(load.getContext(), entry->getUniqueInteger().zext(32)));
  }
  return entries;
}

} // namespace

unsigned mostEntriesInRegisters(const Type& entry, unsigned wordsPerRegister) {
  constexpr unsigned mostRegisters = 4;
  // No instruction permutes a register of four words by another.
  const bool permutes = wordsPerRegister > 4 && !entry.isVectorTy() &&
                        is_contained({8U, 16U, 32U}, entry.getScalarSizeInBits());
  return permutes ? mostRegisters * wordsPerRegister : 0;
}

Value* lookUpInRegisters(LaneValues& lanes, LoadInst& load) {
  const unsigned count = lanes.target.vectorBits() / 32;
  Type* type = load.getType();
  const unsigned most = mostEntriesInRegisters(*type, count);
  if (!load.isSimple() || most == 0 || lanes.width < count)
    return nullptr;
  const auto address = IndexedAddress::of(lanes, load.getPointerOperand());
  if (!address || address->offset.isNegative())
    return nullptr;
  SmallVector<Constant*> entries = entriesOf(load, *address, most);
  if (entries.empty())
    return nullptr;
  entries.resize(alignTo(entries.size(), count), entries.front());

  IRBuilderBase& builder = lanes.builder;
  Type* words = widenType(builder.getInt32Ty(), lanes.width);
  Value* indices = builder.CreateAdd(
      builder.CreateIntCast(builder.CreateFreeze(recomputeVector(lanes, address->index)), words,
                            address->isSigned),
      ConstantInt::get(words, address->offset.udiv(address->scale).trunc(32)));
  Value* results = pickWords(builder, lanes.target, ConstantVector::get(entries), indices);
  return builder.CreateBitCast(
      builder.CreateTrunc(results, words->getWithNewBitWidth(type->getScalarSizeInBits())),
      widenType(type, lanes.width));
}

} // namespace lanewise::compiler
