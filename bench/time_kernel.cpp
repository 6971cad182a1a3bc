// Times the kernel `run` of one file, such as those in bench/kernels, on the first OpenCL platform.
//
// Usage: time_kernel FILE ANSWER SECONDS [WARM_UP]. The first run's output is saved in ANSWER or,
// if that exists, compared with it. Launches then go untimed for WARM_UP seconds, 1.5 by default,
// in which a driver may improve its code. Prints the median seconds of a launch and clFinish, and
// the bytes of the kernel's buffers. Lines that start with "//:" describe the launch;
// docs/performance.md lists them.
#include "support/opencl.h"
#include "timing.h"

#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <random>
#include <sstream>

using namespace lanewise::test;

namespace {

using Bytes = std::vector<char>;

template <typename T>
void append(Bytes& bytes, T value) {
  bytes.resize(bytes.size() + sizeof value);
  std::memcpy(&bytes[bytes.size() - sizeof value], &value, sizeof value);
}

struct ElementType {
  size_t size;
  bool isReal;
  void (*append)(Bytes&, double);
  double (*read)(const char*);
};

template <typename T>
ElementType elementType() {
  return {sizeof(T), std::is_floating_point_v<T>,
          [](Bytes& bytes, double value) { append(bytes, static_cast<T>(value)); },
          [](const char* data) {
            T value;
            std::memcpy(&value, data, sizeof value);
            return static_cast<double>(value);
          }};
}

const std::map<std::string, ElementType> elementTypes{
    {"uchar", elementType<uint8_t>()}, {"int", elementType<int32_t>()},
    {"uint", elementType<uint32_t>()}, {"long", elementType<int64_t>()},
    {"float", elementType<float>()},   {"double", elementType<double>()}};

std::vector<size_t> parseSizes(const std::string& text) {
  std::vector<size_t> sizes;
  std::istringstream stream(text);
  for (std::string size; std::getline(stream, size, 'x');)
    sizes.push_back(std::stoul(size));
  return sizes;
}

Bytes readFile(const std::string& path) {
  Bytes bytes(std::filesystem::file_size(path));
  std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

class Benchmark {
public:
  explicit Benchmark(const std::string& source) {
    std::istringstream lines(source);
    for (std::string line; std::getline(lines, line);)
      if (line.starts_with("//:"))
        obey(std::istringstream(line.substr(3)));
    const Program program = build(source, options_);
    if (source.find("kernel void prepare") != std::string::npos)
      launch(bind(program, "prepare"));
    kernel_ = bind(program, "run");
  }

  void run() const { launch(kernel_); }
  size_t bufferBytes() const { return bufferBytes_; }

  Bytes output() const {
    Bytes all;
    for (const Output& output : outputs_) {
      all.resize(all.size() + output.bytes);
      check(clEnqueueReadBuffer(queue(), output.buffer, CL_TRUE, 0, output.bytes,
                                &all[all.size() - output.bytes], 0, nullptr, nullptr));
    }
    return all;
  }

  /// Integers must be equal. A real may be off by the tolerance times its buffer's largest value.
  void compare(const Bytes& actual, const Bytes& expected) const {
    size_t start = 0;
    for (const auto& [buffer, type, bytes] : outputs_) {
      double largest = 0;
      for (size_t at = start; at < start + bytes; at += type.size)
        largest = std::max(largest, std::abs(type.read(&expected.at(at))));
      if (largest == 0)
        throw std::runtime_error("an output is all zeros");
      const double allowed = type.isReal ? tolerance_ * largest * (type.size == 8 ? 1e-7 : 1) : 0;
      for (size_t at = start; at < start + bytes; at += type.size)
        if (!(std::abs(type.read(&actual[at]) - type.read(&expected[at])) <= allowed))
          throw std::runtime_error("element " + std::to_string((at - start) / type.size) + " is " +
                                   std::to_string(type.read(&actual[at])) + ", not " +
                                   std::to_string(type.read(&expected[at])));
      start += bytes;
    }
  }

private:
  struct Argument {
    size_t size;
    /// Empty for local memory.
    Bytes value;
  };
  struct Output {
    cl_mem buffer;
    ElementType type;
    size_t bytes;
  };

  void obey(std::istringstream words) {
    std::string verb;
    std::string first;
    std::string second;
    words >> verb >> first >> second;
    if (verb == "range") {
      std::string group;
      words >> group;
      range_ = {parseSizes(first), parseSizes(group)};
    } else if (verb == "in" || verb == "out") {
      addBuffer(elementTypes.at(first), std::stoul(second), verb == "out");
    } else if (verb == "value") {
      arguments_.push_back({elementTypes.at(first).size});
      elementTypes.at(first).append(arguments_.back().value, std::stod(second));
    } else if (verb == "local") {
      arguments_.push_back({std::stoul(first)});
    } else if (verb == "image") {
      addImage(parseSizes(first));
    } else if (verb == "options") {
      options_ = first;
    } else if (verb == "tolerance") {
      tolerance_ = std::stod(first);
    } else {
      throw std::runtime_error("unknown directive '" + verb + "'");
    }
  }

  /// Reals are in [0, 1), and integers take any value.
  Bytes randomData(const ElementType& type, size_t count) {
    Bytes data;
    data.reserve(count * type.size);
    for (size_t index = 0; index < count; ++index)
      type.append(data, type.isReal ? (random_() >> 8) * 0x1p-24
                                    : random_() >> (type.size == 1 ? 24 : 0));
    return data;
  }

  void addMemory(cl_mem memory, cl_int status, size_t bytes) {
    check(status);
    memory_.emplace_back(memory);
    arguments_.push_back({sizeof memory});
    append(arguments_.back().value, memory);
    bufferBytes_ += bytes;
  }

  void addBuffer(const ElementType& type, size_t count, bool isOutput) {
    Bytes data = isOutput ? Bytes(count * type.size) : randomData(type, count);
    cl_int status = CL_SUCCESS;
    cl_mem buffer =
        clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, data.size(), data.data(), &status);
    addMemory(buffer, status, data.size());
    if (isOutput)
      outputs_.push_back({buffer, type, data.size()});
  }

  void addImage(const std::vector<size_t>& size) {
    Bytes data = randomData(elementTypes.at("uchar"), size.at(0) * size.at(1) * 4);
    const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, size[0], size[1]};
    cl_int status = CL_SUCCESS;
    cl_mem image = clCreateImage(context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format,
                                 &description, data.data(), &status);
    addMemory(image, status, data.size());
  }

