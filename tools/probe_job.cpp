// Confirms that the translator that is installed can do bfloat16.
#include "abi/spirv_module.h"
#include "compiler/frontend/spirv.h"
#include "jobs.h"

#include <cstring>

using namespace llvm;

namespace lanewise::tools {
namespace {

class Assembler {
public:
  explicit Assembler(uint32_t idBound) : words_{spv::MagicNumber, 0x10000, 0, idBound, 0} {}

  template <typename... Operands>
  void add(spv::Op opcode, Operands... operands) {
    const size_t start = words_.size();
    append(opcode);
    (append(operands), ...);
    words_[start] |= (words_.size() - start) << spv::WordCountShift;
  }

  std::string bytes() const {
    return {reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(uint32_t)};
  }

private:
  void append(auto word) { words_.push_back(uint32_t(word)); }

  void append(std::string_view text) {
    const size_t start = words_.size();
    words_.resize(start + text.size() / sizeof(uint32_t) + 1);
    std::memcpy(&words_[start], text.data(), text.size());
  }

  std::vector<uint32_t> words_;
};

/// kernel void probe(global bfloat* out, float in) { *out = in; }
std::string probeModule() {
  using enum spv::Op;
  enum Id : uint8_t {
    Void = 1,
    Float,
    Bfloat,
    Pointer,
    Signature,
    Probe,
    Out,
    In,
    Entry,
    Result,
    Bound
  };
  Assembler module(Bound);
  module.add(OpCapability, spv::Capability::Addresses);
  module.add(OpCapability, spv::Capability::Kernel);
  module.add(OpCapability, spv::Capability::BFloat16TypeKHR);
  module.add(OpExtension, abi::bfloat16Extension);
  module.add(OpMemoryModel, spv::AddressingModel::Physical64, spv::MemoryModel::OpenCL);
  module.add(OpEntryPoint, spv::ExecutionModel::Kernel, Probe, std::string_view("probe"));
  module.add(OpTypeVoid, Void);
  module.add(OpTypeFloat, Float, 32);
  module.add(OpTypeFloat, Bfloat, 16, spv::FPEncoding::BFloat16KHR);
  module.add(OpTypePointer, Pointer, spv::StorageClass::CrossWorkgroup, Bfloat);
  module.add(OpTypeFunction, Signature, Void, Pointer, Float);
  module.add(OpFunction, Void, Probe, spv::FunctionControlMask::MaskNone, Signature);
  module.add(OpFunctionParameter, Pointer, Out);
  module.add(OpFunctionParameter, Float, In);
  module.add(OpLabel, Entry);
  module.add(OpFConvert, Bfloat, Result, In);
  module.add(OpStore, Out, Result);
  module.add(OpReturn);
  module.add(OpFunctionEnd);
  return module.bytes();
}

} // namespace

Error probeBfloat16(const compiler::Target& target) {
  if (!compiler::translatorHasExtension(abi::bfloat16Extension))
    return createStringError("the installed libLLVMSPIRV doesn't list it");
  const abi::FeatureSet features;
  const Device device{target, features};
  protocol::Reply reply;
  const protocol::Executable program =
      buildProgram({.options = "-cl-opt-disable", .source = {abi::Language::Spirv, probeModule()}},
                   device, reply)
          .executable;
  if (reply.status != abi::BuildStatus::Success || program.kernels.size() != 1)
    return createStringError(reply.log);
  auto code = generateKernel({program.digest, program.optimize, program.kernels[0]},
                             program.bitcode, device, CodeFormat::Object);
  if (!code)
    return code.takeError();
  // A translator that ignored the encoding would have read the type as half.
  if (!StringRef(code->object).contains("__truncsfbf2"))
    return createStringError("the installed libLLVMSPIRV misreads the type");
  return Error::success();
}

} // namespace lanewise::tools
