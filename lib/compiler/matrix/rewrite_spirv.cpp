#include "compiler/matrix/rewrite_spirv.h"

#include "compiler/matrix/matrix_facts.h"
#include "compiler/matrix/operations.h"
#include "compiler/spirv/rewriter.h"

using namespace llvm;

namespace lanewise::compiler {
namespace {

using enum spv::Op;
using namespace matrix;
using spirv::operandsOf;
using spirv::put;
using spirv::Words;

bool isElementwise(spv::Op opcode) {
  return is_contained({OpSNegate,     OpFNegate,     OpIAdd,        OpFAdd,
                       OpISub,        OpFSub,        OpIMul,        OpFMul,
                       OpUDiv,        OpSDiv,        OpFDiv,        OpMatrixTimesScalar,
                       OpConvertFToU, OpConvertFToS, OpConvertSToF, OpConvertUToF,
                       OpUConvert,    OpSConvert,    OpFConvert,    OpBitcast},
                      opcode);
}

/// Whether an instruction passes matrices on without looking inside them.
bool onlyMoves(spv::Op opcode) {
  return is_contained({OpUndef, OpLoad, OpPhi, OpSelect, OpCopyObject, OpCopyLogical, OpFunction,
                       OpFunctionParameter, OpFunctionCall},
                      opcode);
}

/// The first operand that can be a matrix or hold one, and the end of those.
std::pair<size_t, size_t> matrixOperands(spv::Op opcode, size_t count) {
  switch (opcode) {
  case OpReturnValue:
    return {0, 1};
  case OpStore:
  case OpCooperativeMatrixStoreKHR:
    return {1, 2};
  case OpCompositeExtract:
  case OpVectorExtractDynamic:
  case OpVectorInsertDynamic:
    return {2, 3};
  case OpCompositeInsert:
    return {2, 4};
  case OpCooperativeMatrixMulAddKHR:
    return {2, 5};
  case OpLoad:
  case OpFunction:
    return {};
  default:
    return {2, onlyMoves(opcode) || isElementwise(opcode) || opcode == OpCompositeConstruct ? count
                                                                                            : 2};
  }
}

class MatrixRewriter final : public spirv::Rewriter {
public:
  using Rewriter::Rewriter;

private:
  Typed witness(Id type) {
    if (!matrices_.isMatrix(type))
      require("%" + std::to_string(type) + " is not a cooperative matrix type");
    const Typed result = fresh(type);
    put(globals_, OpUndef, {type, result.id});
    return result;
  }

  Typed call(Words& code, Operation operation, Typed result, ArrayRef<Typed> arguments) {
    return Rewriter::call(code, namePrefix(operation), result, arguments);
  }

  /// Moves decorations, such as a rounding mode, from a matrix instruction to its scalar one.
  void rewritePreamble(const abi::SpirvInstruction& instruction) override {
    Words operands = operandsOf(instruction);
    if (instruction.opcode == OpDecorate && !operands.empty())
      operands[0] = scalarOf_.lookup_or(operands[0], operands[0]);
    if (instruction.opcode == OpEntryPoint) {
      const Id signature = facts_.definitionOf(instruction.operand(1)).operand(3);
      if (any_of(facts_.definitionOf(signature).operands,
                 [&](Id type) { return matrices_.holdsMatrix(type); }))
        require("the kernel '" + std::string(instruction.text(2)) +
                "' has a cooperative matrix among its arguments");
    }
    put(preamble_, instruction.opcode, operands);
  }

  void rewriteGlobal(const abi::SpirvInstruction& instruction) override {
    Words operands = operandsOf(instruction);
    const auto storage = spv::StorageClass(instruction.operand(1));
    if (instruction.opcode == OpTypeCooperativeMatrixKHR) {
      require(matrices_.checkMatrixType(instruction.operand(0)));
      for (uint32_t& parameter : drop_begin(operands, std::min<size_t>(2, operands.size())))
        parameter = constant(facts_.valueOf(parameter).value_or(0)).id;
    } else if (instruction.opcode == OpTypeMatrix) {
      require("the device doesn't support OpTypeMatrix");
    } else if (instruction.opcode == OpTypePointer &&
               matrices_.holdsMatrix(instruction.operand(2)) &&
               storage != spv::StorageClass::Function && storage != spv::StorageClass::Generic) {
      require(std::string("a cooperative matrix can't be in the storage class ") +
              spv::StorageClassToString(storage) + ", only in Function");
    } else if (instruction.opcode == OpSpecConstantOp &&
               (instruction.operand(2) == uint32_t(OpCooperativeMatrixLengthKHR) ||
                matrices_.holdsMatrix(instruction.operand(0)) ||
                matrices_.holdsMatrix(facts_.typeOf(instruction.operand(3))))) {
      require("OpSpecConstantOp can't work on a cooperative matrix");
    } else if (isMatrixConstant(instruction)) {
      return put(globals_, OpUndef, {instruction.operand(0), instruction.operand(1)});
    }
    put(globals_, instruction.opcode, operands);
  }

