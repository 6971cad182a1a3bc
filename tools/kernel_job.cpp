// Generates the code of one kernel.
#include "abi/variant_key.h"
#include "compiler/ir/report.h"
#include "compiler/kernel_compiler.h"
#include "compiler/target/target.h"
#include "jobs.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::tools {
namespace {

/// Reads only the functions that the kernel reaches: a program may hold hundreds of kernels.
Expected<std::unique_ptr<Module>> loadKernel(const protocol::KernelJob& job, LLVMContext& context) {
  auto module = getLazyBitcodeModule(MemoryBufferRef(job.bitcode, job.kernel.name), context);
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

} // namespace

Expected<protocol::KernelCode> generateKernel(const protocol::KernelJob& job, const Device& device,
                                              CodeFormat format) {
  LLVMContext context;
  context.setDiscardValueNames(format == CodeFormat::Object);
  auto module = loadKernel(job, context);
  if (!module)
    return module.takeError();

  protocol::KernelCode code{.entryName = abi::variantName(job.kernel.name, job.specialization)};
  compiler::KernelRequest request{.kernelName = job.kernel.name,
                                  .entryName = code.entryName,
                                  .specialization = job.specialization,
                                  .optimize = job.optimize,
                                  .options = job.options,
                                  .obstacle = job.obstacle};
  for (const abi::ArgumentInfo& argument : job.kernel.arguments)
    request.argumentOffsets.push_back(argument.offset);
  compiler::Report report;
  if (Error error =
          compiler::compileKernel(**module, request, device.target, report).moveInto(code.info))
    return error;
  code.summary = report.summary();
  if (job.options.checkCompiler)
    code.transformations = report.transformations();

  if (format == CodeFormat::Explanation)
    code.object = report.text();
  else if (format == CodeFormat::LlvmIr)
    raw_string_ostream(code.object) << **module;
  else if (Error error = device.target.emit(**module, job.optimize, format == CodeFormat::Assembly)
                             .moveInto(code.object))
    return error;
  return code;
}

} // namespace lanewise::tools
