// Finds the buffers whose atomic updates a thread may add up by itself, and apply later.
//
// Assumes a chunk, and launches whose buffers don't overlap. Marks the updates of each buffer that
// the kernel only updates, with one commutative operation and without looking at the results, so
// that nobody can tell when they happen.
#include "compiler/analysis/updates.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"
#include "compiler/prepare/passes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/TypeSwitch.h>
#include <llvm/Analysis/MemoryLocation.h>
#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

constexpr size_t mostTallies = 4;
/// Each run of the entry clears the slots, so a few counters get few of them.
constexpr uint32_t counterSlots = 16;
constexpr uint32_t arraySlots = 2048;

bool isRelaxed(const Instruction& access) {
  return TypeSwitch<const Instruction*, bool>(&access)
      .Case<LoadInst, StoreInst, AtomicRMWInst>(
          [](const auto* atomic) { return !isStrongerThanMonotonic(atomic->getOrdering()); })
      .Default(false);
}

bool formTally(ArrayRef<Instruction*> accesses) {
  return all_of(accesses, isBlindUpdate) && all_equal(map_range(accesses, [](Instruction* update) {
           return std::pair(operationOf(*cast<AtomicRMWInst>(update)), update->getType());
         }));
}

/// The accesses to each buffer, or nothing if some access might reach any of them, or might tell
/// others that earlier updates are done.
MapVector<const Value*, SmallVector<Instruction*>> accessesByBuffer(Function& function) {
  MapVector<const Value*, SmallVector<Instruction*>> accesses;
  for (Instruction& access : instructions(function)) {
    if (!access.mayReadOrWriteMemory() || calledPrimitive(&access) != Primitive::None ||
        isAssumeLikeIntrinsic(&access))
      continue;
    const std::optional<MemoryLocation> location = MemoryLocation::getOrNone(&access);
    if (!location)
      return {};
    if (location->Ptr->getType()->getPointerAddressSpace() == LocalSpace)
      continue;
    SmallVector<const Value*> objects;
    getUnderlyingObjects(location->Ptr, objects);
    for (const Value* object : objects) {
      if (hasMark(*object, Mark::Buffer))
        accesses[object].push_back(&access);
      else if (!isa<AllocaInst, GlobalVariable, Argument>(object))
        return {};
    }
    if (access.isAtomic() && (objects.size() > 1 || !isRelaxed(access)))
      return {};
  }
  return accesses;
}

} // namespace

void findTallies(KernelState& state) {
  uint32_t found = 0;
  for (const auto& [buffer, accesses] : accessesByBuffer(*state.function)) {
    if (!formTally(accesses) || ++found > mostTallies)
      continue;
    const bool areCounters = all_of(accesses, [&](Instruction* update) {
      return update->getOperand(0)->stripInBoundsConstantOffsets() == buffer;
    });
    for (Instruction* update : accesses)
      setMark(*update, TallyMark{found, areCounters ? counterSlots : arraySlots});
    state.form.separateBuffers = true;
  }
}

} // namespace lanewise::compiler