  bool isMatrixConstant(const abi::SpirvInstruction& instruction) const {
    return instruction.opcode == OpConstantComposite &&
           matrices_.holdsMatrix(instruction.operand(0));
  }

  /// LLVM has no constant for a matrix of one value, so each function starts by making its own.
  Id materialize(Id id) {
    const abi::SpirvInstruction definition = facts_.definitionOf(id);
    if (!isMatrixConstant(definition))
      return id;
    if (const Id known = materialized_.lookup(id))
      return known;
    const Typed result = fresh(definition.operand(0));
    materialized_[id] = result.id;
    Words operands{result.type, result.id};
    for (const Id member : definition.operands.subspan(2))
      operands.push_back(materialize(member));
    construct(prologue_, {OpCompositeConstruct, operands});
    return result.id;
  }

  void rewriteInFunction(const abi::SpirvInstruction& original) override {
    Words operands = operandsOf(original);
    const auto [first, end] = matrixOperands(original.opcode, operands.size());
    for (size_t index = first; index < std::min(end, operands.size()); ++index)
      operands[index] = materialize(operands[index]);
    if (!rewrite({original.opcode, operands}))
      put(functions_, original.opcode, operands);

    if (original.opcode == OpLabel && !prologueAt_)
      prologueAt_ = functions_.size();
    if (original.opcode == OpFunctionEnd && prologueAt_) {
      functions_.insert(functions_.begin() + ptrdiff_t(*prologueAt_), prologue_.begin(),
                        prologue_.end());
      prologueAt_.reset();
      prologue_.clear();
      materialized_.clear();
    }
  }

  /// False if the instruction may stay.
  bool rewrite(const abi::SpirvInstruction& instruction) {
    const Typed result{instruction.operand(0), instruction.operand(1)};
    const auto at = [&](size_t index) { return typed(instruction.operand(index)); };
    switch (instruction.opcode) {
    case OpCooperativeMatrixLoadKHR:
      call(functions_, Operation::Load, result, describeMemory(result.type, at(2), instruction, 3));
      return true;
    case OpCooperativeMatrixStoreKHR: {
      SmallVector<Typed> arguments = describeMemory(at(1).type, at(0), instruction, 2);
      arguments.push_back(at(1));
      call(functions_, Operation::Store, fresh(integerType(32)), arguments);
      return true;
    }
    case OpCooperativeMatrixMulAddKHR:
      checkMultiplyAdd(instruction);
      call(functions_, Operation::MultiplyAdd, result,
           {at(2), at(3), at(4), constant(instruction.operand(5))});
      return true;
    case OpCooperativeMatrixLengthKHR:
      call(functions_, Operation::Length, result, witness(instruction.operand(2)));
      return true;
    case OpVectorExtractDynamic:
      if (matrices_.isMatrix(at(2).type))
        call(functions_, Operation::Extract, result, {at(2), at(3)});
      return matrices_.isMatrix(at(2).type);
    case OpVectorInsertDynamic:
      if (matrices_.isMatrix(result.type))
        call(functions_, Operation::Insert, result, {at(2), at(4), at(3)});
      return matrices_.isMatrix(result.type);
    case OpCompositeConstruct:
      construct(functions_, instruction);
      return true;
    case OpCompositeExtract:
    case OpCompositeInsert:
      return rewriteComponentAccess(instruction);
    case OpAccessChain:
    case OpInBoundsAccessChain:
      return rewriteAccessChain(instruction, facts_.pointeeOf(at(2).id), 3);
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain:
      return rewriteAccessChain(instruction, facts_.pointeeOf(at(2).id), 4);
    case OpUntypedAccessChainKHR:
    case OpUntypedInBoundsAccessChainKHR:
      return rewriteAccessChain(instruction, instruction.operand(2), 4);
    case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR:
      return rewriteAccessChain(instruction, instruction.operand(2), 5);
    case OpVariable:
      return rewriteInitializer(instruction, 3);
    case OpUntypedVariableKHR:
      return rewriteInitializer(instruction, 4);
    case OpCopyMemory:
      return rewriteCopy(instruction);
    default:
      return rewriteArithmetic(instruction);
    }
  }

