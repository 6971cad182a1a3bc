// Reads a small table of constants, such as an S-box, by permuting registers that hold it.
#include "compiler/analysis/access.h"
#include "compiler/target/target.h"
#include "compiler/target/transpose.h"
#include "compiler/vectorize/wideners.h"

using namespace llvm;

namespace lanewise::compiler {

Value* lookUpInRegisters(LaneValues& lanes, LoadInst& load) {
  const unsigned count = lanes.target.wordsPerRegister();
  Type* type = load.getType();
  const IndexedAddress address = IndexedAddress::of(lanes.shapes, load.getPointerOperand()).value();
  SmallVector<Constant*> entries = tableEntries(load, address, lanes.target);
  entries.resize(alignTo(entries.size(), count), entries.front());

  IRBuilderBase& builder = lanes.builder;
  Type* words = widenType(builder.getInt32Ty(), lanes.width);
  Value* indices = builder.CreateAdd(
      builder.CreateIntCast(builder.CreateFreeze(recomputeVector(lanes, address.index)), words,
                            address.isSigned),
      ConstantInt::get(words, address.offset.udiv(address.scale).trunc(32)));
  Value* results = pickWords(builder, lanes.target, ConstantVector::get(entries), indices);
  return builder.CreateBitCast(
      builder.CreateTrunc(results, words->getWithNewBitWidth(type->getScalarSizeInBits())),
      widenType(type, lanes.width));
}

} // namespace lanewise::compiler
