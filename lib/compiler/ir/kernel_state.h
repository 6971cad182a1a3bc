// What the passes that compile one kernel work on.
#pragma once

#include "abi/kernel_code.h"
#include "compiler/ir/form.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Alignment.h>

namespace lanewise::compiler {

class Optimizer;
class Report;
class Target;

/// From this many instructions on, the time to compile a function matters more than its speed.
inline constexpr unsigned hugeFunction = 6000;

/// Hands out aligned offsets in a block of memory.
struct Layout {
  uint64_t bytes = 0;
  llvm::Align alignment;

  uint64_t add(uint64_t size, llvm::Align align) {
    const uint64_t offset = llvm::alignTo(bytes, align);
    bytes = offset + size;
    alignment = std::max(alignment, align);
    return offset;
  }
  uint64_t paddedBytes() const { return llvm::alignTo(bytes, alignment); }
};

/// The code of a chunk, cut at its yields and barriers. Region 0 starts the kernel.
struct Regions {
  /// What a region returns when the kernel has ended. It is larger than any region's number.
  static constexpr uint32_t finished = 0x7fffffff;

  struct Region {
    llvm::Function* function;
    /// Otherwise it runs one row of a form that has several.
    bool runsAllRows = false;
  };

  llvm::SmallVector<Region> list;
  /// Regions 1 to this follow a yield, and the rest a barrier.
  uint32_t lastYield = 0;
  /// All chunks of a group provably go from region to region together.
  bool inStep = true;
  /// Values that all chunks of a group carry across a barrier alike.
  Layout shared;
};

/// The code that runs what a form that refills its lanes has put in the queue.
struct Stragglers {
  llvm::Function* resume = nullptr;
  uint64_t queueBytes = 0;
};

struct KernelState {
  const Target& target;
  Optimizer& optimizer;
  /// The function in hand. A pass may replace it.
  llvm::Function* function = nullptr;
  abi::KernelTraits traits;
  llvm::ArrayRef<uint64_t> argumentOffsets;
  bool optimize = true;
  Report* report = nullptr;
  abi::CodeOptions options;
  /// Why the kernel must run at width 1, or empty. With sub-groups it gets the general form alone.
  std::string obstacle;
  /// Some loop may wait for another work-item, perhaps of another group.
  bool waits = false;
  abi::Specialization key;
  /// The chunk is right only for the key's size of group, in any form.
  bool reliesOnGroupSize = false;

  Form form;
  /// The kernel's local variables, which follow the local arguments in scratch memory.
  Layout locals;
  /// The values that some of those start with in each group, by offset. SPIR-V allows that.
  llvm::SmallVector<std::pair<uint64_t, llvm::Constant*>, 0> initialLocals;
  /// The scratch memory of one row of a chunk: private data, and values saved across barriers.
  Layout chunk;
  Regions regions;
  Stragglers stragglers;

  /// Whether the time to compile is all that counts.
  bool isQuick() const { return options.form.quick; }
  /// The size of a tile, or a lower bound of the range if tiles may be any box. Zeros if unknown.
  const abi::Extent& extent() const { return traits.usesGroups ? key.groupSize : key.range; }
  void addObstacle(const char* reason) { obstacle = obstacle.empty() ? reason : obstacle; }
};

/// A snapshot of a function's instructions of one class, for a pass that replaces them.
template <typename T>
llvm::SmallVector<T*> instructionsOf(llvm::Function& function) {
  llvm::SmallVector<T*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* match = llvm::dyn_cast<T>(&instruction))
      found.push_back(match);
  return found;
}

inline void replaceAndErase(llvm::Instruction& instruction, llvm::Value* replacement) {
  instruction.replaceAllUsesWith(replacement);
  instruction.eraseFromParent();
}

} // namespace lanewise::compiler
