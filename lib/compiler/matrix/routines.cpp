#include "compiler/matrix/routines.h"

#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/target.h"

#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>
#include <spirv/unified1/spirv.hpp11>

using namespace llvm;

namespace lanewise::compiler::matrix {
namespace {

using Values = SmallVector<Value*, 8>;

/// The side of the squares in which tiles are transposed. It divides every side of a matrix.
constexpr unsigned squareSide = 8;
/// The steps along K in one turn of the innermost loop.
constexpr unsigned stepsPerTurn = 4;

class RoutineBuilder : public IRBuilder<> {
public:
  explicit RoutineBuilder(Function& routine)
      : IRBuilder<>(BasicBlock::Create(routine.getContext(), "", &routine)) {}

  /// Runs `body` for `count` indices from `first` on, at least one. It may update `carried`.
  void loop(unsigned first, unsigned count, unsigned step, function_ref<void(Value*)> body,
            MutableArrayRef<Value*> carried = {}) {
    BasicBlock* before = GetInsertBlock();
    BasicBlock* header = BasicBlock::Create(Context, "", before->getParent());
    CreateBr(header);
    SetInsertPoint(header);
    const auto startPhi = [&](Value* initial) {
      PHINode* phi = CreatePHI(initial->getType(), 2);
      phi->addIncoming(initial, before);
      return phi;
    };
    SmallVector<PHINode*> phis;
    for (Value*& value : carried)
      value = phis.emplace_back(startPhi(value));
    PHINode* index = startPhi(getInt64(first));
    body(index);
    Value* next = plus(index, step);
    index->addIncoming(next, GetInsertBlock());
    for (const auto [phi, value] : zip(phis, carried))
      phi->addIncoming(value, GetInsertBlock());
    BasicBlock* after = BasicBlock::Create(Context, "", before->getParent());
    CreateCondBr(CreateICmpNE(next, getInt64(first + count * step)), header, after);
    SetInsertPoint(after);
  }

  Value* plus(Value* index, unsigned offset) { return CreateNUWAdd(index, getInt64(offset)); }

  Value* address(Value* base, Value* line, Value* stride, Type* component, Value* position) {
    return CreateGEP(component, CreatePtrAdd(base, CreateMul(line, stride)), position);
  }
  Value* load(Type* component, unsigned count, Value* pointer) {
    return CreateAlignedLoad(FixedVectorType::get(component, count), pointer, Align(1));
  }
  void store(Value* vector, Value* pointer) { CreateAlignedStore(vector, pointer, Align(1)); }
};

Function* routineNamed(Module& module, const std::string& name, ArrayRef<Type*> parameters,
                       function_ref<void(RoutineBuilder&, Function&)> define) {
  if (Function* known = module.getFunction(name))
    return known;
  auto* type = FunctionType::get(Type::getVoidTy(module.getContext()), parameters, false);
  Function* routine = Function::Create(type, GlobalValue::InternalLinkage, name, module);
  setMark(*routine, FunctionMark::Shared);
  RoutineBuilder builder(*routine);
  define(builder, *routine);
  builder.CreateRetVoid();
  return routine;
}

/// Swaps ever smaller blocks across the diagonal.
void transposeSquare(IRBuilder<>& builder, Values& lines) {
  for (unsigned block = squareSide / 2; block != 0; block /= 2) {
    SmallVector<int> upper;
    SmallVector<int> lower;
    for (unsigned position = 0; position < squareSide; ++position) {
      upper.push_back(int((position & block) != 0 ? squareSide + position - block : position));
      lower.push_back(upper.back() + int(block));
    }
    for (unsigned line = 0; line < squareSide; ++line)
      if ((line & block) == 0)
        std::tie(lines[line], lines[line + block]) =
            std::pair(builder.CreateShuffleVector(lines[line], lines[line + block], upper),
                      builder.CreateShuffleVector(lines[line], lines[line + block], lower));
  }
}

void defineTransfer(RoutineBuilder& builder, Function& routine, const Transfer& transfer) {
  const auto read = [&](Value* line, Value* position, unsigned count) {
    Value* values = builder.load(
        transfer.from, count,
        builder.address(routine.getArg(2), line, routine.getArg(3), transfer.from, position));
    Type* type = FixedVectorType::get(transfer.to, count);
    if (transfer.from == transfer.to || transfer.from->isFloatingPointTy())
      return builder.CreateFPExt(values, type);
    return transfer.isSigned ? builder.CreateSIToFP(values, type)
                             : builder.CreateUIToFP(values, type);
  };
  const auto write = [&](Value* values, Value* line, Value* position) {
    builder.store(
        values, builder.address(routine.getArg(0), line, routine.getArg(1), transfer.to, position));
  };
  if (!transfer.transposes) {
    const unsigned piece = MinAlign(transfer.length, 2 * squareSide);
    return builder.loop(0, transfer.lines, 1, [&](Value* line) {
      for (unsigned at = 0; at < transfer.length; at += piece)
        write(read(line, builder.getInt64(at), piece), line, builder.getInt64(at));
    });
  }
  builder.loop(0, transfer.lines / squareSide, squareSide, [&](Value* line) {
    builder.loop(0, transfer.length / squareSide, squareSide, [&](Value* position) {
      Values square;
      for (unsigned index = 0; index < squareSide; ++index)
        square.push_back(read(builder.plus(line, index), position, squareSide));
      transposeSquare(builder, square);
      for (unsigned index = 0; index < squareSide; ++index)
        write(square[index], builder.plus(position, index), line);
    });
  });
}

/// Cuts the result into blocks whose sums stay in registers all the way along K.
///
/// Each sum takes its products in order, whatever the blocks are. Sums of 8-bit products are below
/// 2^24, so float holds them exactly.
class Multiplier {
public:
  Multiplier(RoutineBuilder& builder, Function& routine, const Target& target, const TileShape& a,
             const TileShape& c, uint32_t flags)
      : builder_(builder), routine_(routine), registers_(target.abilities().vectorRegisters), a_(a),
        c_(c), flags_(flags),
        lanes_(MinAlign(c.columns, target.vectorBits() / 8 / a.componentBytes())),
        sumType_(FixedVectorType::get(a.component, lanes_)) {}

