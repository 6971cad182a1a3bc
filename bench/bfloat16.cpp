// Times work on bfloat16 for compare_bfloat16.py, after checking each answer.
//   bfloat16 axpy                       seconds with bfloat16, half and float
//   bfloat16 matrix-vector FOLDER       bytes of weights a second
//   bfloat16 multiply FOLDER OPENBLAS   operations a second, with B by rows and by columns: first
//                                       with cooperative matrices, then with that library's sgemm
// FOLDER holds the kernels of the language_model example.
#include "../examples/language_model/operations.h"
#include "../examples/language_model/reference.h"
#include "timing.h"

#include <dlfcn.h>

#include <functional>
#include <iostream>

using namespace lanewise;
using namespace lanewise::example;

namespace {

constexpr double secondsEach = 0.3;

void requireRight(bool isRight, const std::string& name) {
  if (!isRight)
    throw std::runtime_error(name + " gave a wrong answer");
}

/// Small integers, for which every type is exact.
constexpr const char* axpySource = R"(
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void prepare(global T* x, global T* y) {
  size_t i = get_global_id(0);
  x[i] = (T)(float)(i % 31);
  y[i] = (T)(float)(i % 101);
}
kernel void axpy(float a, global const T* x, global T* y) {
  size_t i = get_global_id(0);
  y[i] = (T)a * x[i] + y[i];
}
kernel void widen(global const T* y, global float* out) {
  out[get_global_id(0)] = (float)y[get_global_id(0)];
})";

/// Checks the axpy of one type, and returns a function that runs it again.
template <typename Bits>
std::function<void(float)> prepareAxpy(const std::string& type) {
  constexpr size_t count = 1 << 26;
  const auto program =
      std::make_shared<test::Program>(test::build(axpySource, "-cl-std=CL3.0 -DT=" + type));
  const Matrix x = zeros<Bits>(1, count);
  const Matrix y = zeros<Bits>(1, count);
  auto axpy = [=](float a) { test::run(*program, "axpy", {{count}}, a, x.memory(), y.memory()); };
  test::run(*program, "prepare", {{count}}, x.memory(), y.memory());
  axpy(3);
  std::vector<float> result(count);
  test::run(*program, "widen", {{count}}, y.memory(), result);
  bool isRight = true;
  for (size_t i = 0; i < count; ++i)
    isRight &= result[i] == float(3 * (i % 31) + i % 101);
  requireRight(isRight, type + " axpy");
  return axpy;
}

/// The types take turns, so that a change in the machine's load affects them alike.
void compareAxpy() {
  constexpr size_t turns = 31;
  const std::array kernels{prepareAxpy<uint16_t>("__bf16"), prepareAxpy<uint16_t>("half"),
                           prepareAxpy<float>("float")};
  std::array<std::vector<double>, 3> times;
  for (size_t turn = 0; turn < turns; ++turn)
    for (size_t type = 0; type < kernels.size(); ++type)
      times[type].push_back(bench::secondsOf([&] { kernels[type](turn % 2 == 0 ? -3 : 3); }));
  for (std::vector<double>& each : times) {
    std::ranges::sort(each);
    std::cout << each[turns / 2] << ' ';
  }
}

double rateOfMatrixVector(const char* folder) {
  constexpr size_t rows = 32768;
  constexpr size_t columns = 4096;
  // The rows repeat, with a period that is no power of two, to keep the reference small.
  constexpr size_t period = 61;
  std::minstd_rand generator;
  const Reference pattern = Reference::random(period, columns, 1, generator);
  const Reference x = Reference::random(columns, 1, 1, generator);
  const Reference sums = pattern * x;
  const std::vector<Bfloat16> lines = pattern.bfloats();
  std::vector<Bfloat16> values(rows * columns);
  Reference expected{rows, 1};
  for (size_t row = 0; row < rows; ++row) {
    std::copy_n(&lines[row % period * columns], columns, &values[row * columns]);
    expected.values[row] = sums.values[row % period];
  }

  const Operations operations(folder);
  const Matrix weights = upload(rows, std::move(values));
  const Matrix input = upload(columns, x.floats());
  const Matrix y = zeros<float>(rows, 1);
  const double seconds =
      bench::medianSeconds(secondsEach, [&] { operations.multiplyVector(weights, input, y); });
  requireRight(expected.errorOf(download<float>(y)) < 1e-4, "matrix-vector");
  return rows * columns * sizeof(Bfloat16) / seconds;
}

void compareMultiply(const char* folder, const char* library) {
  constexpr int side = 1024;
  constexpr double operationCount = 2.0 * side * side * side;
  std::minstd_rand generator;
  const Reference a = Reference::random(side, side, 1, generator);
  const Reference b = Reference::random(side, side, 1, generator);
  const Reference expected = a * b;
  // What is in memory when B is by rows, and when it is by columns.
  const std::array stored{b, b.transposed()};

  Operations operations(folder);
  if (!operations.variantFor(side, side, side))
    throw std::runtime_error("the device has no cooperative matrices of bfloat16");
  const Matrix left = upload(side, a.bfloats());
  for (const bool byColumns : {false, true}) {
    Matrix right = upload(side, stored[byColumns].bfloats());
    right.isColumnMajor = byColumns;
    const Matrix c = zeros<float>(side, side);
    std::cout << operationCount /
                     bench::medianSeconds(secondsEach, [&] { operations.multiply(left, right, c); })
              << ' ';
    requireRight(expected.errorOf(download<float>(c)) < 1e-4, "the cooperative multiply");
  }

  // Its threads spin between calls, so it is loaded only now.
  void* handle = dlopen(library, RTLD_NOW);
  using Sgemm = void(int order, int aTransposed, int bTransposed, int m, int n, int k, float alpha,
                     const float* a, int aStride, const float* b, int bStride, float beta, float* c,
                     int cStride);
  auto* sgemm = reinterpret_cast<Sgemm*>(handle ? dlsym(handle, "cblas_sgemm") : nullptr);
  if (!sgemm)
    throw std::runtime_error(dlerror());
  enum : uint8_t { RowMajor = 101, AsStored = 111, Transposed = 112 };
  const std::vector<float> leftFloats = a.floats();
  for (const bool byColumns : {false, true}) {
    const std::vector<float> right = stored[byColumns].floats();
    std::vector<float> c(right.size());
    std::cout << operationCount / bench::medianSeconds(
                                      secondsEach,
                                      [&] {
                                        sgemm(RowMajor, AsStored, byColumns ? Transposed : AsStored,
                                              side, side, side, 1, leftFloats.data(), side,
                                              right.data(), side, 0, c.data(), side);
                                      })
              << ' ';
    requireRight(expected.errorOf(c) < 1e-4, "sgemm");
  }
}

} // namespace

int main(int argumentCount, char** arguments) try {
  const std::string mode = argumentCount > 1 ? arguments[1] : "";
  if (mode == "axpy" && argumentCount == 2)
    compareAxpy();
  else if (mode == "matrix-vector" && argumentCount == 3)
    std::cout << rateOfMatrixVector(arguments[2]);
  else if (mode == "multiply" && argumentCount == 4)
    compareMultiply(arguments[2], arguments[3]);
  else
    throw std::runtime_error(
        "usage: bfloat16 axpy | matrix-vector FOLDER | multiply FOLDER OPENBLAS");
  std::cout << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
