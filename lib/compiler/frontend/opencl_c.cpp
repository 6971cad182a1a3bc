#include "compiler/frontend/opencl_c.h"

#include "compiler/frontend/prelude.h"
#include "compiler/frontend/source_files.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr const char* preludeName = "/<lanewise>";

constexpr const char* fixedArguments[] = {
    "-triple", "spir64-unknown-unknown", "-x", "cl", "-cl-std=CL1.2",
    // Declares built-in functions as they are named, in place of a header of 15,000 of them.
    "-fdeclare-opencl-builtins", "-nostdsysteminc", "-nobuiltininc", "-include", preludeName,
    // IR meant for the optimiser, which runs later and for one kernel at a time.
    "-O2", "-disable-llvm-passes", "-disable-llvm-verifier", "-discard-value-names",
    // Kernels written for GPUs freely read memory as another type.
    "-relaxed-aliasing", "-ffp-contract=on", "-cl-kernel-arg-info", "-ferror-limit", "50",
    "-dwarf-version=5", "-fdebug-compilation-dir=."};

/// Notices the macros that make the result depend on the time.
class ClockWatcher final : public clang::PPCallbacks {
public:
  explicit ClockWatcher(bool& repeatable) : repeatable_(repeatable) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"},
                     name.getIdentifierInfo()->getName()))
      repeatable_ = false;
  }

private:
  bool& repeatable_;
};

/// Keeps Clang from warning of the pragma for an extension that the device has, but that Clang
/// doesn't know, or not in this version of the language.
class PragmaWatcher final : public clang::PPCallbacks {
public:
  PragmaWatcher(clang::DiagnosticsEngine& diagnostics, const abi::FeatureSet& features)
      : diagnostics_(diagnostics), features_(features) {}

  void PragmaOpenCLExtension(clang::SourceLocation start, const clang::IdentifierInfo* name,
                             clang::SourceLocation end, unsigned) override {
    if (!features_.has(name->getName()))
      return;
    diagnostics_.pushMappings(start);
    diagnostics_.setSeverityForGroup(clang::diag::Flavor::WarningOrError, "ignored-pragmas",
                                     clang::diag::Severity::Ignored, start);
    diagnostics_.popMappings(end);
  }

private:
  clang::DiagnosticsEngine& diagnostics_;
  const abi::FeatureSet& features_;
};

class CompileAction final : public clang::EmitLLVMOnlyAction {
public:
  CompileAction(LLVMContext& context, const abi::FeatureSet& features, bool& repeatable)
      : EmitLLVMOnlyAction(&context), features_(features), repeatable_(repeatable) {}

  bool BeginSourceFileAction(clang::CompilerInstance& compiler) override {
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatcher>(repeatable_));
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<PragmaWatcher>(compiler.getDiagnostics(), features_));
    return EmitLLVMOnlyAction::BeginSourceFileAction(compiler);
  }

private:
  const abi::FeatureSet& features_;
  bool& repeatable_;
};

std::string extensionArgument(const abi::FeatureSet& features) {
  std::string argument = "-cl-ext=-all";
  for (const auto kind : {abi::FeatureKind::Extension, abi::FeatureKind::LanguageFeature})
    for (const abi::Feature& feature : features.ofKind(kind))
      argument.append(",+").append(feature.name);
  return argument;
}

/// A program is often several files joined, each with its byte-order mark and a final zero byte.
std::string withoutFileMarks(StringRef source) {
  std::string text;
  for (const StringRef part : split(source.rtrim('\0'), "\xef\xbb\xbf")) {
    const bool startsLine = text.empty() || text.back() == '\n' || text.back() == '}';
    text.append(startsLine ? "" : "\xef\xbb\xbf").append(part);
  }
  return text;
}

} // namespace

std::unique_ptr<Module> compileOpenClC(const protocol::BuildJob& job, const BuildOptions& options,
                                       const abi::FeatureSet& features, LLVMContext& context,
                                       protocol::Reply& reply) {
  std::vector<abi::Header> files{{preludeName, makePrelude(features)},
                                 {job.sourceName, withoutFileMarks(job.source.text)}};
  append_range(files, job.headers);
  const auto fileSystem = makeSourceFiles(files, reply.dependencies);

  const std::string extensions = extensionArgument(features);
  SmallVector<const char*> arguments(std::begin(fixedArguments), std::end(fixedArguments));
  arguments.push_back(extensions.c_str());
  if (!job.headers.empty())
    arguments.push_back("-I.");
  // Clang makes this an error by default, but programs written for other compilers have it.
  if (!is_contained(options.clangArguments, "-Werror"))
    arguments.push_back("-Wno-error=incompatible-pointer-types");
  for (const std::string& argument : options.clangArguments)
    arguments.push_back(argument.c_str());

  raw_string_ostream log(reply.log);
  clang::DiagnosticOptions optionDiagnostics;
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(
          *invocation, arguments,
          *clang::CompilerInstance::createDiagnostics(
              *fileSystem, optionDiagnostics,
              new clang::TextDiagnosticPrinter(log, optionDiagnostics))))
    return nullptr;
  auto& inputs = invocation->getFrontendOpts().Inputs;
  inputs = {clang::FrontendInputFile(job.sourceName, inputs.front().getKind())};
  invocation->getCodeGenOpts().MainFileName = job.sourceName;

  clang::CompilerInstance compiler(std::move(invocation));
  compiler.setVirtualFileSystem(fileSystem);
  compiler.setVerboseOutputStream(log);
  compiler.createDiagnostics(new clang::TextDiagnosticPrinter(log, compiler.getDiagnosticOpts()));
  CompileAction action(context, features, reply.repeatable);
  std::unique_ptr<Module> module = compiler.ExecuteAction(action) ? action.takeModule() : nullptr;
  if (!module)
    return nullptr;
  // C gives an `inline` function no definition of its own, but OpenCL programs expect one.
  for (Function& function : *module)
    if (function.hasAvailableExternallyLinkage())
      function.setLinkage(GlobalValue::InternalLinkage);
  return module;
}

} // namespace lanewise::compiler