  void run() {
    forEachPart(c_.columns / lanes_, registers_ / 8, [&](Value* firstVector, unsigned vectors) {
      Value* column = builder_.CreateMul(firstVector, builder_.getInt64(lanes_));
      // The rest of the registers hold a row of B, a value of A and a product.
      forEachPart(c_.rows, (registers_ - vectors - 2) / vectors,
                  [&](Value* row, unsigned rows) { computeBlock(row, rows, column, vectors); });
    });
  }

private:
  enum Operand : uint8_t { Result, A, B, C };

  /// Cuts `total` into the fewest parts of at most `most`, as evenly as can be.
  void forEachPart(unsigned total, unsigned most, function_ref<void(Value*, unsigned)> body) {
    const unsigned parts = divideCeil(total, most);
    const unsigned size = total / parts;
    const unsigned larger = total % parts;
    if (larger != 0)
      builder_.loop(0, larger, size + 1, [&](Value* first) { body(first, size + 1); });
    builder_.loop(larger * (size + 1), parts - larger, size,
                  [&](Value* first) { body(first, size); });
  }

  Value* address(Operand operand, Value* row, Value* column) {
    Type* component = operand == A || operand == B ? a_.component : c_.component;
    const unsigned columns = operand == A ? a_.columns : c_.columns;
    return builder_.CreateGEP(ArrayType::get(component, columns), routine_.getArg(operand),
                              {row, column});
  }

  void computeBlock(Value* row, unsigned rows, Value* column, unsigned vectors) {
    const auto inBlock = [&](Operand operand, unsigned index) {
      return builder_.CreateConstGEP1_64(c_.component, address(operand, row, column),
                                         index / vectors * c_.columns + index % vectors * lanes_);
    };
    const auto addend = [&](unsigned index) {
      return builder_.load(c_.component, lanes_, inBlock(C, index));
    };
    const bool isInteger = c_.component->isIntegerTy();
    Values sums;
    for (unsigned index = 0; index < rows * vectors; ++index)
      sums.push_back(isInteger ? Constant::getNullValue(sumType_)
                               : builder_.CreateFPExt(addend(index), sumType_));
    builder_.loop(
        0, a_.columns / stepsPerTurn, stepsPerTurn,
        [&](Value* k) {
          for (unsigned step = 0; step < stepsPerTurn; ++step)
            addProducts(sums, vectors,
                        builder_.CreateConstGEP1_64(a_.component, address(A, row, k), step),
                        builder_.CreateConstGEP1_64(a_.component, address(B, k, column),
                                                    uint64_t{step} * c_.columns));
        },
        sums);
    for (const auto [index, sum] : enumerate(sums))
      builder_.store(isInteger
                         ? addIntegers(sum, addend(index))
                         : builder_.CreateFPTrunc(sum, sumType_->getWithNewType(c_.component)),
                     inBlock(Result, index));
  }

