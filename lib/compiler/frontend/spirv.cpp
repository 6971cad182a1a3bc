#include "compiler/frontend/spirv.h"

#include "compiler/frontend/simplify_spirv.h"
#include "compiler/program/passes.h"
#include "compiler/spirv/gate.h"
#include "compiler/spirv/passes.h"

#include <LLVMSPIRVLib/LLVMSPIRVLib.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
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

} // namespace

Expected<std::unique_ptr<Module>>
translateSpirv(const abi::Source& source, const abi::FeatureSet& features, LLVMContext& context) {
  const abi::SpirvModule outline(source.text);
  if (Error error = checkSpirv(outline, features))
    return error;
  auto simplified = simplifySpirv(source);
  if (!simplified)
    return simplified.takeError();

  std::istringstream words(std::move(*simplified));
  Module* translated = nullptr;
  std::string message;
  const bool succeeded = readSpirv(context, translatorOptions(), words, translated, message);
  std::unique_ptr<Module> module(translated);
  if (!succeeded)
    return createStringError("the SPIR-V module is invalid: " + message);

  if (Error error = spirv::lowerWithheldInstructions(*module))
    return error;
  if (Error error = spirv::lowerBuiltinVariables(*module))
    return error;
  spirv::widenBooleanVectors(*module);
  spirv::repairTranslation(*module);
  spirv::copyEntryPoints(outline, *module);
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
