// Generates the code of one kernel.
#include "abi/variant_key.h"
#include "compiler/ir/report.h"
#include "compiler/kernel_compiler.h"
#include "compiler/target/target.h"
#include "jobs.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <ctime>

using namespace llvm;

namespace lanewise::tools {
namespace {

/// Reads only the functions that the kernel reaches: a program may hold hundreds of kernels.
Expected<std::unique_ptr<Module>> loadKernel(const protocol::KernelJob& job, StringRef bitcode,
                                             LLVMContext& context) {
  auto module = getLazyBitcodeModule(MemoryBufferRef(bitcode, job.kernel.name), context);
  if (!module)
    return module;
  SetVector<Function*> reached;
  if (Function* kernel = (*module)->getFunction(job.kernel.name))
    reached.insert(kernel);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (Error error = reached[next]->materialize())
      return error;
    for (Instruction& instruction : instructions(*reached[next]))
      if (auto* call = dyn_cast<CallBase>(&instruction); call && call->getCalledFunction())
        reached.insert(call->getCalledFunction());
  }
  for (Function& function : **module)
    if (function.isMaterializable())
      function.deleteBody();
  if (Error error = (*module)->materializeAll())
    return error;
  return module;
}

compiler::Effort effortFor(const protocol::KernelJob& job) {
  return !job.optimize            ? compiler::Effort::None
         : job.options.form.quick ? compiler::Effort::Quick
                                  : compiler::Effort::Full;
}

/// Kernels as compiler::prepareKernel() left them, for their next variants.
class PreparedKernels {
public:
  Expected<std::unique_ptr<Module>> get(const protocol::KernelJob& job, StringRef bitcode,
                                        const compiler::KernelRequest& request,
                                        const Device& device, LLVMContext& context,
                                        compiler::Report& report) {
    const std::string key = job.digest + char('0' + request.optimize) +
                            char('0' + job.options.checkBounds) + job.kernel.name;
    if (const auto known = kernels_.find(key); known != kernels_.end())
      return parseBitcodeFile(MemoryBufferRef(known->second, job.kernel.name), context);
    auto module = loadKernel(job, bitcode, context);
    if (!module)
      return module;
    if (Error error = compiler::prepareKernel(**module, request, device.target, report))
      return error;
    if (bytes_ > mostBytes) {
      kernels_.clear();
      bytes_ = 0;
    }
    bytes_ += (kernels_[key] = toBitcode(**module)).size();
    return module;
  }

private:
  static constexpr size_t mostBytes = 32 << 20;

  StringMap<std::string> kernels_;
  size_t bytes_ = 0;
};

} // namespace

Expected<protocol::KernelCode> generateKernel(const protocol::KernelJob& job, StringRef bitcode,
                                              const Device& device, CodeFormat format) {
  const std::clock_t start = std::clock();
  protocol::KernelCode code{.entryName = abi::variantName(job.kernel.name, job.specialization)};
  // Sub-groups need lanes, so their plainest code is the unoptimised one.
  const bool optimize = job.optimize && (job.obstacle.empty() || !job.kernel.traits.usesSubGroups);
  compiler::KernelRequest request{.kernelName = job.kernel.name,
                                  .entryName = code.entryName,
                                  .traits = job.kernel.traits,
                                  .specialization = job.specialization,
                                  .optimize = optimize,
                                  .options = job.options,
                                  .obstacle = job.obstacle};
  for (const abi::ArgumentInfo& argument : job.kernel.arguments)
    request.argumentOffsets.push_back(argument.offset);

  LLVMContext context;
  context.setDiscardValueNames(format == CodeFormat::Object);
  compiler::Report report;
  static PreparedKernels prepared;
  auto module = prepared.get(job, bitcode, request, device, context, report);
  if (!module)
    return module.takeError();
  auto compiled = compiler::compileKernel(**module, request, device.target, report);
  if (!compiled)
    return compiled.takeError();
  code.info = compiled->info;
  code.form = compiled->form;
  code.rivals = std::move(compiled->rivals);
  code.summary = report.summary();
  if (job.options.checkCompiler)
    code.transformations = report.transformations();

  if (format == CodeFormat::Explanation)
    code.object = report.text();
  else if (format == CodeFormat::LlvmIr)
    raw_string_ostream(code.object) << **module;
  else if (Error error =
               device.target.emit(**module, effortFor(job), format == CodeFormat::Assembly)
                   .moveInto(code.object))
    return error;
  code.nanoseconds = (std::clock() - start) * (1'000'000'000 / CLOCKS_PER_SEC);
  return code;
}

} // namespace lanewise::tools
