#include "compiler/ir/marks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr StringLiteral byValueName = "lanewise-by-value";
constexpr StringLiteral tallyName = "lanewise.tally";

StringRef nameOf(Mark mark) {
  switch (mark) {
  case Mark::Speculated:
    return "lanewise.speculated";
  case Mark::Versioned:
    return "lanewise.versioned";
  case Mark::Overhang:
    return "lanewise.overhang";
  case Mark::StandsForStore:
    return "lanewise.stands-for-store";
  case Mark::Buffer:
    return "lanewise.buffer";
  case Mark::SharedVariable:
    return "lanewise.shared";
  case Mark::Contracted:
    return "lanewise.contracted";
  case Mark::Reorderable:
    return "lanewise.reorderable";
  case Mark::Serial:
    return "lanewise.serial";
  }
  llvm_unreachable("no such mark");
}

StringRef nameOf(FunctionMark mark) {
  switch (mark) {
  case FunctionMark::Shared:
    return "lanewise-shared";
  case FunctionMark::VaryingArguments:
    return "lanewise-varying-arguments";
  case FunctionMark::Elementwise:
    return "lanewise-elementwise";
  case FunctionMark::Serial:
    return "lanewise-serial";
  case FunctionMark::Variant:
    return "lanewise-variant-of";
  case FunctionMark::ArgumentInfo:
    return "lanewise-argument-info";
  }
  llvm_unreachable("no such mark");
}

} // namespace

void setMark(Instruction& instruction, Mark mark, bool present) {
  instruction.setMetadata(nameOf(mark),
                          present ? MDNode::get(instruction.getContext(), {}) : nullptr);
}

bool hasMark(const Value& value, Mark mark) {
  const auto* instruction = dyn_cast<Instruction>(&value);
  return instruction && instruction->hasMetadata(nameOf(mark));
}

void setMark(Function& function, FunctionMark mark, const Function* partner) {
  function.addFnAttr(nameOf(mark), partner ? partner->getName() : "");
}

bool hasMark(const Function& function, FunctionMark mark) {
  return function.hasFnAttribute(nameOf(mark));
}

Function* partnerOf(const Function& function, FunctionMark mark) {
  const StringRef name = function.getFnAttribute(nameOf(mark)).getValueAsString();
  return name.empty() ? nullptr : function.getParent()->getFunction(name);
}

void markByValue(Argument& argument) {
  argument.addAttr(Attribute::get(argument.getContext(), byValueName));
}

bool isByValue(const Argument& argument) {
  return argument.getParent()->getAttributes().hasParamAttr(argument.getArgNo(), byValueName);
}

void setMark(Instruction& update, TallyMark mark) {
  LLVMContext& context = update.getContext();
  auto number = [&](uint32_t value) {
    return ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), value));
  };
  update.setMetadata(tallyName, MDNode::get(context, {number(mark.buffer), number(mark.slots)}));
}

std::optional<TallyMark> tallyOf(const Instruction& update) {
  const MDNode* numbers = update.getMetadata(tallyName);
  if (!numbers)
    return std::nullopt;
  auto number = [&](unsigned index) -> uint32_t {
    return mdconst::extract<ConstantInt>(numbers->getOperand(index))->getZExtValue();
  };
  return TallyMark{number(0), number(1)};
}

} // namespace lanewise::compiler
