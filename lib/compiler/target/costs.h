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

  /// In scalar instructions, for one work-item. They rank vector code against scalar code.
  struct Item {
    /// An access whose address comes out of a vector register.
    double gathered;
    /// An access that goes lane by lane, from scalar addresses.
    double strided;
    /// An access for which a guess has failed.
    double misguessed;
    /// A quotient with its remainder.
    double division;
    /// A branch on data, on average.
    double branch;
  } item;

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