  void checkMultiplyAdd(const abi::SpirvInstruction& instruction) {
    const auto type = [&](size_t index) { return typed(instruction.operand(index)).type; };
    require(matrices_.checkMultiplyAdd({type(2), type(3), type(4), instruction.operand(0)},
                                       instruction.operand(5)));
  }

  /// The operands that Load and Store share. The stride follows the layout in the instruction.
  SmallVector<Typed> describeMemory(Id matrix, Typed pointer,
                                    const abi::SpirvInstruction& instruction, size_t layoutAt) {
    const std::string name = spv::OpToString(instruction.opcode);
    const std::optional<uint64_t> layout = facts_.valueOf(instruction.operand(layoutAt));
    const Typed stride = typed(instruction.operand(layoutAt + 1));
    const Id pointee = facts_.pointeeOf(pointer.id);
    // Through an untyped pointer the stride counts bytes.
    const uint32_t unit = pointee == 0                  ? 1
                          : facts_.bitsOf(pointee) >= 8 ? facts_.sizeOf(pointee)
                                                        : 0;
    const abi::SpirvInstruction pointerType = facts_.definitionOf(pointer.type);
    if (!matrices_.isMatrix(matrix))
      require(name + " has no cooperative matrix");
    if (!layout || *layout > uint64_t(spv::CooperativeMatrixLayout::ColumnMajorKHR))
      require("the device doesn't support " + name + " with the layout " +
              (layout ? std::to_string(*layout) : "in a variable") +
              ", only with RowMajorKHR and ColumnMajorKHR");
    if (facts_.definitionOf(stride.type).opcode != OpTypeInt)
      require(name + " needs an integer stride");
    if (unit == 0 || !is_contained({OpTypePointer, OpTypeUntypedPointerKHR}, pointerType.opcode))
      require(name + " needs a pointer to scalars or vectors");
    if (pointerType.operand(1) == uint32_t(spv::StorageClass::Function))
      require(name + " needs memory that the sub-group shares, not the storage class Function");
    return {pointer, stride, constant(unit), constant(layout.value_or(0))};
  }

  void construct(Words& code, const abi::SpirvInstruction& instruction) {
    const Typed result{instruction.operand(0), instruction.operand(1)};
    if (!matrices_.isMatrix(result.type))
      return put(code, instruction.opcode,
                 {instruction.operands.data(), instruction.operands.size()});
    const Typed value = typed(instruction.operand(2));
    if (instruction.operands.size() != 3 || value.type != facts_.memberOf(result.type, 0))
      require("a cooperative matrix must be made of one value of its component type");
    call(code, Operation::Map, result, value);
  }

  /// OpCompositeExtract and OpCompositeInsert, if their last index goes into a matrix.
  bool rewriteComponentAccess(const abi::SpirvInstruction& instruction) {
    const bool inserts = instruction.opcode == OpCompositeInsert;
    const size_t firstIndex = inserts ? 4 : 3;
    if (instruction.operands.size() <= firstIndex)
      return false;
    const Typed whole = typed(instruction.operand(firstIndex - 1));
    const auto path =
        instruction.operands.subspan(firstIndex, instruction.operands.size() - firstIndex - 1);
    Id type = whole.type;
    for (const uint32_t index : path)
      type = facts_.memberOf(type, index);
    if (!matrices_.isMatrix(type))
      return false;

    const auto putAlongPath = [&](spv::Op opcode, Words operands) {
      append_range(operands, path);
      put(functions_, opcode, operands);
    };
    const Typed result{instruction.operand(0), instruction.operand(1)};
    const Typed index = constant(instruction.operands.back());
    const Typed matrix = path.empty() ? whole : fresh(type);
    if (!path.empty())
      putAlongPath(OpCompositeExtract, {type, matrix.id, whole.id});
    if (!inserts) {
      call(functions_, Operation::Extract, result, {matrix, index});
      return true;
    }
    const Typed changed = call(functions_, Operation::Insert, path.empty() ? result : fresh(type),
                               {matrix, index, typed(instruction.operand(2))});
    if (!path.empty())
      putAlongPath(OpCompositeInsert, {result.type, result.id, changed.id, whole.id});
    return true;
  }

