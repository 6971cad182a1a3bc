// A chunk is the set of work-items that run together: one vector, or a few rows of them. Every
// function that holds a chunk's code has the parameters below.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>

namespace lanewise::compiler {

struct KernelState;

using Value3 = std::array<llvm::Value*, 3>;

struct ChunkParameters {
  /// The argument block, the abi::Launch and the thread's scratch memory.
  llvm::Value* arguments;
  llvm::Value* launch;
  llvm::Value* scratch;
  /// The chunk's own part of scratch memory.
  llvm::Value* state;
  /// Where a region reads and writes what all chunks carry across barriers alike.
  llvm::Value* sharedIn;
  llvm::Value* sharedOut;
  /// The id and the actual size of the tile.
  Value3 group;
  Value3 size;
  /// The ids of the first lane. In a linear form, `local[0]` is its linear local id, and `global`
  /// is that of the group's first work-item.
  Value3 local;
  Value3 global;
  /// The lanes that hold a work-item.
  llvm::Value* count;

  static ChunkParameters of(llvm::Function& function);
  static llvm::FunctionType* signature(llvm::Type* result);
  llvm::SmallVector<llvm::Value*> list() const;
  /// The parameters of a later row of the same chunk.
  ChunkParameters forRow(llvm::IRBuilderBase& builder, const KernelState& kernel,
                         llvm::Value* row) const;
};

/// Scratch memory has this much to spare at each end, so that a vector may overhang a local array.
inline constexpr uint64_t scratchMargin = 8192;

/// Whether `function` has ChunkParameters.
bool isChunk(const llvm::Function& function);

/// Whether `pointer` provably points into a private variable.
bool isPrivate(const llvm::Value* pointer);

/// Tells the optimiser that the first two parameters, the argument block and the launch, can be
/// read anywhere.
void describeRecords(llvm::Function& function, uint64_t argumentBytes);

/// Reads the 64-bit field of abi::Launch at `offset`, or its element `index`.
llvm::LoadInst* loadLaunchField(llvm::IRBuilderBase& builder, llvm::Value* launch, size_t offset,
                                unsigned index = 0);

/// The first suitably aligned address that is `offset` bytes or more past the local arguments.
llvm::Value* scratchAfterArguments(llvm::IRBuilderBase& builder, llvm::Value* launch,
                                   llvm::Value* scratch, uint64_t offset, llvm::Align alignment);

} // namespace lanewise::compiler