  /// Adds the outer product of a column of A and a row of B.
  void addProducts(Values& sums, unsigned vectors, Value* columnOfA, Value* rowOfB) {
    Values right;
    for (unsigned vector = 0; vector < vectors; ++vector)
      right.push_back(builder_.load(a_.component, lanes_,
                                    builder_.CreateConstGEP1_64(sumType_, rowOfB, vector)));
    for (uint64_t row = 0; row < sums.size() / vectors; ++row) {
      Value* left = builder_.CreateVectorSplat(
          lanes_,
          builder_.CreateLoad(a_.component, builder_.CreateConstGEP1_64(a_.component, columnOfA,
                                                                        row * a_.columns)));
      for (unsigned vector = 0; vector < vectors; ++vector) {
        Value*& sum = sums[row * vectors + vector];
        sum = builder_.CreateIntrinsic(Intrinsic::fmuladd, {sumType_}, {left, right[vector], sum});
      }
    }
  }

  Value* addIntegers(Value* sum, Value* addend) {
    using enum spv::CooperativeMatrixOperandsMask;
    const auto has = [&](auto flag) { return (flags_ & uint32_t(flag)) != 0; };
    Type* type = addend->getType();
    Value* product = builder_.CreateFPToSI(sum, type);
    if (!has(SaturatingAccumulationKHR))
      return builder_.CreateAdd(product, addend);
    const bool isSigned = has(MatrixResultSignedComponentsKHR);
    if (isSigned && has(MatrixCSignedComponentsKHR))
      return builder_.CreateBinaryIntrinsic(Intrinsic::sadd_sat, product, addend);
    Type* wide = type->getWithNewBitWidth(64);
    Value* exact =
        builder_.CreateAdd(builder_.CreateSExt(product, wide),
                           builder_.CreateIntCast(addend, wide, has(MatrixCSignedComponentsKHR)));
    exact = builder_.CreateBinaryIntrinsic(Intrinsic::smax, exact,
                                           ConstantInt::getSigned(wide, isSigned ? INT32_MIN : 0));
    exact = builder_.CreateBinaryIntrinsic(
        Intrinsic::smin, exact, ConstantInt::get(wide, isSigned ? INT32_MAX : UINT32_MAX));
    return builder_.CreateTrunc(exact, type);
  }

  RoutineBuilder& builder_;
  Function& routine_;
  unsigned registers_;
  TileShape a_;
  TileShape c_;
  uint32_t flags_;
  unsigned lanes_;
  VectorType* sumType_;
};

} // namespace

Function* transferRoutine(Module& module, const Transfer& transfer) {
  const std::string name = formatv(
      "lanewise.{0}.{1}x{2}.{3}{4}.{5}", transfer.transposes ? "transpose" : "copy", transfer.lines,
      transfer.length, transfer.isSigned ? "s" : "", *transfer.from, *transfer.to);
  Type* pointer = PointerType::get(module.getContext(), PrivateSpace);
  Type* stride = Type::getInt64Ty(module.getContext());
  return routineNamed(module, name, {pointer, stride, pointer, stride},
                      [&](RoutineBuilder& builder, Function& routine) {
                        defineTransfer(builder, routine, transfer);
                      });
}

Function* multiplyAddRoutine(Module& module, const Target& target, const TileShape& a,
                             const TileShape& c, uint32_t flags) {
  const std::string name = formatv("lanewise.multiply_add.{0}x{1}x{2}.{3}.{4}", c.rows, c.columns,
                                   a.columns, *c.component, flags);
  Type* pointer = PointerType::get(module.getContext(), PrivateSpace);
  return routineNamed(module, name, {pointer, pointer, pointer, pointer},
                      [&](RoutineBuilder& builder, Function& routine) {
                        Multiplier(builder, routine, target, a, c, flags).run();
                      });
}

} // namespace lanewise::compiler::matrix
