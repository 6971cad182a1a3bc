#include "compiler/frontend/build_options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

enum Use : uint8_t { Compiling = 1, Linking = 2, ForClang = 4 };

struct Flag {
  StringRef name;
  unsigned uses;
  bool BuildOptions::* member = nullptr;
  bool value = true;
};

// A flag with no member and no meaning to Clang only permits something that we don't do.
constexpr Flag flags[] = {
    {"-cl-std=CL1.0", Compiling | ForClang},
    {"-cl-std=CL1.1", Compiling | ForClang},
    {"-cl-std=CL1.2", Compiling | ForClang},
    {"-cl-std=CL2.0", Compiling | ForClang},
    {"-cl-std=CL3.0", Compiling | ForClang},
    {"-cl-single-precision-constant", Compiling | ForClang},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Compiling | ForClang},
    {"-cl-mad-enable", Compiling | Linking | ForClang},
    {"-cl-no-signed-zeros", Compiling | Linking | ForClang},
    {"-cl-no-signed-zeroes", Linking},
    {"-cl-unsafe-math-optimizations", Compiling | Linking | ForClang},
    {"-cl-finite-math-only", Compiling | Linking | ForClang},
    {"-cl-fast-relaxed-math", Compiling | Linking | ForClang},
    {"-cl-denorms-are-zero", Compiling | Linking},
    {"-cl-no-subgroup-ifp", Compiling | Linking},
    {"-cl-strict-aliasing", Compiling},
    {"-cl-opt-disable", Compiling | Linking, &BuildOptions::optimize, false},
    {"-cl-kernel-arg-info", Compiling | Linking, &BuildOptions::argumentInfo},
    {"-cl-uniform-work-group-size", Compiling, &BuildOptions::uniformWorkGroups},
    {"-w", Compiling | ForClang},
    {"-create-library", Linking, &BuildOptions::createLibrary},
    {"-enable-link-options", Linking, &BuildOptions::enableLinkOptions},
};

Expected<std::vector<std::string>> splitWords(StringRef text) {
  text.consume_front("\xef\xbb\xbf");
  std::vector<std::string> words;
  while (!(text = text.ltrim()).empty()) {
    std::string& word = words.emplace_back();
    bool quoted = false;
    for (; !text.empty() && (quoted || !isSpace(text[0])); text = text.drop_front()) {
      if (text[0] == '"') {
        quoted = !quoted;
        continue;
      }
      if (text[0] == '\\' && text.size() > 1 && StringRef("\" \\").contains(text[1]))
        text = text.drop_front();
      word += text[0];
    }
    if (quoted)
      return createStringError("option '" + word + "' lacks a closing quote");
  }
  return words;
}

bool isWarningOption(StringRef word) {
  return word.consume_front("-W") && !word.empty() &&
         all_of(word, [](char each) { return isAlnum(each) || each == '-' || each == '='; });
}

} // namespace

Expected<BuildOptions> parseBuildOptions(StringRef text, abi::BuildStep step) {
  auto words = splitWords(text);
  if (!words)
    return words.takeError();
  const Use use = step == abi::BuildStep::Link ? Linking : Compiling;
  BuildOptions options;
  std::vector<std::string>& clang = options.clangArguments;
  for (auto next = words->begin(); next != words->end();) {
    const std::string& word = *next++;
    const std::string prefix = word.substr(0, 2);
    const Flag* flag = find_if(flags, [&](const Flag& each) { return each.name == word; });
    if (flag != std::end(flags) && (flag->uses & use)) {
      if (flag->member)
        options.*flag->member = flag->value;
      if (flag->uses & ForClang)
        clang.push_back(word);
    } else if (word == "-g") {
      clang.emplace_back("-debug-info-kind=limited");
    } else if (word == "-gline-tables-only") {
      // Clang goes by the last, and -g must win.
      clang.emplace(clang.begin(), "-debug-info-kind=line-tables-only");
    } else if (use == Compiling && (prefix == "-D" || prefix == "-U" || prefix == "-I")) {
      const std::string value = word == prefix && next != words->end() ? *next++ : word.substr(2);
      if (value.empty() ||
          (prefix != "-I" && !isAlpha(value[0]) && value[0] != '_' && isASCII(value[0])))
        return createStringError("option '" + prefix + "' needs a " +
                                 (prefix == "-I" ? "folder" : "macro name"));
      clang.insert(clang.end(), {prefix, value});
    } else if (use == Compiling && isWarningOption(word)) {
      clang.push_back(word);
    } else {
      return createStringError("'" + word + "' is not an option for " +
                               (use == Linking ? "linking" : "compiling"));
    }
  }
  if (options.enableLinkOptions && !options.createLibrary)
    return createStringError("-enable-link-options needs -create-library");
  return options;
}

} // namespace lanewise::compiler
