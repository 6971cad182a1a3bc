// The CPU that code is generated for. All that depends on the instruction set is behind this class.
#pragma once

#include <llvm/Support/Error.h>

#include <memory>
#include <string>

namespace llvm {
class IRBuilderBase;
class Module;
class TargetMachine;
class Value;
} // namespace llvm

namespace lanewise::compiler {

class Target {
public:
  /// `cpu` is an LLVM CPU name, or empty for this machine's CPU with its actual features.
  static llvm::Expected<std::unique_ptr<Target>> create(llvm::StringRef cpu);
  ~Target();

  /// Gives a portable module this target's triple, data layout and calling conventions. Address
  /// spaces keep their SPIR numbers: they all are the same memory.
  void adopt(llvm::Module& module) const;

  /// Generates an ELF object, or assembly text.
  llvm::Expected<std::string> emit(llvm::Module& module, bool optimize, bool assembly) const;

  llvm::TargetMachine& machine() const { return *machine_; }
  /// Whether the CPU has the LLVM feature `name`, such as "avx2".
  bool has(llvm::StringRef name) const;
  unsigned vectorBits() const;
  unsigned vectorRegisters() const;
  bool hasFusedMultiplyAdd() const { return hasFma_; }
  bool hasMaskRegisters() const { return hasAvx512_; }
  bool hasInverseRootEstimate() const { return hasAvx512_; }
  /// Whether vectors of elements of this size can be loaded and stored under a mask.
  bool hasMaskedAccess(unsigned elementBytes) const;
  /// Whether a gather instruction beats a load for each lane. It is also much less code, which
  /// counts where the path is `rare` or has a mask.
  bool prefersGather(unsigned elementBytes, bool rare) const;

  /// Picks from one register of i32 by another, of which only the low bits count.
  llvm::Value* permuteWords(llvm::IRBuilderBase& builder, llvm::Value* words,
                            llvm::Value* indices) const;

  /// 1 / sqrt(x) to 14 bits, which are the same at every width. `x` fills a register of any size.
  static llvm::Value* estimateInverseRoot(llvm::IRBuilderBase& builder, llvm::Value* x);

  /// `integer`, in a scalar register, with its origin hidden from the optimiser and the back end.
  static llvm::Value* keepInRegister(llvm::IRBuilderBase& builder, llvm::Value* integer);

private:
  explicit Target(std::unique_ptr<llvm::TargetMachine> machine);

  std::unique_ptr<llvm::TargetMachine> machine_;
  bool hasAvx_;
  bool hasAvx2_;
  bool hasAvx512_;
  bool hasFma_;
  /// AMD runs gathers in microcode, and Intel slowed them down before Sapphire Rapids to stop a
  /// data leak.
  bool hasFastGather_;
};

} // namespace lanewise::compiler
