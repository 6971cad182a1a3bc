// Trains a rank-8 adapter on a frozen bfloat16 layer, y = x * frozen + (x * down) * up, and follows
// each step in double precision on the host.
// Usage: lora FOLDER lora.cl, where FOLDER is that of the language_model example.
#include "../language_model/operations.h"
#include "../language_model/reference.h"

#include <cstdio>
#include <numeric>

using namespace lanewise;
using namespace lanewise::example;

namespace {

constexpr size_t batch = 64;
constexpr size_t inputs = 128;
constexpr size_t outputs = 192;
constexpr size_t rank = 8;
constexpr int steps = 10;

constexpr float learningRate = 0.02F;
constexpr float meanDecay = 0.9F;
constexpr float squareDecay = 0.999F;
constexpr float epsilon = 1e-5F;

/// What rounding activations, gradients and weights to bfloat16 may change.
constexpr double lossTolerance = 0.01;
constexpr double weightTolerance = 0.05;

struct Problem {
  explicit Problem(std::minstd_rand generator = {})
      : x(Reference::random(batch, inputs, 1, generator)),
        frozen(Reference::random(inputs, outputs, 0.1F, generator)),
        down(Reference::random(inputs, rank, 0.1F, generator)) {
    // The layer to imitate differs from the frozen one by a matrix of low rank.
    const Reference left = Reference::random(inputs, rank, 0.2F, generator);
    Reference wanted = left * Reference::random(rank, outputs, 0.2F, generator);
    std::ranges::transform(wanted.values, frozen.values, wanted.values.begin(), std::plus());
    target = x * wanted;
  }

  Reference x;
  Reference frozen;
  /// The adapter at the start, when it adds nothing.
  Reference down;
  Reference up{rank, outputs};
  Reference target{batch, outputs};
};

class DeviceTrainer {
public:
  DeviceTrainer(const Problem& problem, const char* folder, const char* kernels)
      : operations_(folder), program_(test::build(readFile(kernels), "-cl-std=CL3.0")),
        x_(upload(batch, problem.x.bfloats())), frozen_(upload(inputs, problem.frozen.bfloats())),
        target_(upload(batch, problem.target.floats())), down_(problem.down), up_(problem.up) {}

  /// Returns the loss before the step.
  double train(int step) {
    const Matrix hidden = narrow(multiply(x_, down_.rounded));
    const Matrix gradient = zeros<Bfloat16>(batch, outputs);
    const Matrix parts = zeros<float>(batch, 1);
    test::run(program_, "measure", {{batch * outputs}, {outputs}}, multiply(x_, frozen_).memory(),
              multiply(hidden, up_.rounded).memory(), target_.memory(), gradient.memory(),
              parts.memory());

    const Matrix hiddenGradient = narrow(multiply(gradient, up_.rounded.transposed()));
    optimize(up_, multiply(hidden.transposed(), gradient), step);
    optimize(down_, multiply(x_.transposed(), hiddenGradient), step);
    const std::vector<float> losses = download<float>(parts);
    return std::accumulate(losses.begin(), losses.end(), 0.0);
  }

  std::vector<float> down() const { return download<float>(down_.weights); }
  std::vector<float> up() const { return download<float>(up_.weights); }

private:
  struct Parameter {
    explicit Parameter(const Reference& start)
        : weights(upload(start.rows, start.floats())), rounded(upload(start.rows, start.bfloats())),
          moments(zeros<cl_float2>(start.rows, start.columns)) {}

    Matrix weights;
    Matrix rounded;
    Matrix moments;
  };

  Matrix multiply(const Matrix& a, const Matrix& b) {
    Matrix product = zeros<float>(a.rows, b.columns);
    operations_.multiply(a, b, product);
    return product;
  }

  Matrix narrow(const Matrix& floats) const {
    Matrix result = zeros<Bfloat16>(floats.rows, floats.columns);
    test::run(program_, "narrow", {{floats.rows * floats.columns}}, floats.memory(),
              result.memory());
    return result;
  }

  void optimize(const Parameter& parameter, const Matrix& gradient, int step) const {
    test::run(program_, "optimize", {{gradient.rows * gradient.columns}}, gradient.memory(),
              parameter.moments.memory(), parameter.weights.memory(), parameter.rounded.memory(),
              cl_float4{{learningRate, meanDecay, squareDecay, epsilon}}, step);
  }

  Operations operations_;
  test::Program program_;
  Matrix x_;
  Matrix frozen_;
  Matrix target_;
  Parameter down_;
  Parameter up_;
};

class HostTrainer {
public:
  explicit HostTrainer(const Problem& problem)
      : problem_(problem), down_{problem.down}, up_{problem.up} {}

  double train(int step) {
    const Reference hidden = problem_.x * down_.weights;
    const Reference frozen = problem_.x * problem_.frozen;
    const Reference adapted = hidden * up_.weights;
    Reference gradient{batch, outputs};
    double loss = 0;
    for (size_t i = 0; i < batch * outputs; ++i) {
      const double error = frozen.values[i] + adapted.values[i] - problem_.target.values[i];
      gradient.values[i] = 2 * error / (batch * outputs);
      loss += error * error / (batch * outputs);
    }
    const Reference hiddenGradient = gradient * up_.weights.transposed();
    up_.optimize(hidden.transposed() * gradient, step);
    down_.optimize(problem_.x.transposed() * hiddenGradient, step);
    return loss;
  }

  const Reference& down() const { return down_.weights; }
  const Reference& up() const { return up_.weights; }

private:
  struct Parameter {
    void optimize(const Reference& gradient, int step) {
      for (size_t i = 0; i < mean.size(); ++i) {
        const double slope = gradient.values[i];
        mean[i] = std::lerp(slope, mean[i], double{meanDecay});
        square[i] = std::lerp(slope * slope, square[i], double{squareDecay});
        weights.values[i] -= learningRate * mean[i] / (1 - std::pow(meanDecay, step)) /
                             (std::sqrt(square[i] / (1 - std::pow(squareDecay, step))) + epsilon);
      }
    }

    Reference weights;
    std::vector<double> mean = std::vector<double>(weights.values.size());
    std::vector<double> square = mean;
  };

  const Problem& problem_;
  Parameter down_;
  Parameter up_;
};

void require(bool condition, const char* complaint) {
  if (!condition)
    throw std::runtime_error(complaint);
}

} // namespace

int main(int argumentCount, char** arguments) try {
  require(argumentCount == 3, "usage: lora FOLDER lora.cl");
  const Problem problem;
  DeviceTrainer device(problem, arguments[1], arguments[2]);
  HostTrainer host(problem);
  double previous = INFINITY;
  for (int step = 1; step <= steps; ++step) {
    const double loss = device.train(step);
    const double expected = host.train(step);
    std::printf("step %2d: loss %.5f, in double precision %.5f\n", step, loss, expected);
    require(loss < previous, "the loss is not finite, or didn't fall");
    require(std::abs(loss / expected - 1) < lossTolerance, "the loss differs from the reference");
    previous = loss;
  }
  const double error = std::max(host.down().errorOf(device.down()), host.up().errorOf(device.up()));
  std::printf("largest error of a weight: %.1f%% of the typical weight\n", 100 * error);
  require(error < weightTolerance, "the weights differ from the reference");
} catch (const std::exception& error) {
  std::fprintf(stderr, "lora: %s\n", error.what());
  return EXIT_FAILURE;
}
