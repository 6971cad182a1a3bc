// Turns a function for one work-item into one for a vector of them.
//
// Assumes linearised, structured control flow. Leaves no primitive but the work-group barrier.
// Uniform values stay scalars, affine ones become a scalar base and stride, and the rest become
// vectors. A speculative form returns whether it did its work. A pure callee becomes a call of its
// vector variant, which is only declared here.
#include "compiler/ir/call_graph.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"
#include "compiler/target/target.h"
#include "compiler/target/transpose.h"
#include "compiler/vectorize/passes.h"
#include "compiler/vectorize/variants.h"
#include "compiler/vectorize/wideners.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

class FunctionWidener {
public:
  FunctionWidener(KernelState& state, Function& wide)
      : scalar_(*state.function), wide_(wide), shapes_(scalar_, state.form.width),
        lanes_(shapes_, state.target, state.form.width, scalar_, state.report),
        builder_(lanes_.builder) {
    lanes_.keepsStrides = state.form.transposes;
    lanes_.doubtsGuesses = state.form.standsIn;
  }

  void run() {
    for (const auto [argument, replacement] : zip(scalar_.args(), wide_.args())) {
      replacement.setName(argument.getName());
      LaneValues::Entry& entry = lanes_.entries[&argument];
      (shapes_.shapeOf(&argument).isUniform() ? entry.base : entry.wide) = &replacement;
    }
    for (BasicBlock* block : shapes_.order().blocks())
      blocks_[block].first = BasicBlock::Create(wide_.getContext(), block->getName(), &wide_);
    for (BasicBlock* block : shapes_.order().blocks()) {
      builder_.SetInsertPoint(blocks_[block].first);
      lanes_.mask = nullptr;
      for (Instruction& instruction : *block) {
        builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
        emit(instruction);
      }
      blocks_[block].last = builder_.GetInsertBlock();
    }
    for (PHINode* phi : instructionsOf<PHINode>(scalar_))
      finishPhi(*phi);
  }

private:
  struct Blocks {
    BasicBlock* first = nullptr;
    BasicBlock* last = nullptr;
  };

  void emit(Instruction& instruction) {
    if (instruction.isTerminator())
      return emitTerminator(instruction);
    if (isa<NoAliasScopeDeclInst, AssumeInst>(instruction))
      return;
    const LaneValues::Entry entry = entryFor(instruction);
    lanes_.entries[&instruction] = entry;
  }

  LaneValues::Entry entryFor(Instruction& instruction) {
    const Shape shape = shapes_.shapeOf(&instruction);
    if (auto* phi = dyn_cast<PHINode>(&instruction))
      return startPhi(*phi, shape);
    const Primitive primitive = calledPrimitive(&instruction);
    if (primitive == Primitive::Append) {
      widenAppend(lanes_, cast<CallInst>(instruction));
      return {};
    }
    if (steersLanes(primitive))
      return {.base = emitOwnPrimitive(primitive, instruction.getOperand(0))};
    if (auto* call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::prefetch) {
      prefetch(*call);
      return {};
    }
    if (callsSharedFunction(&instruction))
      return {.base = callOnce(instruction)};
    if (isSubGroupOperation(primitive)) {
      Value* result = widenSubGroupOperation(lanes_, cast<CallInst>(instruction));
      return shape.isUniform() ? LaneValues::Entry{.base = result}
                               : LaneValues::Entry{.wide = result};
    }

    LaneValues::Entry entry;
    if (shape.kind == Shape::Affine) {
      entry = emitAffine(lanes_, instruction);
      if (!shape.guessed) {
        giveUpUnless(entry.guard);
        return entry;
      }
      for (Value* operand : instruction.operands())
        entry.guard = both(builder_, entry.guard, lanes_.guardOf(operand));
    }
    entry.wide = vectorFor(instruction);
    inheritSummaries(instruction, entry);
    return entry;
  }

  /// The primitives by which the vectoriser's passes speak to this one.
  Value* emitOwnPrimitive(Primitive primitive, Value* operand) {
    const Shape shape = shapes_.shapeOf(operand);
    switch (primitive) {
    case Primitive::Any:
      return lanes_.any(operand);
    case Primitive::Surely:
      return shape.kind != Shape::Affine
                 ? builder_.getFalse()
                 : builder_.CreateFreeze(
                       both(builder_, lanes_.guardOf(operand), lanes_.baseOf(operand)));
    case Primitive::FirstLane:
      return shape.kind == Shape::Affine ? lanes_.baseOf(operand)
                                         : lanes_.laneOf(operand, builder_.getInt32(0));
    case Primitive::Require:
      giveUpUnless(shape.isUniform() ? lanes_.baseOf(operand) : lanes_.all(operand));
      return nullptr;
    default:
      // The block runs only if some lane is active, so a uniform mask is true.
      lanes_.mask = shape.isUniform() ? nullptr : operand;
      return nullptr;
    }
  }

