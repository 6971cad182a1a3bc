#include "support/matrix_kernel.h"

#include <set>
#include <sstream>

namespace lanewise::test {
namespace {

constexpr const char* preamble = R"(
OpCapability Addresses
OpCapability Kernel
OpCapability Linkage
OpCapability Matrix
OpCapability Int8
OpCapability Int16
OpCapability Int64
OpCapability Float16
OpCapability Float64
OpCapability GenericPointer
OpCapability SubgroupDispatch
OpCapability BFloat16TypeKHR
OpCapability BFloat16CooperativeMatrixKHR
OpCapability CooperativeMatrixKHR
OpExtension "SPV_KHR_bfloat16"
OpExtension "SPV_KHR_cooperative_matrix"
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %k "k" %linearId
)";

constexpr const char* commonDefinitions = R"(
OpDecorate %linearId BuiltIn LocalInvocationIndex
%void = OpTypeVoid
%bool = OpTypeBool
%bf = OpTypeFloat 16 BFloat16KHR
%f16 = OpTypeFloat 16
%f32 = OpTypeFloat 32
%f64 = OpTypeFloat 64
%i8 = OpTypeInt 8 0
%i16 = OpTypeInt 16 0
%i32 = OpTypeInt 32 0
%i64 = OpTypeInt 64 0
%idPointer = OpTypePointer Input %i64
%linearId = OpVariable %idPointer Input
)";

/// Collects lines of definitions, each after those of the names that it mentions.
class Declarations {
public:
  void add(const std::string& line) {
    declareNamesIn(line);
    text += line + "\n";
  }

  void declareNamesIn(const std::string& code) {
    std::istringstream words(code);
    for (std::string word; words >> word;)
      if (word[0] == '%' && seen_.insert(word).second)
        if (const std::string definition = definitionOf(word.substr(1)); !definition.empty())
          add(word.append(" = ").append(definition));
  }

  std::string text;

private:
  static std::string definitionOf(const std::string& name) {
    for (const auto& [prefix, storage] :
         {std::pair<std::string, std::string>{"global_", "CrossWorkgroup"},
          {"local_", "Workgroup"},
          {"private_", "Function"},
          {"generic_", "Generic"}})
      if (name.starts_with(prefix))
        return "OpTypePointer " + storage + " %" + name.substr(prefix.size());
    const size_t shape = name.find('_');
    const size_t times = name.find('x');
    if (shape < times && times != std::string::npos)
      return "OpTypeCooperativeMatrixKHR %" + name.substr(0, shape) + " %c3 %c" +
             name.substr(shape + 1, times - shape - 1) + " %c" +
             std::to_string(std::stoi(name.substr(times + 1))) + " %c" +
             std::to_string(name.back() - 'A');
    if (name.size() < 2 || !std::isdigit(name[1]) || name == "f16" || name == "f32" ||
        name == "f64")
      return "";
    if (times != std::string::npos)
      return "OpTypeVector %" + name.substr(0, times) + " " + name.substr(times + 1);
    if (name[0] == 'c' || name[0] == 'f')
      return (name[0] == 'c' ? "OpConstant %i32 " : "OpConstant %f32 ") + name.substr(1);
    return "";
  }

  std::set<std::string> seen_;
};

} // namespace

Program MatrixKernel::program() const {
  std::string signature = "%signature = OpTypeFunction %void";
  std::string kernel = "%k = OpFunction %void None %signature\n";
  for (size_t index = 0; const std::string name : {"%a", "%b", "%c", "%out"}) {
    const std::string type = " %global_" + pointees[index++];
    signature += type;
    kernel.append(name).append(" = OpFunctionParameter").append(type).append("\n");
  }
  kernel += "%start = OpLabel\n%wideId = OpLoad %i64 %linearId\n%id = OpUConvert %i32 %wideId\n" +
            body + "\nOpReturn\nOpFunctionEnd\n";

  const size_t firstFunction = definitions.rfind('\n', definitions.find("= OpFunction "));
  const bool hasFunctions = definitions.find("= OpFunction ") != std::string::npos;
  const std::string functions =
      (hasFunctions ? definitions.substr(firstFunction) : "") + "\n" + kernel;
  Declarations declarations;
  std::istringstream lines(hasFunctions ? definitions.substr(0, firstFunction) : definitions);
  for (std::string line; std::getline(lines, line);)
    declarations.add(line);
  declarations.add(signature);
  declarations.declareNamesIn(functions);
  return programFromModule(
      assemble(preamble + annotations + commonDefinitions + declarations.text + functions, "1.6"));
}

Program buildForTest(Program program) {
  const char* options = std::getenv("LANEWISE_TEST_OPTIONS");
  return build(std::move(program), options ? options : "");
}

std::string storeInSlot(const std::string& type, const std::string& matrix, int slot) {
  const std::string at = "%slot" + std::to_string(slot);
  return at + " = OpPtrAccessChain %global_" + type + " %out %c" + std::to_string(64 * slot) +
         "\nOpCooperativeMatrixStoreKHR " + at + " " + matrix + " %c0 %c8\n";
}

std::string loop(const std::string& name, const std::string& end, const std::string& body) {
  return replaced("OpStore $Count %c0\nOpBranch $Test\n$Test = OpLabel\n"
                  "$ = OpLoad %i32 $Count\n$More = OpULessThan %bool $ " +
                      end + "\nOpBranchConditional $More $Body $Done\n$Body = OpLabel\n",
                  "$", name) +
         body +
         replaced("\n$Next = OpIAdd %i32 $ %c1\nOpStore $Count $Next\nOpBranch $Test\n"
                  "$Done = OpLabel\n",
                  "$", name);
}

std::string counter(const std::string& name) {
  return name + "Count = OpVariable %private_i32 Function\n";
}

} // namespace lanewise::test
