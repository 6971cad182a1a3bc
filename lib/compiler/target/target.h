// The CPU that code is generated for. All that depends on the instruction set is behind this class,
// which has one subclass, in one file, for each instruction set.
#pragma once

#include "compiler/target/costs.h"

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

/// What a CPU's vector unit does in one instruction.
struct Abilities {
  unsigned vectorBits;
  unsigned vectorRegisters;
  /// The smallest register, and the blocks within which shuffles are cheap.
  unsigned blockBits;
  /// How many neighbouring words of one lane are worth moving at once, and transposing.
  unsigned stretchWords;
  bool fusesMultiplyAdd;
  /// It rounds reals to whole numbers, in each direction.
  bool rounds;
  bool estimatesInverseRoot;
  /// It converts between reals and 64-bit integers.
  bool convertsLongs;
  /// It picks the words of a whole register by another register.
  bool permutesWords;
  /// Otherwise a mask is a vector of integers.
  bool hasMaskRegisters;
  /// A store under a mask is about as fast as a plain one.
  bool hasFastMaskedStore;
  /// From this many lanes on, a shuffle beats a truncation from 64 bits to 32. 0 if it never does.
  unsigned shuffledTruncationLanes;
};

/// How hard the back end works.
enum class Effort { None, Quick, Full };

class Target {
public:
  /// `cpu` is an LLVM CPU name, or empty for this machine's CPU with its actual features.
  static llvm::Expected<std::unique_ptr<Target>> create(llvm::StringRef cpu);
  virtual ~Target();

  /// Gives a portable module this target's triple, data layout and calling conventions. Address
  /// spaces keep their SPIR numbers: they all are the same memory.
  void adopt(llvm::Module& module) const;

  /// Generates an ELF object, or assembly text.
  llvm::Expected<std::string> emit(llvm::Module& module, Effort effort, bool assembly) const;

  llvm::TargetMachine& machine() const { return *machine_; }
  const Abilities& abilities() const { return abilities_; }
  unsigned vectorBits() const { return abilities_.vectorBits; }
  unsigned wordsPerRegister() const { return abilities_.vectorBits / 32; }

  virtual const Costs& costs() const = 0;

  /// A feature that this target's code may use and that the running CPU lacks, or an empty name.
  virtual std::string featureMissingOnHost() const = 0;

  /// Whether vectors of elements of this size can be loaded and stored under a mask.
  virtual bool hasMaskedAccess(unsigned elementBytes) const = 0;

  /// Whether a gather instruction beats a load for each lane. It is also much less code, which
  /// counts where the path is `rare` or has a mask.
  virtual bool prefersGather(unsigned elementBytes, bool rare) const = 0;

  /// Picks from one register of i32 by another, of which only the low bits count. This one goes
  /// lane by lane.
  virtual llvm::Value* permuteWords(llvm::IRBuilderBase& builder, llvm::Value* words,
                                    llvm::Value* indices) const;

  /// 1 / sqrt(x) to 14 bits, which are the same at every width. `x` fills a register of any size.
  /// Needs Abilities::estimatesInverseRoot.
  virtual llvm::Value* estimateInverseRoot(llvm::IRBuilderBase& builder, llvm::Value* x) const = 0;

  /// `integer`, in a scalar register, with its origin hidden from the optimiser and the back end.
  static llvm::Value* keepInRegister(llvm::IRBuilderBase& builder, llvm::Value* integer);

  /// Sets one of LLVM's command-line options, for the whole process.
  static void setOption(llvm::StringRef name, llvm::StringRef value);

protected:
  Target(std::unique_ptr<llvm::TargetMachine> machine, const Abilities& abilities);

  /// Assumes that LLVM's back end for `triple` is initialised.
  static llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
  createMachine(llvm::StringRef triple, llvm::StringRef cpu, llvm::StringRef features);

private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  Abilities abilities_;
};

} // namespace lanewise::compiler