  /// Once for each cache line of the lanes' addresses.
  void prefetch(IntrinsicInst& call) {
    constexpr int64_t lineBytes = 64;
    Value* pointer = call.getArgOperand(0);
    for (int64_t offset = 0; offset < shapes_.shapeOf(pointer).stride.value_or(0) * lanes_.width;
         offset += lineBytes) {
      Value* line = builder_.CreatePtrAdd(lanes_.baseOf(pointer), builder_.getInt64(offset));
      builder_.Insert(call.clone())->setOperand(0, line);
    }
  }

  /// Carries `any` and `all` through the negations that linearisation adds.
  void inheritSummaries(Instruction& instruction, LaneValues::Entry& entry) {
    using namespace PatternMatch;
    Value* condition = nullptr;
    if (match(&instruction, m_Or(m_Zero(), m_Value(condition)))) {
      const LaneValues::Entry source = lanes_.entries.lookup(condition);
      std::tie(entry.any, entry.all) = std::pair(source.any, source.all);
    } else if (match(&instruction, m_Not(m_Value(condition))) &&
               lanes_.entries.lookup(condition).any) {
      entry.any = builder_.CreateNot(lanes_.all(condition));
      entry.all = builder_.CreateNot(lanes_.any(condition));
    }
  }

  void giveUpUnless(Value* guard) {
    if (!guard || guard == builder_.getTrue())
      return;
    if (!giveUp_) {
      giveUp_ = BasicBlock::Create(wide_.getContext(), "give.up", &wide_);
      ReturnInst::Create(wide_.getContext(), builder_.getFalse(), giveUp_);
    }
    BasicBlock* next = lanes_.createBlock("sure");
    builder_.CreateCondBr(builder_.CreateFreeze(guard), next, giveUp_,
                          MDBuilder(wide_.getContext()).createLikelyBranchWeights());
    builder_.SetInsertPoint(next);
  }

  Value* vectorFor(Instruction& instruction) {
    if (auto* load = dyn_cast<LoadInst>(&instruction))
      return widenLoad(lanes_, *load);
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
      return widenAtomic(lanes_, *update);
    if (auto* store = dyn_cast<StoreInst>(&instruction)) {
      widenStore(lanes_, *store);
      return nullptr;
    }
    if (Function* callee = definedCallee(instruction); callee && callee->doesNotAccessMemory())
      return callVariant(cast<CallInst>(instruction), *callee);
    if (Value* result = widenArithmetic(lanes_, instruction,
                                        [&](Value* value) { return lanes_.vectorOf(value); }))
      return result;
    const auto* call = dyn_cast<CallInst>(&instruction);
    lanes_.remark(instruction, (call ? "call of " + call->getCalledOperand()->getName()
                                     : Twine(instruction.getOpcodeName())) +
                                   " has no vector form, and runs lane by lane");
    return replicate(lanes_, instruction);
  }

  /// The arguments are equal in all active lanes, though the analysis may not see it.
  Value* callOnce(const Instruction& call) {
    Instruction* copy = call.clone();
    for (Use& operand : copy->operands())
      operand.set(lanes_.laneOf(operand, lanes_.firstActiveLane()));
    return builder_.Insert(copy);
  }

  /// The words of a work-item lie side by side within one register.
  Value* permute(CallInst& call) {
    const unsigned count = elementCount(call.getType());
    const unsigned perRegister = lanes_.target.wordsPerRegister();
    const std::array operands{lanes_.vectorOf(call.getArgOperand(0)),
                              lanes_.vectorOf(call.getArgOperand(1))};
    Value* starts = builder_.CreateAnd(
        builder_.CreateStepVector(FixedVectorType::get(builder_.getInt32Ty(), perRegister)),
        perRegister - count);
    return mapSlices(builder_, operands, perRegister, [&](ArrayRef<Value*> own) {
      Value* indices = builder_.CreateOr(builder_.CreateAnd(own[1], count - 1), starts);
      return lanes_.target.permuteWords(builder_, own[0], indices);
    });
  }

