// Compiles and links programs.
#include "commands.h"
#include "compiler/frontend/opencl_c.h"
#include "compiler/frontend/spirv.h"
#include "compiler/ir/marks.h"
#include "compiler/program/passes.h"
#include "compiler/program_pipeline.h"
#include "jobs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/BLAKE3.h>

using namespace llvm;

namespace lanewise::tools {
namespace {

/// LLVM's own handler would end the process at the first error.
struct LogErrors final : DiagnosticHandler {
  explicit LogErrors(std::string& log) : log(log) {}

  bool handleDiagnostics(const DiagnosticInfo& diagnostic) override {
    if (diagnostic.getSeverity() == DS_Error) {
      raw_string_ostream stream(log);
      DiagnosticPrinterRawOStream printer(stream);
      diagnostic.print(printer << "error: ");
      stream << "\n";
    }
    return true;
  }

  std::string& log;
};

class Build {
public:
  Build(const protocol::BuildJob& job, compiler::BuildOptions options, const Device& device,
        protocol::Reply& reply)
      : job_(job), options_(std::move(options)), device_(device), reply_(reply),
        optimize_(options_.optimize) {
    context_.setDiagnosticHandler(std::make_unique<LogErrors>(reply.log));
  }

  Error run(protocol::BuiltProgram& result) {
    std::vector<abi::Unit>& units = result.binary.units;
    units = job_.units;
    std::unique_ptr<Module> compiled;
    if (units.empty()) {
      units.push_back({job_.source, job_.options});
      if (job_.source.language == abi::Language::OpenClC) {
        compiled = compiler::compileOpenClC(job_, options_, device_.features, context_, reply_);
        if (!compiled)
          return alreadyLogged();
        units[0].code.text = toBitcode(*compiled);
      }
    }
    for (const abi::Unit& unit : units)
      if (Error error = add(unit, compiled ? std::move(compiled) : read(unit.code)))
        return error;

    result.binary.type = job_.step == protocol::BuildStep::Compile ? abi::BinaryType::Object
                         : options_.createLibrary                  ? abi::BinaryType::Library
                                                                   : abi::BinaryType::Executable;
    return result.binary.type == abi::BinaryType::Executable ? finish(result.executable)
                                                             : Error::success();
  }

private:
  static Error alreadyLogged() { return createStringError(""); }

  Expected<std::unique_ptr<Module>> read(const abi::Source& code) {
    if (code.language == abi::Language::Spirv) {
      // The translator never returns on some invalid modules. A valid one takes a fiftieth of this.
      const ComputeLimit limit(2 + code.text.size() / 20'000,
                               "the SPIR-V module is invalid: the translator can't get through it");
      return compiler::translateSpirv(code, device_.features, context_);
    }
    return parseBitcodeFile(MemoryBufferRef(code.text, "program binary"), context_);
  }

  /// Applies the unit's options and links it into the program.
  Error add(const abi::Unit& unit, Expected<std::unique_ptr<Module>> module) {
    if (!module)
      return module.takeError();
    auto own = compiler::parseBuildOptions(unit.options, protocol::BuildStep::Compile);
    if (!own)
      return own.takeError();
    optimize_ &= own->optimize;
    for (Function& kernel : make_filter_range(**module, compiler::isSpirKernel)) {
      if (unit.code.language == abi::Language::OpenClC || own->argumentInfo ||
          options_.argumentInfo)
        compiler::setMark(kernel, compiler::FunctionMark::ArgumentInfo);
      if (own->uniformWorkGroups ||
          (options_.uniformWorkGroups && job_.step != protocol::BuildStep::Link))
        kernel.addFnAttr(compiler::uniformGroupsAttribute, "true");
    }
    if (!program_)
      program_ = std::move(*module);
    else if (Linker::linkModules(*program_, std::move(*module)))
      return alreadyLogged();
    return Error::success();
  }

  Error finish(protocol::Executable& executable) {
    compiler::ProgramContext context{device_.target, device_.features, {.optimize = optimize_}};
    if (Error error = compiler::runProgramPipeline(*program_, context))
      return error;
    std::string faults;
    raw_string_ostream stream(faults);
    if (verifyModule(*program_, &stream))
      return createStringError("Lanewise made invalid IR of this program: " + faults);
    executable = std::move(context.executable);
    executable.bitcode = toBitcode(*program_);
    executable.digest = toHex(BLAKE3::hash(arrayRefFromStringRef(executable.bitcode)));
    return Error::success();
  }

  const protocol::BuildJob& job_;
  compiler::BuildOptions options_;
  const Device& device_;
  protocol::Reply& reply_;
  bool optimize_;
  LLVMContext context_;
  std::unique_ptr<Module> program_;
};

void fail(protocol::Reply& reply, abi::BuildStatus status, Error errors) {
  reply.status = status;
  handleAllErrors(std::move(errors), [&](const ErrorInfoBase& error) {
    if (!error.message().empty())
      reply.log += "error: " + StringRef(error.message()).rtrim().str() + "\n";
  });
}

} // namespace

std::string toBitcode(const Module& module) {
  SmallString<0> bytes;
  BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();
  return std::string(bytes);
}

protocol::BuiltProgram buildProgram(const protocol::BuildJob& job, const Device& device,
                                    protocol::Reply& reply) {
  protocol::BuiltProgram result;
  reply.status = abi::BuildStatus::Success;
  auto options = compiler::parseBuildOptions(job.options, job.step);
  if (!options)
    fail(reply, abi::BuildStatus::InvalidOptions, options.takeError());
  else if (Error error = Build(job, std::move(*options), device, reply).run(result))
    fail(reply, abi::BuildStatus::Failure, std::move(error));
  return result;
}

} // namespace lanewise::tools
