// What a command does, apart from when it does it.
#pragma once

#include "CL/core/trace.h"

#include <vector>

namespace lanewise::exec {
class Runner;
}

namespace lanewise::core {

using Bytes = std::span<const std::byte>;

/// The memory that an operation may touch. Ranges are never empty, and may overlap.
struct Footprint {
  void read(Bytes range);
  void write(Bytes range);

  std::vector<Bytes> reads;
  std::vector<Bytes> writes;
  /// It may also read and write any other memory, through pointers that the driver doesn't see.
  bool indirect = false;
};

/// A piece of work, with all that it needs. It never changes, so it can run any number of times,
/// also on several threads at once. It must not outlive its context.
class Operation {
public:
  Operation(const Operation&) = delete;
  Operation& operator=(const Operation&) = delete;

  /// Does the work once, and throws if that fails.
  virtual void run(exec::Runner& runner) const = 0;
  /// Worked out at each call, so that an enqueue doesn't pay for it.
  virtual Footprint footprint() const = 0;

  /// Empty if the type of the command says it all.
  virtual std::string_view name() const { return {}; }
  /// What the timeline shows beside a run. By default that is the footprint.
  virtual std::vector<trace::Detail> details() const;

protected:
  Operation() = default;
  ~Operation() = default;
};

} // namespace lanewise::core
