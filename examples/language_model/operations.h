// The operations that a language model needs on bfloat16 weights, as calls on the host.
#pragma once

#include "support/opencl.h"

#include <CL/cl_lanewise.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>

namespace lanewise::example {

using test::check;

inline std::string readFile(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file)
    throw std::runtime_error("can't open " + path.string());
  return {std::istreambuf_iterator<char>(file), {}};
}

/// A buffer that holds a matrix, row after row unless it has been transposed.
struct Matrix {
  std::shared_ptr<_cl_mem> buffer;
  size_t rows;
  size_t columns;
  bool isColumnMajor = false;

  cl_mem memory() const { return buffer.get(); }
  cl_ulong stride() const { return isColumnMajor ? rows : columns; }
  /// The distances between rows and between columns.
  cl_ulong2 step() const { return isColumnMajor ? cl_ulong2{{1, rows}} : cl_ulong2{{columns, 1}}; }
  Matrix transposed() const { return {buffer, columns, rows, !isColumnMajor}; }
};

template <typename T>
Matrix upload(size_t rows, std::vector<T> values) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(test::context(), CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T),
                                 values.data(), &status);
  check(status);
  return {test::Memory(buffer), rows, values.size() / rows};
}

template <typename T>
Matrix zeros(size_t rows, size_t columns) {
  return upload(rows, std::vector<T>(rows * columns));
}

template <typename T>
std::vector<T> download(const Matrix& matrix) {
  std::vector<T> values(matrix.rows * matrix.columns);
  check(clEnqueueReadBuffer(test::queue(), matrix.memory(), CL_TRUE, 0, values.size() * sizeof(T),
                            values.data(), 0, nullptr, nullptr));
  return values;
}

class Operations {
public:
  using Variant = cl_device_cooperative_matrix_variant_lanewise;

  /// `folder` holds operations.cl and multiply.spv.
  explicit Operations(const std::filesystem::path& folder)
      : module_(readFile(folder / "multiply.spv")),
        plain_(test::build(readFile(folder / "operations.cl"),
                           "-cl-std=CL3.0 -DLANES=" + std::to_string(lanes) +
                               " -DROWS=" + std::to_string(rowsAtOnce))),
        variants_(queryVariants()) {}

  /// The best multiply-add of bfloat16 into float whose tiles fit these sizes. Null if none does.
  const Variant* variantFor(size_t m, size_t n, size_t k) const {
    const auto found = std::ranges::find_if(variants_, [&](const Variant& each) {
      return each.a_type == CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_BF16_LANEWISE &&
             each.b_type == each.a_type &&
             each.c_type == CL_DEVICE_COOPERATIVE_MATRIX_COMPONENT_TYPE_FP32_LANEWISE &&
             each.result_type == each.c_type && m % each.m_size == 0 && n % each.n_size == 0 &&
             k % each.k_size == 0;
    });
    return found == variants_.end() ? nullptr : &*found;
  }

  /// c = a * b, from bfloat16 into float.
  void multiply(const Matrix& a, const Matrix& b, const Matrix& c) {
    const Variant* variant = variantFor(c.rows, c.columns, a.columns);
    if (!variant)
      return test::run(plain_, "multiply", {{c.columns, c.rows}}, a.memory(), a.step(), b.memory(),
                       b.step(), c.memory(), a.columns);
    test::run(specialized({variant->m_size, variant->n_size, variant->k_size, a.isColumnMajor,
                           b.isColumnMajor}),
              "multiply",
              {{c.columns / variant->n_size * lanes, c.rows / variant->m_size}, {lanes, 1}},
              a.memory(), a.stride(), b.memory(), b.stride(), c.memory(), c.stride(), a.columns);
  }

  /// y = weights * x, where x and y are floats.
  void multiplyVector(const Matrix& weights, const Matrix& x, const Matrix& y) const {
    const size_t groups = (weights.rows + rowsAtOnce - 1) / rowsAtOnce;
    test::run(plain_, "multiplyVector", {{groups * lanes}, {lanes}}, weights.memory(), x.memory(),
              y.memory(), weights.rows, weights.columns);
  }

  void gatherRows(const Matrix& table, const Matrix& tokens, const Matrix& out) const {
    test::run(plain_, "gatherRows", {{out.columns, out.rows}}, table.memory(), tokens.memory(),
              out.memory());
  }

  void copy(const Matrix& from, const Matrix& to, size_t firstRow) const {
    test::run(plain_, "copy", {{from.rows * from.columns}}, from.memory(), to.memory(),
              firstRow * to.columns);
  }

private:
  /// The sub-group size that the kernels require.
  static constexpr size_t lanes = 16;
  static constexpr size_t rowsAtOnce = 4;

  /// The specialisation constants of multiply.spv, in order.
  using Constants = std::array<cl_uint, 5>;

  /// Empty on a device without cooperative matrices.
  static std::vector<Variant> queryVariants() {
    const auto query = reinterpret_cast<clGetDeviceCooperativeMatrixInfoLANEWISE_fn>(
        clGetExtensionFunctionAddressForPlatform(test::platform(),
                                                 "clGetDeviceCooperativeMatrixInfoLANEWISE"));
    if (!query)
      return {};
    constexpr cl_uint name = CL_DEVICE_COOPERATIVE_MATRIX_SUB_GROUP_VARIANTS_LANEWISE;
    size_t bytes = 0;
    check(query(test::device(), name, sizeof lanes, &lanes, 0, nullptr, &bytes));
    std::vector<Variant> variants(bytes / sizeof(Variant));
    check(query(test::device(), name, sizeof lanes, &lanes, bytes, variants.data(), nullptr));
    return variants;
  }

  const test::Program& specialized(const Constants& constants) {
    test::Program& program = programs_[constants];
    if (!program) {
      test::Program fresh = test::programFromIl(std::as_bytes(std::span(module_)));
      for (cl_uint id = 0; id < constants.size(); ++id)
        check(clSetProgramSpecializationConstant(fresh.get(), id, sizeof(cl_uint), &constants[id]));
      program = test::build(std::move(fresh));
    }
    return program;
  }

  std::string module_;
  test::Program plain_;
  std::vector<Variant> variants_;
  std::map<Constants, test::Program> programs_;
};

} // namespace lanewise::example
