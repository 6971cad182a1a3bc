#include "support/spirv_expression.h"

#include "support/programs.h"

#include <map>
#include <regex>
#include <set>
#include <sstream>

namespace lanewise::test {
namespace {

const std::map<char, std::string> storageClasses{{'g', "CrossWorkgroup"}, {'p', "Function"},
                                                 {'l', "Workgroup"},      {'c', "UniformConstant"},
                                                 {'i', "Input"},          {'n', "Generic"}};
const std::map<std::string, std::string> simpleTypes{{"bool", "Bool"},
                                                     {"void", "Void"},
                                                     {"event", "Event"},
                                                     {"u8", "Int 8 0"},
                                                     {"u16", "Int 16 0"},
                                                     {"u32", "Int 32 0"},
                                                     {"u64", "Int 64 0"},
                                                     {"f16", "Float 16"},
                                                     {"f32", "Float 32"},
                                                     {"f64", "Float 64"},
                                                     {"bf16", "Float 16 BFloat16KHR"}};

/// Splits at the separators that are in no brackets.
std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (const char letter : text) {
    depth += std::string_view("({<").find(letter) != std::string_view::npos;
    depth -= std::string_view(")}>").find(letter) != std::string_view::npos;
    if (letter == separator && depth == 0)
      parts.emplace_back();
    else
      parts.back() += letter;
  }
  std::erase(parts, "");
  return parts;
}

class Writer {
public:
  std::string evaluate(const std::string& text) {
    if (text[0] == '(')
      return apply(split(text.substr(1, text.size() - 2), ' '));
    if (names.contains(text))
      return names[text];
    if (const size_t mark = text.find_first_of(":!?"); mark != std::string::npos)
      return constant(text.substr(0, mark), text[mark], text.substr(mark + 1));
    static const std::regex typeName(R"(([{<]|\d+\*|v\d+[ufb]|[a-z]\.).*)");
    return simpleTypes.contains(text) || std::regex_match(text, typeName) ? type(text) : text;
  }

  std::string decorations, globals, functions, variables, body, interface;
  std::map<std::string, std::string> names;
  std::map<std::string, std::string> types;

private:
  std::string define(std::string& section, const std::string& instruction) {
    const std::string id = "%" + std::to_string(++ids_);
    section += id + " = Op" + instruction + "\n";
    return id;
  }

  std::string type(const std::string& name) {
    std::string text;
    std::smatch parts;
    if (simpleTypes.contains(name)) {
      text = simpleTypes.at(name);
    } else if (name[0] == '{' || name[0] == '<') {
      text = "Struct";
      for (const std::string& member : split(name.substr(1, name.size() - 2), ','))
        text += " " + evaluate(member);
    } else if (name[1] == '.') {
      const std::string& storage = storageClasses.at(name[0]);
      text = name.ends_with(".raw") ? "UntypedPointerKHR " + storage
                                    : "Pointer " + storage + " " + evaluate(name.substr(2));
    } else if (std::regex_match(name, parts, std::regex(R"(v(\d+)(.*))"))) {
      text = "Vector " + evaluate(parts[2]) + " " + parts[1].str();
    } else {
      text = "Array " + evaluate(name.substr(name.find('*') + 1));
      text += " " + evaluate("u32:" + name.substr(0, name.find('*')));
    }
    const std::string id = names[name] = define(globals, "Type" + text);
    if (name[0] == '<')
      decorations += "OpDecorate " + id + " CPacked\n";
    return id;
  }

  std::string constant(const std::string& type, char mark, const std::string& value) {
    if (mark == '?')
      return evaluate("(Load " + type + " (var " + type + " " + type + ":" + value + ") Volatile)");
    const std::string kind = mark == '!' ? "SpecConstant" : "Constant";
    std::string text = " " + evaluate(type);
    if (value == "null" || value == "undef") {
      text = (value == "null" ? "ConstantNull" : "Undef") + text;
    } else if (type == "bool") {
      text = kind + (value == "1" ? "True" : "False") + text;
    } else if (type[0] == 'v') {
      text = kind + "Composite" + text;
      for (const std::string& part : split(value, ','))
        text += " " + evaluate(type.substr(type.find_first_of("ufb")) + mark + part);
    } else if (type[0] == 'u' && value[0] == '-') {
      const int spare = 64 - std::stoi(type.substr(1));
      text = kind + text + " " +
             std::to_string(uint64_t(std::stoll(value, nullptr, 0)) << spare >> spare);
    } else {
      text = kind + text + " " + value;
    }
    const std::string id = names[type + mark + value] = define(globals, text);
    types[id] = type;
    return id;
  }

