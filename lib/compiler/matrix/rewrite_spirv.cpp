#include "compiler/matrix/rewrite_spirv.h"

#include "compiler/matrix/operations.h"
#include "compiler/matrix/spirv_facts.h"

#include <cstring>
#include <map>

using namespace llvm;

namespace lanewise::compiler {
namespace {

using enum spv::Op;
using namespace matrix;
using Words = std::vector<uint32_t>;

void put(Words& section, spv::Op opcode, ArrayRef<uint32_t> operands) {
  section.push_back((operands.size() + 1) << spv::WordCountShift | uint32_t(opcode));
  append_range(section, operands);
}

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

class Rewriter {
public:
  Rewriter(const abi::SpirvModule& module, std::span<const abi::SpecConstant> specialization)
      : module_(module), facts_(module, specialization), nextId_(module.words()[3]) {}

  Expected<Words> run() {
    const auto all = module_.instructions();
    const auto firstType = find_if(all, [](const abi::SpirvInstruction& each) {
      return StringRef(spv::OpToString(each.opcode)).starts_with("OpType");
    });
    const auto firstFunction = std::find_if(
        firstType, all.end(), [](const auto& each) { return each.opcode == OpFunction; });
    for (const abi::SpirvInstruction& instruction : std::span(firstType, firstFunction))
      rewriteGlobal(instruction);
    for (const abi::SpirvInstruction& instruction : std::span(firstFunction, all.end()))
      if (fault_.empty())
        rewriteInFunction(instruction);
    Words result(module_.words().begin(), module_.words().begin() + abi::SpirvModule::headerWords);
    if (nextId_ < result[3])
      require("the SPIR-V module's bound on ids is too large");
    result[3] = nextId_;
    put(result, OpCapability, {uint32_t(spv::Capability::Linkage)});
    for (const abi::SpirvInstruction& instruction : std::span(all.begin(), firstType))
      rewritePreamble(result, instruction);
    for (const Words* section : {&decorations_, &globals_, &declarations_, &functions_})
      append_range(result, *section);
    if (!fault_.empty())
      return createStringError(fault_);
    return result;
  }

private:
  /// An id with its type.
  struct Typed {
    Id type;
    Id id;
  };

  /// Notes the first complaint that is not empty.
  void require(const std::string& complaint) {
    if (fault_.empty())
      fault_ = complaint;
  }

  Typed typed(Id id) const { return {newTypes_.lookup_or(id, facts_.typeOf(id)), id}; }
  Typed fresh(Id type) {
    newTypes_[nextId_] = type;
    return {type, nextId_++};
  }

  Typed constant(uint32_t value) {
    const auto [entry, isNew] = constants_.try_emplace(value);
    if (isNew) {
      entry->second = fresh(integerType_);
      put(globals_, OpConstant, {integerType_, entry->second.id, value});
    }
    return entry->second;
  }

  Typed witness(Id type) {
    if (!facts_.isMatrix(type))
      require("%" + std::to_string(type) + " is not a cooperative matrix type");
    const Typed result = fresh(type);
    put(globals_, OpUndef, {type, result.id});
    return result;
  }

  Id declare(Operation operation, const Words& signature) {
    Id& function = declared_[{operation, signature}];
    if (function != 0)
      return function;
    function = nextId_++;
    Words type{nextId_++};
    append_range(type, signature);
    put(globals_, OpTypeFunction, type);
    put(declarations_, OpFunction, {signature[0], function, 0, type[0]});
    for (const Id parameter : drop_begin(signature))
      put(declarations_, OpFunctionParameter, {parameter, nextId_++});
    put(declarations_, OpFunctionEnd, {});

    const std::string name = namePrefix(operation) + std::to_string(function);
    Words linkage{function, uint32_t(spv::Decoration::LinkageAttributes)};
    linkage.resize(linkage.size() + name.size() / sizeof(uint32_t) + 1);
    std::memcpy(&linkage[2], name.data(), name.size());
    linkage.push_back(uint32_t(spv::LinkageType::Import));
    put(decorations_, OpDecorate, linkage);
    return function;
  }

