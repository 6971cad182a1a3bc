// Runs each operation of operations.h, and checks it against double precision on the host.
// Usage: language_model FOLDER, where the build has put operations.cl and multiply.spv.
#include "operations.h"
#include "reference.h"

#include <cstdio>

using namespace lanewise::example;

namespace {

constexpr size_t vocabulary = 1000;
constexpr size_t hidden = 256;
constexpr size_t features = 384;
/// What summing in float may lose.
constexpr double sumTolerance = 1e-5;

class Checks {
public:
  explicit Checks(const char* folder) : operations_(folder) {}

  /// Projects tokens through a layer whose weights have a row for each output.
  void multiply(size_t tokens) {
    const Reference x = random(tokens, hidden);
    const Reference weights = random(features, hidden);
    const Matrix y = zeros<float>(tokens, features);
    operations_.multiply(send(x), send(weights).transposed(), y);
    std::string method = "promoted to float";
    if (const auto* variant = operations_.variantFor(tokens, features, hidden))
      method = "cooperative " + std::to_string(variant->m_size) + "x" +
               std::to_string(variant->n_size) + "x" + std::to_string(variant->k_size);
    report("multiply, " + std::to_string(tokens) + " tokens, " + method,
           (x * weights.transposed()).errorOf(download<float>(y)), sumTolerance);
  }

  void multiplyVector(size_t rows, size_t columns) {
    const Reference weights = random(rows, columns);
    const Reference x = random(columns, 1);
    const Matrix y = zeros<float>(rows, 1);
    operations_.multiplyVector(send(weights), upload(columns, x.floats()), y);
    report("matrix-vector, " + std::to_string(rows) + "x" + std::to_string(columns),
           (weights * x).errorOf(download<float>(y)), sumTolerance);
  }

  void gatherRows() {
    const Reference table = random(vocabulary, hidden);
    const std::vector<cl_uint> tokens{17, 999, 0, 17, 512};
    const Matrix out = zeros<Bfloat16>(tokens.size(), hidden);
    operations_.gatherRows(send(table), upload(1, tokens), out);
    Reference expected{tokens.size(), hidden};
    for (size_t row = 0; row < tokens.size(); ++row)
      std::copy_n(&table.values[tokens[row] * hidden], hidden, &expected.at(row, 0));
    report("row gather", expected.errorOf(download<Bfloat16>(out)), 0);
  }

  void copy() {
    constexpr size_t position = 9;
    const Reference keys = random(3, hidden);
    Reference cache = random(16, hidden);
    const Matrix onDevice = send(cache);
    operations_.copy(send(keys), onDevice, position);
    std::ranges::copy(keys.values, &cache.at(position, 0));
    report("copy", cache.errorOf(download<Bfloat16>(onDevice)), 0);
  }

private:
  Reference random(size_t rows, size_t columns) {
    return Reference::random(rows, columns, 1, generator_);
  }

  static Matrix send(const Reference& matrix) { return upload(matrix.rows, matrix.bfloats()); }

  static void report(const std::string& name, double error, double tolerance) {
    std::printf("%-46s error %.1e\n", name.c_str(), error);
    if (error > tolerance)
      throw std::runtime_error(name + " differs from the reference");
  }

  Operations operations_;
  std::minstd_rand generator_;
};

} // namespace

int main(int argumentCount, char** arguments) try {
  if (argumentCount != 2)
    throw std::runtime_error("usage: language_model FOLDER");
  Checks checks(arguments[1]);
  checks.multiply(128);
  checks.multiply(24);
  checks.multiply(5);
  checks.multiplyVector(vocabulary, hidden);
  checks.multiplyVector(37, 301);
  checks.gatherRows();
  checks.copy();
} catch (const std::exception& error) {
  std::fprintf(stderr, "language_model: %s\n", error.what());
  return EXIT_FAILURE;
}