  Kernel bind(const Program& program, const std::string& name) const {
    Kernel kernel = kernelOf(program, name);
    cl_uint index = 0;
    for (const auto& [size, value] : arguments_)
      check(clSetKernelArg(kernel.get(), index++, size, value.empty() ? nullptr : value.data()));
    return kernel;
  }

  void launch(const Kernel& kernel) const {
    enqueue(kernel, range_);
    check(clFinish(queue()));
  }

  std::mt19937 random_;
  Range range_;
  std::string options_;
  double tolerance_ = 1e-4;
  std::vector<Argument> arguments_;
  std::vector<Memory> memory_;
  std::vector<Output> outputs_;
  size_t bufferBytes_ = 0;
  Kernel kernel_;
};

} // namespace

int main(int count, char** arguments) try {
  if (count != 4 && count != 5)
    throw std::runtime_error("usage: time_kernel FILE ANSWER SECONDS [WARM_UP]");
  const double warmUp = count == 5 ? std::stod(arguments[4]) : 1.5;
  const Bytes source = readFile(arguments[1]);
  const Benchmark benchmark({source.begin(), source.end()});
  benchmark.run();
  const Bytes output = benchmark.output();
  if (std::filesystem::exists(arguments[2]))
    benchmark.compare(output, readFile(arguments[2]));
  else
    std::ofstream(arguments[2], std::ios::binary).write(output.data(), std::ssize(output));
  for (double spent = 0; spent < warmUp;)
    spent += lanewise::bench::secondsOf([&] { benchmark.run(); });
  std::cout << lanewise::bench::medianSeconds(std::stod(arguments[3]), [&] { benchmark.run(); })
            << ' ' << benchmark.bufferBytes() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