  Value* callVariant(CallInst& call, Function& callee) {
    if (callee.getName().starts_with(permutationPrefix))
      return permute(call);
    Value* active = lanes_.vectorOf(lanes_.mask ? lanes_.mask : builder_.getTrue());
    SmallVector<Value*> arguments =
        map_to_vector(call.args(), [&](Value* argument) { return lanes_.vectorOf(argument); });
    arguments.push_back(
        builder_.CreateSExt(active, widenType(builder_.getInt32Ty(), lanes_.width)));
    Function* element = partnerOf(callee, FunctionMark::Elementwise);
    if (!element)
      return builder_.CreateCall(&declareVariant(callee, lanes_.width), arguments);

    // Each element counts as a lane, and a call takes a few registers of them.
    const unsigned count = elementCount(call.getType());
    arguments.back() = lanes_.spread(arguments.back(), count);
    const unsigned perCall =
        std::min<unsigned>(lanes_.width * (count & -count),
                           4 * lanes_.target.vectorBits() / call.getType()->getScalarSizeInBits());
    Function& variant = declareVariant(*element, perCall);
    return mapSlices(builder_, arguments, perCall,
                     [&](ArrayRef<Value*> own) { return builder_.CreateCall(&variant, own); });
  }

  void emitTerminator(Instruction& terminator) {
    if (auto* branch = dyn_cast<BranchInst>(&terminator)) {
      auto target = [&](unsigned index) { return blocks_[branch->getSuccessor(index)].first; };
      if (branch->isUnconditional())
        builder_.CreateBr(target(0));
      else if (!shapes_.splitsLanes(branch->getParent()))
        builder_.CreateCondBr(lanes_.baseOf(branch->getCondition()), target(0), target(1), branch);
      else
        report_fatal_error("a divergent branch was not linearised");
    } else if (Value* result = cast<ReturnInst>(terminator).getReturnValue()) {
      builder_.CreateRet(lanes_.vectorOf(result));
    } else if (wide_.getReturnType()->isVoidTy()) {
      builder_.CreateRetVoid();
    } else {
      builder_.CreateRet(builder_.getTrue());
    }
  }

  LaneValues::Entry startPhi(PHINode& phi, const Shape& shape) {
    auto create = [&](Type* type) {
      return builder_.CreatePHI(type, phi.getNumIncomingValues(), phi.getName());
    };
    Type* type = phi.getType();
    if (!shape.isExact())
      return {.wide = create(widenType(type, lanes_.width))};
    return {.base = create(type),
            .stride = shape.stride ? nullptr
                                   : create(type->isPointerTy() ? builder_.getInt64Ty() : type)};
  }

  void finishPhi(PHINode& phi) {
    const LaneValues::Entry entry = lanes_.entries.at(&phi);
    for (const auto [from, value] : zip(phi.blocks(), phi.incoming_values())) {
      BasicBlock* last = blocks_[from].last;
      builder_.SetInsertPoint(last->getTerminator());
      if (entry.wide)
        cast<PHINode>(entry.wide)->addIncoming(lanes_.vectorOf(value), last);
      if (entry.base)
        cast<PHINode>(entry.base)->addIncoming(lanes_.baseOf(value), last);
      if (entry.stride)
        cast<PHINode>(entry.stride)->addIncoming(lanes_.strideOf(value), last);
    }
  }

  Function& scalar_;
  Function& wide_;
  ShapeAnalysis shapes_;
  LaneValues lanes_;
  IRBuilder<>& builder_;
  DenseMap<const BasicBlock*, Blocks> blocks_;
  BasicBlock* giveUp_ = nullptr;
};

} // namespace

void widen(KernelState& state) {
  if (!isPowerOf2_32(state.form.width))
    report_fatal_error("a vector can't have " + Twine(state.form.width) + " lanes");
  Function& scalar = *state.function;
  const bool isVariant = hasMark(scalar, FunctionMark::VaryingArguments);
  FunctionType* type = scalar.getFunctionType();
  if (isVariant)
    type = widenSignature(type, state.form.width);
  else if (state.form.speculative)
    type = FunctionType::get(Type::getInt1Ty(scalar.getContext()), type->params(), false);
  Function* wide = Function::Create(type, scalar.getLinkage(), "", scalar.getParent());
  if (!isVariant)
    wide->setAttributes(scalar.getAttributes());
  FunctionWidener(state, *wide).run();
  wide->takeName(&scalar);
  wide->setSubprogram(scalar.getSubprogram());
  scalar.eraseFromParent();
  state.function = wide;
}

} // namespace lanewise::compiler
