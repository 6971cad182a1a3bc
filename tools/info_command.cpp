// `lanewise info` and `lanewise cache`.
#include "child_process.h"
#include "commands.h"
#include "compiler/target/target.h"
#include "config.h"
#include "jobs.h"
#include "support/disk_cache.h"
#include "support/settings.h"

#include <llvm/TargetParser/Host.h>

#include <dlfcn.h>

#include <filesystem>
#include <iomanip>
#include <iostream>

namespace lanewise::tools {
namespace {

namespace fs = std::filesystem;

void printRow(std::string_view label, std::string_view value) {
  std::cout << std::left << std::setw(27) << label << value << "\n";
}

void printFeatures(std::string_view label, const std::vector<abi::Feature>& features) {
  for (const abi::Feature& feature : features)
    printRow(std::exchange(label, ""), feature.name);
}

void printCache() {
  const std::string directory = support::DiskCache::defaultDirectory();
  const support::DiskCache cache(directory, support::settings().cacheBytes);
  printRow("Cache", directory);
  if (!cache.problem().empty())
    return printRow("", "not in use: " + cache.problem());
  const support::DiskCache::Usage usage = cache.usage();
  printRow("", std::to_string(usage.entries) + " entries, " + std::to_string(usage.bytes >> 10) +
                   " KiB of at most " + std::to_string(support::settings().cacheBytes >> 20) +
                   " MiB");
}

/// Asks the system's loader for the Lanewise device, as an application would.
llvm::Expected<std::string> describeDevice() {
  // Loading it only now keeps it out of the worker, and lets this command run without it.
  void* loader = dlopen("libOpenCL.so.1", RTLD_NOW);
  if (!loader)
    return llvm::createStringError("there is no OpenCL loader: install ocl-icd-libopencl1");
#define LOADED(name) reinterpret_cast<decltype(&(name))>(dlsym(loader, #name))
  std::array<cl_platform_id, 64> platforms{};
  cl_uint count = 0;
  LOADED(clGetPlatformIDs)(platforms.size(), platforms.data(), &count);
  for (cl_platform_id platform : std::span(platforms).first(std::min<size_t>(count, 64))) {
    char name[256] = "";
    cl_device_id device = nullptr;
    cl_uint units = 0;
    LOADED(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, sizeof name, name, nullptr);
    if (std::string_view(name) != "Lanewise" ||
        LOADED(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr) != CL_SUCCESS)
      continue;
    LOADED(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name, name, nullptr);
    LOADED(clGetDeviceInfo)(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr);
    return std::string(name) + ", " + std::to_string(units) + " compute units";
  }
#undef LOADED

  std::error_code ignored;
  const fs::path prefix = fs::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
  for (const fs::path& folder : {prefix / "vendors", prefix / "etc/OpenCL/vendors"})
    if (fs::exists(folder / "lanewise.icd", ignored))
      return llvm::createStringError(
          "doesn't see the driver: set OCL_ICD_VENDORS=" + folder.string() +
          ", or copy lanewise.icd from there to /etc/OpenCL/vendors");
  return llvm::createStringError("doesn't see the driver: write the path of liblanewise.so into "
                                 "/etc/OpenCL/vendors/lanewise.icd");
}

/// Prints the probe's result, and returns the features that it leaves.
abi::FeatureSet probe(const compiler::Target& target) {
  std::vector<std::string> disabled = abi::disabledFeatures();
  std::string verdict = "confirmed by the probe";
  if (!abi::FeatureSet().has(abi::bfloat16Extension)) {
    verdict = "off: the translator's table lacked it when Lanewise was built";
  } else if (!abi::deviceFeatures().has(abi::bfloat16Extension)) {
    verdict = "off: LANEWISE_DISABLE";
  } else if (llvm::Error error = probeBfloat16(target)) {
    verdict = "off: " + toString(std::move(error));
    disabled.emplace_back(abi::bfloat16Extension);
  }
  printRow(abi::bfloat16Extension, verdict);
  return abi::FeatureSet(disabled);
}

} // namespace

int runInfo(Arguments arguments) {
  if (!arguments.empty())
    return reportUsage("info takes no arguments");
  const std::string& cpu = support::settings().cpu;
  auto target = compiler::Target::create(cpu);
  if (!target)
    return reportFailure("bad LANEWISE_CPU: " + toString(target.takeError()));

  printRow("Lanewise", LANEWISE_VERSION ", with LLVM " LANEWISE_LLVM_VERSION);
  // The loader brings in every other driver, and one with an LLVM of its own clashes with ours.
  auto device = runInChild(support::settings().compilerSeconds, describeDevice);
  const bool isVisible = bool(device);
  printRow("OpenCL loader", isVisible ? "sees the driver" : toString(device.takeError()));
  if (isVisible)
    printRow("Device", *device);
  printRow("Code for", (cpu.empty() ? llvm::sys::getHostCPUName().str() : cpu) + ", " +
                           std::to_string((*target)->vectorBits()) + "-bit vectors");
  const abi::FeatureSet features = probe(**target);
  printCache();
  for (const support::SettingDescription& setting : support::settingsTable()) {
    const char* value = std::getenv(setting.name);
    printRow(setting.name, value && *value ? value
                           : *setting.defaultValue
                               ? std::string(setting.defaultValue) + " (default)"
                               : "not set");
  }
  printFeatures("Extensions", features.extensions());
  printFeatures("SPIR-V extensions", features.ofKind(abi::FeatureKind::SpirvExtension));
  return isVisible ? exitSuccess : exitFailure;
}

int runCache(Arguments arguments) {
  if (arguments.size() > 1 || (arguments.size() == 1 && arguments[0] != "clear"))
    return reportUsage("cache takes 'clear' or nothing");
  if (!arguments.empty()) {
    const support::DiskCache cache(support::DiskCache::defaultDirectory(), UINT64_MAX);
    cache.clear();
    if (!cache.problem().empty() || cache.usage().entries > 0)
      return reportFailure("can't clear " + support::DiskCache::defaultDirectory() + ": " +
                           (cache.problem().empty() ? "some entries remain" : cache.problem()));
  }
  printCache();
  return exitSuccess;
}

} // namespace lanewise::tools
