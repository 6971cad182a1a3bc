#include "compiler/target/target.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <mutex>

using namespace llvm;

namespace lanewise::compiler {

Expected<std::unique_ptr<Target>> Target::create(StringRef cpu) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();

  static std::once_flag configured;
  std::call_once(configured, [] {
    // These CPUs reorder instructions themselves, and this is quadratic in a block's size.
    cl::getRegisteredOptions()["disable-post-ra"]->addOccurrence(0, "disable-post-ra", "true");
    // A short loop that crosses a cache line takes twice as long.
    const char* alignment = "x86-experimental-pref-innermost-loop-alignment";
    cl::getRegisteredOptions()[alignment]->addOccurrence(0, alignment, "5");
  });

  SubtargetFeatures features;
  if (cpu.empty()) {
    cpu = sys::getHostCPUName();
    for (const auto& feature : sys::getHostCPUFeatures())
      features.AddFeature(feature.first(), feature.second);
  } else if (X86::parseArchX86(cpu, /*Only64Bit=*/true) == X86::CK_None) {
    return createStringError("'" + cpu + "' is not the name of an x86-64 CPU");
  }
  // Without this a masked gather becomes a branch for each lane, which no CPU does faster.
  features.AddFeature("fast-gather");

  const Triple triple("x86_64-unknown-linux-gnu");
  std::string error;
  const llvm::Target* backEnd = TargetRegistry::lookupTarget(triple, error);
  if (!backEnd)
    return createStringError(error);
  TargetOptions options;
  // Contraction is decided once, in IR, so that every variant of a kernel rounds alike.
  options.AllowFPOpFusion = FPOpFusion::Strict;
  return std::unique_ptr<Target>(new Target(std::unique_ptr<TargetMachine>(
      backEnd->createTargetMachine(triple, cpu, features.getString(), options, Reloc::PIC_))));
}

Target::Target(std::unique_ptr<TargetMachine> machine)
    : machine_(std::move(machine)), hasAvx_(has("avx")), hasAvx2_(has("avx2")),
      hasAvx512_(has("avx512bw") && has("avx512vl") && has("avx512dq")), hasFma_(has("fma")),
      hasFastGather_(has("avx512fp16")) {}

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

Expected<std::string> Target::emit(Module& module, bool optimize, bool assembly) const {
  for (Function& function : module) {
    if (function.isDeclaration())
      continue;
    function.addFnAttr("prefer-vector-width", std::to_string(vectorBits()));
    // A frame larger than a guard page must not step over it.
    function.addFnAttr("probe-stack", "inline-asm");
  }
  machine_->setOptLevel(optimize ? CodeGenOptLevel::Default : CodeGenOptLevel::None);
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

bool Target::has(StringRef name) const {
  return machine_->getMCSubtargetInfo()->checkFeatures(("+" + name).str());
}

unsigned Target::vectorBits() const {
  return hasMaskRegisters() ? 512 : hasAvx2_ ? 256 : 128;
}

unsigned Target::vectorRegisters() const {
  return hasMaskRegisters() ? 32 : 16;
}

bool Target::hasMaskedAccess(unsigned elementBytes) const {
  return hasAvx512_ || (hasAvx_ && elementBytes >= 4);
}

bool Target::prefersGather(unsigned elementBytes, bool rare) const {
  return hasAvx2_ && elementBytes >= 4 && (rare || hasFastGather_);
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

Value* Target::estimateInverseRoot(IRBuilderBase& builder, Value* x) {
  constexpr Intrinsic::ID bySize[][2] = {
      {Intrinsic::x86_avx512_rsqrt14_ps_128, Intrinsic::x86_avx512_rsqrt14_pd_128},
      {Intrinsic::x86_avx512_rsqrt14_ps_256, Intrinsic::x86_avx512_rsqrt14_pd_256},
      {Intrinsic::x86_avx512_rsqrt14_ps_512, Intrinsic::x86_avx512_rsqrt14_pd_512}};
  const auto* type = cast<FixedVectorType>(x->getType());
  return builder.CreateIntrinsic(
      bySize[type->getPrimitiveSizeInBits() / 256][type->getElementType()->isDoubleTy()],
      {x, x, Constant::getAllOnesValue(builder.getIntNTy(std::max(type->getNumElements(), 8U)))});
}

Value* Target::permuteWords(IRBuilderBase& builder, Value* words, Value* indices) const {
  const unsigned count = cast<FixedVectorType>(words->getType())->getNumElements();
  if (count > 4)
    return builder.CreateIntrinsic(count == 8 ? Intrinsic::x86_avx2_permd
                                              : Intrinsic::x86_avx512_permvar_si_512,
                                   {words, indices});
  Value* result = PoisonValue::get(words->getType());
  indices = builder.CreateAnd(indices, count - 1);
  for (unsigned lane = 0; lane < count; ++lane)
    result = builder.CreateInsertElement(
        result, builder.CreateExtractElement(words, builder.CreateExtractElement(indices, lane)),
        lane);
  return result;
}

} // namespace lanewise::compiler