  std::string apply(std::vector<std::string> words) {
    const std::string head = words[0];
    if (head == "let")
      return names[words[1]] = evaluate(words[2]);
    if (head == "std")
      words.insert(words.begin() + 2, "%std"), words[0] = "ExtInst";
    if (head == "spec")
      std::swap(words[1], words[2]), words[0] = "SpecConstantOp";
    if (head == "local")
      return evaluate("(global Variable l." + words[1] + " Workgroup)");
    if (head == "var") {
      const std::string id =
          define(variables, "Variable " + evaluate("p." + words[1]) + " Function");
      evaluate("(Store " + id + " " + words[2] + ")");
      return id;
    }
    if (head == "pass")
      words = {"FunctionCall", words[1], identity(evaluate(words[1])), words[2]};
    if (head == "global")
      words.erase(words.begin());
    return instruction(head == "global" || head == "spec" ? globals : body, words);
  }

  std::string identity(const std::string& type) {
    std::string& signature = names["function" + type];
    if (signature.empty())
      signature = define(globals, "TypeFunction " + type + " " + type);
    const std::string id = define(functions, "Function " + type + " None " + signature);
    const std::string parameter = define(functions, "FunctionParameter " + type);
    define(functions, "Label");
    functions += "OpReturnValue " + parameter + "\nOpFunctionEnd\n";
    return id;
  }

  std::string instruction(std::string& section, const std::vector<std::string>& words) {
    static const std::regex withoutResult(
        ".*(Store|Barrier|Clear|Events|PrefetchKHR|TrueKHR|WriteINTEL)|"
        "CopyMemory.*|Lifetime.*|Nop");
    const std::vector<std::string> head = split(words[0], '@');
    std::string text = head[0];
    for (size_t index = 1; index < words.size(); ++index)
      text += " " + evaluate(words[index]);
    if (std::regex_match(head[0], withoutResult)) {
      section += "Op" + text + "\n";
      return "";
    }
    const std::string id = define(section, text);
    types[id] = words.size() > 1 ? words[1] : "";
    for (size_t index = 1; index < head.size(); ++index)
      decorations += "OpDecorate " + id + " " + replaced(head[index], ",", " ") + "\n";
    if (&section == &globals && head[0].find("Variable") != std::string::npos)
      interface += " " + id;
    return id;
  }

  unsigned ids_ = 0;
};

} // namespace

ExpressionKernel::ExpressionKernel(const std::string& expressions, const std::string& head) {
  Writer writer;
  std::string result;
  for (const std::string& expression :
       split("(let lane (UConvert u32 (Load u64 (global Variable@BuiltIn,LocalInvocationIndex "
             "i.u64 Input)))) "
             "(let few (BitwiseAnd u32 lane u32:3)) "
             "(let cell (PtrAccessChain g.u64 %out (IAdd u32 lane u32:64))) " +
                 expressions,
             ' '))
    result = writer.evaluate(expression);
  if (writer.types[result] == "bool")
    result = writer.evaluate("(Select u32 " + result + " u32:1 u32:0)");
  resultType = writer.types[result];
  writer.evaluate("(Store (Bitcast g." + resultType + " (PtrAccessChain g.u64 %out lane)) " +
                  result + ")");
  const std::string signature = writer.evaluate("(global TypeFunction void g.u64)");
  std::ostringstream text;
  for (const char* capability : {"Addresses", "Kernel", "Int8", "Int16", "Int64", "Float16",
                                 "Float64", "Vector16", "GenericPointer", "Int64Atomics"})
    text << "OpCapability " << capability << "\n";
  text << head << "%std = OpExtInstImport \"OpenCL.std\"\nOpMemoryModel Physical64 OpenCL\n"
       << "OpEntryPoint Kernel %k \"k\"" << writer.interface << "\n"
       << writer.decorations << writer.globals << writer.functions << "%k = OpFunction "
       << writer.names["void"] << " None " << signature << "\n%out = OpFunctionParameter "
       << writer.names["g.u64"] << "\n%entry = OpLabel\n"
       << writer.variables << writer.body << "OpReturn\nOpFunctionEnd\n";
  assembly = text.str();
}

} // namespace lanewise::test
