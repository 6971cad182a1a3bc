#include "compiler/frontend/build_options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

struct Flag {
  StringRef name;
  enum Use : uint8_t { Ours, Clangs, OnlyLinking } use = Ours;
  bool BuildOptions::* member = nullptr;
  bool value = true;
};

// A flag of ours with no member only permits something that we don't do.
constexpr Flag flags[] = {
    {"-cl-std=CL1.0", Flag::Clangs},
    {"-cl-std=CL1.1", Flag::Clangs},
    {"-cl-std=CL1.2", Flag::Clangs},
    {"-cl-std=CL2.0", Flag::Clangs},
    {"-cl-std=CL3.0", Flag::Clangs},
    {"-cl-single-precision-constant", Flag::Clangs},
    {"-cl-fp32-correctly-rounded-divide-sqrt", Flag::Clangs},
    {"-cl-mad-enable", Flag::Clangs},
    {"-cl-no-signed-zeros", Flag::Clangs},
    {"-cl-no-signed-zeroes"},
    {"-cl-unsafe-math-optimizations", Flag::Clangs},
    {"-cl-finite-math-only", Flag::Clangs},
    {"-cl-fast-relaxed-math", Flag::Clangs},
    {"-cl-denorms-are-zero"},
    {"-cl-no-subgroup-ifp"},
    {"-cl-strict-aliasing"},
    {"-cl-intel-no-prera-scheduling"},
    {"-cl-opt-disable", Flag::Ours, &BuildOptions::optimize, false},
    {"-cl-kernel-arg-info", Flag::Ours, &BuildOptions::argumentInfo},
    {"-cl-uniform-work-group-size", Flag::Ours, &BuildOptions::uniformWorkGroups},
    {"-w", Flag::Clangs},
    {"-xcl"},
    {"-create-library", Flag::OnlyLinking, &BuildOptions::createLibrary},
    {"-enable-link-options", Flag::OnlyLinking, &BuildOptions::enableLinkOptions},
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

bool startsName(char letter) {
  return isAlpha(letter) || letter == '_' || letter == '$' || !isASCII(letter);
}

bool isWarningOption(StringRef word) {
  return word.consume_front("-W") && !word.empty() &&
         all_of(word, [](char each) { return isAlnum(each) || each == '-' || each == '='; });
}

} // namespace

Expected<BuildOptions> parseBuildOptions(StringRef text, protocol::BuildStep step) {
  auto words = splitWords(text);
  if (!words)
    return words.takeError();
  const bool linking = step == protocol::BuildStep::Link;
  BuildOptions options;
  std::vector<std::string>& clang = options.clangArguments;
  for (auto next = words->begin(); next != words->end();) {
    std::string word = *next++;
    if (word == "-x" && next != words->end())
      word += *next++;
    const std::string prefix = word.substr(0, 2);
    const Flag* flag = find_if(flags, [&](const Flag& each) { return each.name == word; });
    if (flag != std::end(flags) && (linking || flag->use != Flag::OnlyLinking)) {
      if (flag->member)
        options.*flag->member = flag->value;
      if (flag->use == Flag::Clangs)
        clang.push_back(word);
    } else if (word == "-g") {
      clang.emplace_back("-debug-info-kind=limited");
    } else if (word == "-gline-tables-only") {
      // Clang goes by the last, and -g must win.
      clang.emplace(clang.begin(), "-debug-info-kind=line-tables-only");
    } else if (prefix == "-D" || prefix == "-U" || prefix == "-I") {
      const std::string value = word == prefix && next != words->end() ? *next++ : word.substr(2);
      if (value.empty() || (prefix != "-I" && !startsName(value[0])))
        return createStringError("option '" + prefix + "' needs a " +
                                 (prefix == "-I" ? "folder" : "macro name"));
      clang.insert(clang.end(), {prefix, value});
    } else if (isWarningOption(word)) {
      clang.push_back(word);
    } else {
      return createStringError("'" + word + "' is not an option for " +
                               (linking ? "linking" : "compiling"));
    }
  }
  if (options.enableLinkOptions && !options.createLibrary)
    return createStringError("-enable-link-options needs -create-library");
  return options;
}

} // namespace lanewise::compiler
