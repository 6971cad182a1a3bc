// Generates the kind of kernel that automatic differentiation writes: one long basic block of
// double arithmetic, in which some values stay live for most of its length.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <span>
#include <sstream>
#include <string>
#include <vector>

namespace lanewise::test {

/// Every operation reaches an output. For inputs within [-1, 1], an output is off by at most
/// `tolerance` on any device that meets OpenCL's accuracy.
class StraightLine {
public:
  static constexpr size_t inputs = 64;
  static constexpr double tolerance = 1e-9;

  explicit StraightLine(size_t operations) {
    for (size_t input = 0; input < inputs; ++input)
      steps_.push_back({Operation::Input, input, 0, 1, 0});
    std::array<size_t, 32> chains{};
    for (size_t& chain : chains)
      chain = below(inputs);
    while (steps_.size() < inputs + operations) {
      size_t& chain = chains[below(chains.size())];
      const size_t other = below(20) == 0 ? below(steps_.size()) : chains[below(chains.size())];
      if (other == chain)
        continue;
      const Step step = randomStep(chain, other);
      if (step.error > tolerance) {
        outputs_.push_back(chain);
        chain = below(inputs);
      } else if (step.magnitude <= 16) {
        chain = steps_.size();
        steps_.push_back(step);
      }
    }
    outputs_.insert(outputs_.end(), chains.begin(), chains.end());
  }

  size_t outputs() const { return outputs_.size(); }

  /// `kernel void straight_line(global double* out, global const double* in)`. Value k of work-item
  /// i is at k * get_global_size(0) + i in both.
  std::string source() const {
    std::ostringstream text;
    text << "kernel void straight_line(global double* out, global const double* in) {\n"
            "  size_t i = get_global_id(0), n = get_global_size(0);\n";
    for (size_t index = 0; index < steps_.size(); ++index)
      text << "  double v" << index << " = " << expression(steps_[index]) << ";\n";
    for (size_t index = 0; index < outputs_.size(); ++index)
      text << "  out[" << index << " * n + i] = v" << outputs_[index] << ";\n";
    text << "}\n";
    return text.str();
  }

  static std::vector<double> sampleInput(size_t items) {
    std::vector<double> in(inputs * items);
    for (size_t index = 0; index < in.size(); ++index)
      in[index] = std::sin(static_cast<double>(index));
    return in;
  }

  /// What the kernel should write for `in`.
  std::vector<double> evaluate(std::span<const double> in) const {
    const size_t items = in.size() / inputs;
    std::vector<double> out(outputs() * items);
    std::vector<double> values(steps_.size());
    for (size_t item = 0; item < items; ++item) {
      for (size_t index = 0; index < steps_.size(); ++index) {
        const Step& step = steps_[index];
        values[index] = step.operation == Operation::Input
                            ? in[step.left * items + item]
                            : apply(step.operation, values[step.left], values[step.right]);
      }
      for (size_t index = 0; index < outputs(); ++index)
        out[index * items + item] = values[outputs_[index]];
    }
    return out;
  }

private:
  enum class Operation : uint8_t { Input, Add, Subtract, Multiply, Sin, Cos, Exp };

  struct Step {
    Operation operation;
    size_t left;
    size_t right;
    /// Bounds on the result's size and on its absolute error.
    double magnitude;
    double error;
  };

  size_t below(size_t limit) { return random_() % limit; }

  Step randomStep(size_t left, size_t right) {
    const Step& a = steps_[left];
    const Step& b = steps_[right];
    const auto rounded = [&](Operation operation, double magnitude, double error) {
      return Step{operation, left, right, magnitude, error + magnitude * 0x1p-49};
    };
    const size_t percent = below(100);
    if (percent < 45)
      return rounded(percent < 25 ? Operation::Add : Operation::Subtract, a.magnitude + b.magnitude,
                     a.error + b.error);
    if (percent < 85)
      return rounded(Operation::Multiply, a.magnitude * b.magnitude,
                     a.error * b.magnitude + b.error * a.magnitude);
    // No value gets both a sine and a cosine, so that Intel's runtime can be compared.
    if (percent < 95)
      return rounded(left % 2 == 0 ? Operation::Sin : Operation::Cos, 1, a.error);
    return rounded(Operation::Exp, std::exp(a.magnitude), a.error * std::exp(a.magnitude));
  }

  static std::string expression(const Step& step) {
    const std::string a = "v" + std::to_string(step.left);
    const std::string b = "v" + std::to_string(step.right);
    const std::array forms{"in[" + std::to_string(step.left) + " * n + i]",
                           a + " + " + b,
                           a + " - " + b,
                           a + " * " + b,
                           "sin(" + a + ")",
                           "cos(" + a + ")",
                           "exp(" + a + ")"};
    return forms[static_cast<size_t>(step.operation)];
  }

  static double apply(Operation operation, double a, double b) {
    switch (operation) {
    case Operation::Add:
      return a + b;
    case Operation::Subtract:
      return a - b;
    case Operation::Multiply:
      return a * b;
    case Operation::Sin:
      return std::sin(a);
    case Operation::Cos:
      return std::cos(a);
    default:
      return std::exp(a);
    }
  }

  std::mt19937 random_;
  std::vector<Step> steps_;
  std::vector<size_t> outputs_;
};

} // namespace lanewise::test
