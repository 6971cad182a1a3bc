// Rough costs of vector code, estimated on a chunk whose ids are not bound yet.
#pragma once

#include "compiler/analysis/shape_analysis.h"

namespace lanewise::compiler {

class Target;

/// The time that one vector takes with lanes along `dimension`, in instructions.
double costAlong(const Target& target, llvm::Function& function, unsigned dimension,
                 unsigned width);

/// How far apart in memory neighbours along `dimension` work: the logarithms of the steps between
/// their addresses, added up.
double spreadAlong(llvm::Function& function, unsigned dimension);

/// The accesses that would go lane by lane.
unsigned countScattered(llvm::Function& function, unsigned dimension, unsigned width);

/// The comparisons and clamps that set the edges of a range apart from its inside.
unsigned countEdgeTests(llvm::Function& function, unsigned dimension, unsigned width);

/// What vector code comes to in a launch that divides, shifts or masks the ids by so small a number
/// that neighbours' addresses are not in order.
enum class Doubt { None, SomeGathers, OnlyGathers };

Doubt estimateDoubt(const Target& target, llvm::Function& function, unsigned dimension,
                    unsigned width);

/// What running several rows along `rowDimension` at once would do.
enum class RowGain { Impossible, IndependentWork, SharedLoads, Transposition };

RowGain estimateRowGain(llvm::Function& function, unsigned laneDimension, unsigned rowDimension);

/// What one lane needs, in bits of vector register.
struct Pressure {
  /// What the hottest loop carries from one iteration to the next.
  unsigned carriedBits = 0;
  /// The cycles of the longest chain from one iteration to the next, over the bits that an
  /// iteration computes.
  double cyclesPerBit = 0;
  /// The same for whichever innermost loop has the most, among those that run about as often.
  double mostCyclesPerBit = 0;
  /// The size of an average value in the hottest code.
  unsigned typicalBits = 0;
  /// The most that the hottest code holds at one time.
  unsigned liveBits = 0;
  /// The results of all vector instructions together.
  uint64_t codeBits = 0;
  /// The hottest code has accesses that go lane by lane, or that transpose.
  bool hasScatteredAccesses = false;
  /// It is a loop in which each lane walks along a long row of its own.
  bool walksRows = false;
  /// It has an atomic operation that all lanes share, and that other threads contend for.
  bool updatesCounter = false;
  /// The hottest code is a loop that only computes, and that lanes leave at different times.
  bool waitsForSlowestLane = false;
};

Pressure estimatePressure(const Target& target, llvm::Function& function, unsigned dimension,
                          unsigned width);

} // namespace lanewise::compiler