  Typed call(Words& code, Operation operation, Typed result, ArrayRef<Typed> arguments) {
    Words signature{result.type};
    Words operands{result.type, result.id, 0};
    for (const Typed& argument : arguments) {
      signature.push_back(argument.type);
      operands.push_back(argument.id);
    }
    operands[2] = declare(operation, signature);
    put(code, OpFunctionCall, operands);
    return result;
  }

  /// Moves decorations, such as a rounding mode, from a matrix instruction to its scalar one.
  void rewritePreamble(Words& result, const abi::SpirvInstruction& instruction) {
    Words operands(instruction.operands.begin(), instruction.operands.end());
    const bool isGroup = instruction.opcode == OpGroupDecorate;
    for (const auto [index, target] : enumerate(operands))
      if (isGroup || (instruction.opcode == OpDecorate && index == 0))
        target = scalarOf_.lookup_or(target, target);
    if (instruction.opcode == OpEntryPoint) {
      const Id signature = facts_.definitionOf(instruction.operand(1)).operand(3);
      if (any_of(facts_.definitionOf(signature).operands,
                 [&](Id type) { return facts_.holdsMatrix(type); }))
        require("the kernel '" + std::string(instruction.text(2)) +
                "' has a cooperative matrix among its arguments");
    }
    put(result, instruction.opcode, operands);
  }

  void rewriteGlobal(const abi::SpirvInstruction& instruction) {
    Words operands(instruction.operands.begin(), instruction.operands.end());
    const auto storage = spv::StorageClass(instruction.operand(1));
    if (instruction.opcode == OpTypeCooperativeMatrixKHR) {
      require(facts_.checkMatrixType(instruction.operand(0)));
      integerType_ = facts_.typeOf(instruction.operand(2));
      for (uint32_t& parameter : drop_begin(operands, std::min<size_t>(2, operands.size())))
        parameter = constant(facts_.valueOf(parameter).value_or(0)).id;
    } else if (instruction.opcode == OpTypeMatrix) {
      require("the device doesn't support OpTypeMatrix");
    } else if (instruction.opcode == OpTypePointer && facts_.holdsMatrix(instruction.operand(2)) &&
               storage != spv::StorageClass::Function && storage != spv::StorageClass::Generic) {
      require(std::string("a cooperative matrix can't be in the storage class ") +
              spv::StorageClassToString(storage) + ", only in Function");
    } else if (instruction.opcode == OpSpecConstantOp &&
               (instruction.operand(2) == uint32_t(OpCooperativeMatrixLengthKHR) ||
                facts_.holdsMatrix(instruction.operand(0)) ||
                facts_.holdsMatrix(facts_.typeOf(instruction.operand(3))))) {
      require("OpSpecConstantOp can't work on a cooperative matrix");
    } else if (isMatrixConstant(instruction)) {
      return put(globals_, OpUndef, {instruction.operand(0), instruction.operand(1)});
    }
    put(globals_, instruction.opcode, operands);
  }

  bool isMatrixConstant(const abi::SpirvInstruction& instruction) const {
    return is_contained({OpConstantComposite, OpSpecConstantComposite}, instruction.opcode) &&
           facts_.holdsMatrix(instruction.operand(0));
  }

