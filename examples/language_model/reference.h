// Matrices of doubles on the host, against which the device's results are checked.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <random>
#include <vector>

namespace lanewise::example {

struct Bfloat16 {
  uint16_t bits;

  operator double() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

/// Row after row.
struct Reference {
  size_t rows;
  size_t columns;
  std::vector<double> values = std::vector<double>(rows * columns);

  /// Values between -scale and scale, which bfloat16 holds exactly.
  static Reference random(size_t rows, size_t columns, float scale, std::minstd_rand& generator) {
    Reference result{rows, columns};
    for (double& value : result.values)
      value = truncate(scale * (2 * float(generator()) / float(std::minstd_rand::max()) - 1));
    return result;
  }

  double& at(size_t row, size_t column) { return values[row * columns + column]; }
  double at(size_t row, size_t column) const { return values[row * columns + column]; }

  std::vector<float> floats() const { return {values.begin(), values.end()}; }
  std::vector<Bfloat16> bfloats() const {
    std::vector<Bfloat16> result(values.size());
    std::ranges::transform(values, result.begin(), truncate);
    return result;
  }

  Reference transposed() const {
    Reference result{columns, rows};
    for (size_t index = 0; index < values.size(); ++index)
      result.at(index % columns, index / columns) = values[index];
    return result;
  }

  Reference operator*(const Reference& right) const {
    Reference result{rows, right.columns};
    for (size_t row = 0; row < rows; ++row)
      for (size_t k = 0; k < columns; ++k)
        for (size_t column = 0; column < right.columns; ++column)
          result.at(row, column) += at(row, k) * right.at(k, column);
    return result;
  }

  /// The largest difference from `actual`, as a share of the root mean square of the values.
  template <typename T>
  double errorOf(const std::vector<T>& actual) const {
    double largest = 0;
    double squares = 0;
    for (size_t index = 0; index < values.size(); ++index) {
      const double difference = std::abs(values[index] - actual.at(index));
      largest = std::isnan(difference) ? INFINITY : std::max(largest, difference);
      squares += values[index] * values[index];
    }
    return largest / std::sqrt(squares / double(values.size()));
  }

private:
  static Bfloat16 truncate(float value) { return {uint16_t(std::bit_cast<uint32_t>(value) >> 16)}; }
};

} // namespace lanewise::example