  bool rewriteAccessChain(const abi::SpirvInstruction& instruction, Id type, size_t firstIndex) {
    Words operands = operandsOf(instruction);
    if (operands.size() <= firstIndex) {
      putAccessChain(instruction.opcode, operands);
      return true;
    }
    const Typed index = typed(operands.back());
    operands.pop_back();
    for (const Id step : drop_begin(operands, firstIndex))
      type = facts_.memberOf(type, facts_.valueOf(step).value_or(0));
    if (!matrices_.isMatrix(type))
      return false;

    const Typed result{operands[0], operands[1]};
    const bool isTyped = facts_.definitionOf(result.type).opcode == OpTypePointer;
    const Typed matrix = fresh(isTyped ? pointerLike(result.type, type) : result.type);
    operands[0] = matrix.type;
    operands[1] = matrix.id;
    putAccessChain(instruction.opcode, operands);
    call(functions_, Operation::ComponentPointer, result, {witness(type), index, matrix});
    return true;
  }

  /// The translator takes any chain that starts at a matrix for one that goes into it. So such a
  /// chain starts at a struct around the matrix instead.
  void putAccessChain(spv::Op opcode, Words operands) {
    // An untyped chain has its base type where a typed one has its base.
    const Id first = operands.size() > 2 ? operands[2] : 0;
    const Id start = matrices_.isMatrix(first) ? first : facts_.pointeeOf(first);
    if (matrices_.isMatrix(start)) {
      operands[2] = newId();
      put(globals_, OpTypeStruct, {operands[2], start});
      if (start != first) {
        const Typed base = fresh(pointerLike(facts_.typeOf(first), operands[2]));
        put(functions_, OpBitcast, {base.type, base.id, first});
        operands[2] = base.id;
      }
      operands.push_back(constant(0).id);
    }
    put(functions_, opcode, operands);
  }

  bool rewriteInitializer(const abi::SpirvInstruction& instruction, size_t initializerAt) {
    const Id initializer = instruction.operand(initializerAt);
    if (!matrices_.holdsMatrix(facts_.typeOf(initializer)))
      return false;
    put(functions_, instruction.opcode, {instruction.operands.data(), initializerAt});
    put(functions_, OpStore, {instruction.operand(1), materialize(initializer)});
    return true;
  }

  bool rewriteCopy(const abi::SpirvInstruction& instruction) {
    Id type = facts_.pointeeOf(instruction.operand(0));
    if (!matrices_.holdsMatrix(type))
      type = facts_.pointeeOf(instruction.operand(1));
    if (!matrices_.holdsMatrix(type))
      return false;
    const Typed value = fresh(type);
    put(functions_, OpLoad, {type, value.id, instruction.operand(1)});
    put(functions_, OpStore, {instruction.operand(0), value.id});
    return true;
  }

  /// Applies the same instruction to one component, so that it means just what it does on scalars.
  bool rewriteArithmetic(const abi::SpirvInstruction& instruction) {
    const Typed result{instruction.operand(0), instruction.operand(1)};
    if (!matrices_.isMatrix(result.type) || facts_.typeOf(result.id) != result.type ||
        onlyMoves(instruction.opcode))
      return false;
    if (!isElementwise(instruction.opcode)) {
      require(std::string(spv::OpToString(instruction.opcode)) +
              " can't work on a cooperative matrix");
      return false;
    }
    const Typed scalar = fresh(facts_.memberOf(result.type, 0));
    scalarOf_[result.id] = scalar.id;
    Words operands{scalar.type, scalar.id};
    SmallVector<Typed> arguments{scalar};
    const bool scales = instruction.opcode == OpMatrixTimesScalar;
    for (const Id operand : instruction.operands.subspan(2)) {
      if (scales && operands.size() == 3) {
        operands.push_back(operand);
        continue;
      }
      const Typed matrix = typed(operand);
      require(matrices_.checkSameShape(result.type, matrix.type));
      const Typed component =
          call(functions_, Operation::Component, fresh(facts_.memberOf(matrix.type, 0)), {});
      operands.push_back(component.id);
      arguments.append({matrix, component});
    }
    const spv::Op multiply = facts_.definitionOf(scalar.type).opcode == OpTypeInt ? OpIMul : OpFMul;
    put(functions_, scales ? multiply : instruction.opcode, operands);
    call(functions_, Operation::Map, result, arguments);
    return true;
  }

  MatrixFacts matrices_{module_, facts_};
  DenseMap<uint64_t, Id> scalarOf_;

  // Of the function in hand.
  Words prologue_;
  std::optional<size_t> prologueAt_;
  DenseMap<uint64_t, Id> materialized_;
};

} // namespace

Expected<std::string> rewriteMatrixInstructions(const abi::SpirvModule& module) {
  return MatrixRewriter(module).run();
}

} // namespace lanewise::compiler
