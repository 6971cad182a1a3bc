// Emits the vector form of a cast.
//
// Some CPUs convert only signed 32-bit integers to reals and back. The back end would do the others
// lane by lane.
#include "compiler/analysis/value_range.h"
#include "compiler/ir/bfloat_casts.h"
#include "compiler/target/target.h"
#include "compiler/vectorize/wideners.h"

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// Puts each half in the fraction of a double of its own. Only the final sum rounds.
Value* longToDouble(IRBuilderBase& builder, Value* value, bool isSigned) {
  Type* real = value->getType()->getWithNewType(builder.getDoubleTy());
  const uint64_t highScale = std::bit_cast<uint64_t>(0x1p84) | (isSigned ? 0x80000000 : 0);
  Value* high = builder.CreateXor(builder.CreateLShr(value, 32), highScale);
  Value* low =
      builder.CreateOr(builder.CreateAnd(value, 0xffffffff), std::bit_cast<uint64_t>(0x1p52));
  Constant* excess = ConstantFP::get(real, std::bit_cast<double>(highScale) + 0x1p52);
  return builder.CreateFAdd(builder.CreateFSub(builder.CreateBitCast(high, real), excess),
                            builder.CreateBitCast(low, real));
}

Value* integerToReal(LaneValues& lanes, CastInst& cast, Value* source, Type* type) {
  IRBuilderBase& builder = lanes.builder;
  const bool isSigned = isa<SIToFPInst>(cast) || cast.hasNonNeg();
  const unsigned bits = cast.getSrcTy()->getScalarSizeInBits();
  if (cast.getSrcTy()->isIntegerTy() && bits >= 32 && fitsInInt(cast.getOperand(0)))
    return builder.CreateSIToFP(
        builder.CreateTrunc(source, source->getType()->getWithNewBitWidth(32)), type);
  if (bits != 64 || lanes.target.abilities().convertsLongs || type->getScalarSizeInBits() < 32)
    return isSigned ? builder.CreateSIToFP(source, type) : builder.CreateUIToFP(source, type);
  if (type->getScalarType()->isFloatTy())
    source = fitInDouble(builder, source, isSigned);
  return builder.CreateFPTrunc(longToDouble(builder, source, isSigned), type);
}

/// Such integers are mostly indices, which 32 bits hold.
Value* realToLong(LaneValues& lanes, CastInst& cast, Value* source, Type* type) {
  IRBuilderBase& builder = lanes.builder;
  Value* small = builder.CreateFCmpOLT(builder.CreateUnaryIntrinsic(Intrinsic::fabs, source),
                                       ConstantFP::get(source->getType(), 0x1p31));
  return lanes.choose(
      builder.CreateAndReduce(builder.CreateFreeze(small)),
      [&] {
        return builder.CreateSExt(builder.CreateFPToSI(source, type->getWithNewBitWidth(32)), type);
      },
      [&] { return builder.CreateCast(cast.getOpcode(), source, type); });
}

} // namespace

Value* widenCast(LaneValues& lanes, CastInst& cast, Value* source) {
  Type* type = widenType(cast.getType(), lanes.width);
  if (isa<SIToFPInst, UIToFPInst>(cast))
    return integerToReal(lanes, cast, source, type);
  if (isa<FPToSIInst, FPToUIInst>(cast) && type->isIntOrIntVectorTy(64) &&
      cast.getSrcTy()->getScalarSizeInBits() >= 32 && !lanes.target.abilities().convertsLongs &&
      !lanes.compact)
    return realToLong(lanes, cast, source, type);
  return lanes.builder.CreateCast(cast.getOpcode(), source, type);
}

} // namespace lanewise::compiler
