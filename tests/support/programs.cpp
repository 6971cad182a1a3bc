#include "support/programs.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <fstream>
#include <sstream>

namespace lanewise::test {

TemporaryFolder::TemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "lanewise tést-XXXXXX";
  if (!mkdtemp(name.data()))
    throw std::runtime_error("can't create " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& contents) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  std::ofstream(path_ / name) << contents;
  return path_ / name;
}

std::string contentsOf(const std::filesystem::path& file) {
  std::ostringstream contents;
  contents << std::ifstream(file).rdbuf();
  return contents.str();
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

Outcome runCommand(const std::vector<std::string>& words) {
  const TemporaryFolder folder;
  const std::string output = folder.write("output", "");
  const std::string errors = folder.write("errors", "");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, errors.c_str(), O_WRONLY, 0);
  std::vector<char*> arguments(words.size() + 1);
  for (size_t index = 0; index < words.size(); ++index)
    arguments[index] = const_cast<char*>(words[index].c_str());
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child)
    throw std::runtime_error("can't run " + words[0]);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contentsOf(output), contentsOf(errors)};
}

std::string assemble(const std::string& assembly, const std::string& version) {
  const TemporaryFolder folder;
  const Outcome outcome = runCommand({LANEWISE_SPIRV_AS, "--target-env", "spv" + version, "-o", "-",
                                      folder.write("module.spvasm", assembly)});
  if (outcome.status != 0)
    throw std::runtime_error("spirv-as: " + outcome.errors);
  return outcome.output;
}

std::string toSpirv(const std::string& source) {
  const TemporaryFolder folder;
  const std::string bitcode = folder.path() / "kernel.bc";
  Outcome outcome =
      runCommand({LANEWISE_LLVM_TOOLS "/clang", "--target=spir64", "-cl-std=CL3.0", "-w", "-O0",
                  "-c", "-emit-llvm", folder.write("kernel.cl", source), "-o", bitcode});
  if (outcome.status == 0)
    outcome = runCommand({LANEWISE_BUILD_DIR "/tests/tools/write-spirv", bitcode});
  if (outcome.status != 0)
    throw std::runtime_error("can't make SPIR-V: " + outcome.errors + source);
  return outcome.output;
}

std::vector<std::string> traced(const std::filesystem::path& file, const std::string& key) {
  const std::string text = contentsOf(file);
  const std::string start = '"' + key + R"(":")";
  std::vector<std::string> values;
  for (size_t at = 0; (at = text.find(start, at)) != std::string::npos;) {
    at += start.size();
    values.push_back(text.substr(at, text.find('"', at) - at));
  }
  return values;
}

Program programFromModule(const std::string& module) {
  return programFromIl(std::as_bytes(std::span(module)));
}

std::string failureLog(const Program& program, const std::string& options, cl_int code) {
  EXPECT_EQ(tryBuild(program, options), code) << options;
  return buildLog(program);
}

int resultOf(const Program& program) {
  std::vector<int> result(1, -1);
  run(program, "k", {{1}}, result);
  return result[0];
}

std::string sourceGiving(const std::string& expression) {
  return "kernel void k(global int* out) { *out = " + expression + "; }\n";
}

std::string binaryOf(const Program& program) {
  size_t size = 0;
  check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr));
  std::string binary(size, '\0');
  char* address = binary.data();
  check(clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof address, &address, nullptr));
  return binary;
}

Program programFromBinary(const std::string& binary, cl_int* status) {
  cl_device_id target = device();
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  return Program(clCreateProgramWithBinary(context(), 1, &target, &size, &bytes, nullptr, status));
}

std::string Elementwise::assembly() const {
  std::ostringstream constants;
  std::ostringstream stores;
  for (int n = 0; n < results; ++n) {
    constants << "%slot" << n << " = OpConstant %i64 " << n << "\n";
    stores << "%to" << n << " = OpPtrAccessChain %outPointer %row %slot" << n << "\n"
           << "OpStore %to" << n << " %r" << n << "\n";
  }
  std::string text = contentsOf(std::string(dataFolder) + "elementwise.spvasm");
  for (const auto& [name, value] : {std::pair{"$decorations", decorations},
                                    {"$definitions", constants.str() + definitions},
                                    {"$body", body + "\n" + stores.str()},
                                    {"$results", std::to_string(results)},
                                    {"$in", in},
                                    {"$out", out}})
    text = replaced(text, name, value);
  return in == out ? replaced(replaced(text, "%outPointer = ", ";"), "%outPointer", "%inPointer")
                   : text;
}

} // namespace lanewise::test
