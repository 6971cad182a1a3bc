// What a CPU takes for the operations that decide between forms.
#pragma once

#include <cstdint>

namespace lanewise::compiler {

struct Costs {
  /// In vector instructions. They rank the dimensions along which lanes may lie.
  struct Vector {
    double arithmetic;
    /// A load or a store of a whole register.
    double access;
    /// Moving a register's elements between lanes, or blending two registers.
    double permute;
    /// One lane's part in an access that goes lane by lane.
    double laneAccess;
  } vector;

  /// In scalar instructions, for one work-item. They say whether a failed guess is worse than no
  /// lanes.
  struct Item {
    /// An access for which a guess has failed.
    double misguessed;
    /// A quotient with its remainder.
    double division;
  } item;

  /// In cycles, where there is other work to overlap. They rank lanes against none.
  struct Cycles {
    double scalar;
    /// Arithmetic on a whole register.
    double vector;
    /// A load or a store of a scalar or of a whole register.
    double access;
    /// One lane's part in an access that goes lane by lane, from scalar addresses.
    double strided;
    /// The same, where the address comes out of a vector register.
    double gathered;
    /// A quotient or a root, of a scalar or of a whole register.
    double division;
    double misprediction;
    /// What an access costs more if it touches a new cache line that isn't the next one.
    double miss;
    /// A load that has to wait for the one before it, and is seldom in the first-level cache.
    double chase;
    /// Not in cycles: the instructions that the CPU looks ahead for independent work.
    double window;
  } cycles;

  /// In cycles. Other instructions take one.
  struct Latency {
    uint8_t multiply;
    uint8_t realArithmetic;
    uint8_t realDivision;
    uint8_t divisionByConstant;
    uint8_t division;
  } latency;

  /// The independent vector instructions that keep the CPU busy, for each cycle of latency.
  double chainsPerCycle;
};

} // namespace lanewise::compiler
