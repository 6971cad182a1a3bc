#include "compiler/target/target.h"

#include "compiler/target/x86.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace lanewise::compiler {

void Target::setOption(StringRef name, StringRef value) {
  cl::Option* option = cl::getRegisteredOptions()[name];
  option->reset();
  option->addOccurrence(0, name, value);
}

Expected<std::unique_ptr<Target>> Target::create(StringRef cpu) {
  return createX86Target(cpu);
}

Expected<std::unique_ptr<TargetMachine>> Target::createMachine(StringRef triple, StringRef cpu,
                                                               StringRef features) {
  std::string error;
  const llvm::Target* backEnd = TargetRegistry::lookupTarget(Triple(triple), error);
  if (!backEnd)
    return createStringError(error);
  TargetOptions options;
  // Contraction is decided once, in IR, so that every variant of a kernel rounds alike.
  options.AllowFPOpFusion = FPOpFusion::Strict;
  return std::unique_ptr<TargetMachine>(
      backEnd->createTargetMachine(Triple(triple), cpu, features, options, Reloc::PIC_));
}

Target::Target(std::unique_ptr<TargetMachine> machine, const Abilities& abilities)
    : machine_(std::move(machine)), abilities_(abilities) {}

Target::~Target() = default;

void Target::adopt(Module& module) const {
  module.setTargetTriple(machine_->getTargetTriple());
  module.setDataLayout(machine_->createDataLayout());
  for (Function& function : module) {
    function.setCallingConv(CallingConv::C);
    for (const char* name : {"target-cpu", "target-features", "min-legal-vector-width"})
      function.removeFnAttr(name);
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallBase>(&instruction))
        call->setCallingConv(CallingConv::C);
  }
}

Expected<std::string> Target::emit(Module& module, Effort effort, bool assembly) const {
  constexpr unsigned largestAllocated = 15'000;
  for (Function& function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("prefer-vector-width", std::to_string(vectorBits()));
    // A frame larger than a guard page must not step over it.
    function.addFnAttr("probe-stack", "inline-asm");
  }
  // Allocating registers takes far longer than the rest, for so much code.
  if (effort == Effort::Quick && module.getInstructionCount() > largestAllocated)
    effort = Effort::None;
  machine_->setOptLevel(effort == Effort::Full    ? CodeGenOptLevel::Default
                        : effort == Effort::Quick ? CodeGenOptLevel::Less
                                                  : CodeGenOptLevel::None);
  // Once on, for whatever reason, this would stay on.
  machine_->setFastISel(effort != Effort::Full);
  setOption("fast-isel", effort == Effort::Full ? "false" : "true");
  setOption("enable-misched", effort == Effort::Full ? "true" : "false");
  SmallString<0> output;
  raw_svector_ostream stream(output);
  legacy::PassManager passes;
  if (machine_->addPassesToEmitFile(passes, stream, nullptr,
                                    assembly ? CodeGenFileType::AssemblyFile
                                             : CodeGenFileType::ObjectFile))
    return createStringError("LLVM can't generate code for this target");
  passes.run(module);
  return std::string(output);
}

Value* Target::keepInRegister(IRBuilderBase& builder, Value* integer) {
  FunctionType* type = FunctionType::get(integer->getType(), integer->getType(), false);
  CallInst* call =
      builder.CreateCall(InlineAsm::get(type, "", "=r,0", /*hasSideEffects=*/false), integer);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

Value* Target::permuteWords(IRBuilderBase& builder, Value* words, Value* indices) const {
  const unsigned count = cast<FixedVectorType>(words->getType())->getNumElements();
  Value* result = PoisonValue::get(words->getType());
  indices = builder.CreateAnd(indices, count - 1);
  for (unsigned lane = 0; lane < count; ++lane)
    result = builder.CreateInsertElement(
        result, builder.CreateExtractElement(words, builder.CreateExtractElement(indices, lane)),
        lane);
  return result;
}

} // namespace lanewise::compiler