  /// LLVM has no constant for a matrix of one value, so each function starts by making its own.
  Id materialize(Id id) {
    const abi::SpirvInstruction& definition = facts_.definitionOf(id);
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

  void rewriteInFunction(const abi::SpirvInstruction& original) {
    Words operands(original.operands.begin(), original.operands.end());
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
      call(functions_, Operation::Store, fresh(integerType_), arguments);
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
      if (facts_.isMatrix(at(2).type))
        call(functions_, Operation::Extract, result, {at(2), at(3)});
      return facts_.isMatrix(at(2).type);
    case OpVectorInsertDynamic:
      if (facts_.isMatrix(result.type))
        call(functions_, Operation::Insert, result, {at(2), at(4), at(3)});
      return facts_.isMatrix(result.type);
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
    require(facts_.checkMultiplyAdd({type(2), type(3), type(4), instruction.operand(0)},
                                    instruction.operand(5)));
  }

  /// The operands that Load and Store share. The stride follows the layout in the instruction.
  SmallVector<Typed> describeMemory(Id matrix, Typed pointer,
                                    const abi::SpirvInstruction& instruction, size_t layoutAt) {
    const std::string name = spv::OpToString(instruction.opcode);
    const std::optional<uint64_t> layout = facts_.valueOf(instruction.operand(layoutAt));
    const Typed stride = typed(instruction.operand(layoutAt + 1));
    const Id pointee = facts_.pointeeOf(pointer.id);
    const uint32_t unit = facts_.bytesOf(pointee != 0 ? pointee : facts_.memberOf(matrix, 0));
    const abi::SpirvInstruction& pointerType = facts_.definitionOf(pointer.type);
    if (!facts_.isMatrix(matrix))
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
    if (!facts_.isMatrix(result.type))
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
    if (!facts_.isMatrix(type))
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
    Words operands(instruction.operands.begin(), instruction.operands.end());
    if (operands.size() <= firstIndex) {
      putAccessChain(instruction.opcode, operands);
      return true;
    }
    const Typed index = typed(operands.back());
    operands.pop_back();
    for (const Id step : drop_begin(operands, firstIndex))
      type = facts_.memberOf(type, facts_.valueOf(step).value_or(0));
    if (!facts_.isMatrix(type))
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
    const Id start = facts_.isMatrix(first) ? first : facts_.pointeeOf(first);
    if (facts_.isMatrix(start)) {
      operands[2] = nextId_++;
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

  /// A pointer type with the storage class of another.
  Id pointerLike(Id pointerType, Id pointee) {
    put(globals_, OpTypePointer, {nextId_, facts_.definitionOf(pointerType).operand(1), pointee});
    return nextId_++;
  }

  bool rewriteInitializer(const abi::SpirvInstruction& instruction, size_t initializerAt) {
    const Id initializer = instruction.operand(initializerAt);
    if (!facts_.holdsMatrix(facts_.typeOf(initializer)))
      return false;
    put(functions_, instruction.opcode, {instruction.operands.data(), initializerAt});
    put(functions_, OpStore, {instruction.operand(1), materialize(initializer)});
    return true;
  }

  bool rewriteCopy(const abi::SpirvInstruction& instruction) {
    Id type = facts_.pointeeOf(instruction.operand(0));
    if (!facts_.holdsMatrix(type))
      type = facts_.pointeeOf(instruction.operand(1));
    if (!facts_.holdsMatrix(type))
      return false;
    const Typed value = fresh(type);
    put(functions_, OpLoad, {type, value.id, instruction.operand(1)});
    put(functions_, OpStore, {instruction.operand(0), value.id});
    return true;
  }

  /// Applies the same instruction to one component, so that it means just what it does on scalars.
  bool rewriteArithmetic(const abi::SpirvInstruction& instruction) {
    const Typed result{instruction.operand(0), instruction.operand(1)};
    if (!facts_.isMatrix(result.type) || facts_.typeOf(result.id) != result.type ||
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
      require(facts_.checkSameShape(result.type, matrix.type));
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

  const abi::SpirvModule& module_;
  const SpirvFacts facts_;
  std::string fault_;

  Words decorations_;
  Words globals_;
  Words declarations_;
  Words functions_;

  Id nextId_;
  Id integerType_ = 0;
  DenseMap<uint64_t, Id> newTypes_;
  DenseMap<uint64_t, Typed> constants_;
  DenseMap<uint64_t, Id> scalarOf_;
  std::map<std::pair<Operation, Words>, Id> declared_;

  // Of the function in hand.
  Words prologue_;
  std::optional<size_t> prologueAt_;
  DenseMap<uint64_t, Id> materialized_;
};

} // namespace

Expected<Words> rewriteMatrixInstructions(const abi::SpirvModule& module,
                                          std::span<const abi::SpecConstant> specialization) {
  if (none_of(module.instructions(), [](const abi::SpirvInstruction& instruction) {
        return instruction.opcode == OpTypeCooperativeMatrixKHR ||
               instruction.opcode == OpTypeMatrix;
      }))
    return Words(module.words().begin(), module.words().end());
  return Rewriter(module, specialization).run();
}

} // namespace lanewise::compiler
