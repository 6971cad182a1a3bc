#include "compiler/frontend/spirv.h"

#include "compiler/frontend/spirv_gate.h"
#include "compiler/frontend/spirv_strip.h"
#include "compiler/lower/program_passes.h"
#include "compiler/matrix/rewrite_spirv.h"

#include <LLVMSPIRVLib/LLVMSPIRVLib.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>

#include <sstream>

using namespace llvm;

namespace lanewise::compiler {
namespace {

/// ExtensionID values differ between the translator's point releases, so none may be named here.
/// The gate has refused what the device lacks.
SPIRV::TranslatorOpts translatorOptions() {
  SPIRV::TranslatorOpts options;
  options.enableAllExtensions();
  options.setDesiredBIsRepresentation(SPIRV::BIsRepresentation::OpenCL20);
  options.setGenKernelArgNameMDEnabled(true);
  return options;
}

/// The translator converts between half and bfloat with an fptrunc, which needs a narrower result.
void repairSameWidthConversions(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (isa<FPTruncInst>(instruction) &&
          instruction.getOperand(0)->getType()->getScalarSizeInBits() == 16) {
        IRBuilder<> builder(&instruction);
        Type* wide = instruction.getType()->getWithNewType(builder.getFloatTy());
        instruction.setOperand(0, builder.CreateFPExt(instruction.getOperand(0), wide));
      }
}

/// The translator takes the operand of a logical group operation for a scalar: it extends it to
/// i32, calls the function, and makes the result a Boolean again.
void repairLogicalVectors(Module& module) {
  SmallVector<Instruction*> extensions;
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (isa<ZExtInst>(instruction) && !instruction.getType()->isVectorTy() &&
          instruction.hasOneUser())
        extensions.push_back(&instruction);
  for (Instruction* extension : extensions) {
    auto* call = dyn_cast<CallInst>(extension->user_back());
    // This may be the result of an operation that has only just been repaired.
    Value* vector = extension->getOperand(0);
    if (!vector->getType()->isVectorTy() || !call || !call->hasOneUser())
      continue;
    IRBuilder<> builder(call);
    for (const unsigned index : seq(cast<FixedVectorType>(vector->getType())->getNumElements())) {
      Value* element =
          builder.CreateZExt(builder.CreateExtractElement(vector, index), call->getType());
      Instruction* copy = builder.Insert(call->clone());
      copy->replaceUsesOfWith(extension, element);
      vector = builder.CreateInsertElement(vector, builder.CreateIsNotNull(copy), index);
    }
    Instruction* result = call->user_back();
    for (Use& use : make_early_inc_range(result->uses()))
      use.set(vector);
    for (Instruction* wrong : std::initializer_list<Instruction*>{result, call, extension})
      wrong->eraseFromParent();
  }
}

/// The translator puts the temporaries of instructions such as OpCopyObject where they are used.
void hoistTemporaries(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      if (auto* slot = dyn_cast<AllocaInst>(&instruction);
          slot && !slot->isStaticAlloca() && !slot->isArrayAllocation())
        slot->moveBefore(function.getEntryBlock().begin());
}

} // namespace

Expected<std::unique_ptr<Module>>
translateSpirv(const abi::Source& source, const abi::FeatureSet& features, LLVMContext& context) {
  const abi::SpirvModule outline(source.text);
  if (Error error = checkSpirv(outline, features))
    return error;
  const abi::SpirvModule stripped(stripInertInstructions(outline));
  auto rewritten = rewriteMatrixInstructions(stripped, source.specConstants);
  if (!rewritten)
    return rewritten.takeError();

  SPIRV::TranslatorOpts options = translatorOptions();
  for (const abi::SpecConstant& constant : source.specConstants)
    options.setSpecConst(constant.id, constant.value);
  std::istringstream words(std::string(reinterpret_cast<const char*>(rewritten->data()),
                                       rewritten->size() * sizeof(uint32_t)));
  Module* translated = nullptr;
  std::string message;
  const bool succeeded = readSpirv(context, options, words, translated, message);
  std::unique_ptr<Module> module(translated);
  if (!succeeded)
    return createStringError("the SPIR-V module is invalid: " + message);

  repairSameWidthConversions(*module);
  repairLogicalVectors(*module);
  hoistTemporaries(*module);
  raw_string_ostream stream(message);
  bool brokenDebugInfo = false;
  if (verifyModule(*module, &stream, &brokenDebugInfo))
    return createStringError("the SPIR-V module is invalid: " + message);
  if (brokenDebugInfo)
    StripDebugInfo(*module);
  if (!features.has("cl_khr_fp64") && outline.declaresCapability(spv::Capability::Float64))
    return joinErrors(
        findDoubles(*module),
        createStringError("the device doesn't support the SPIR-V module's capability Float64"));
  return module;
}

bool translatorHasExtension(StringRef name) {
  std::function<bool(SPIRV::ExtensionID)> everyOne = [](SPIRV::ExtensionID) { return true; };
  return is_contained(translatorOptions().getAllowedSPIRVExtensionNames(everyOne), name);
}

} // namespace lanewise::compiler
