#include "support/settings.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>

namespace lanewise::support {
namespace {

template <auto member, uint64_t least, uint64_t most, uint64_t unit = 1>
bool parseNumber(Settings& settings, const std::string& text) {
  uint64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, value);
  if (parsed.ec != std::errc() || parsed.ptr != end || value < least || value > most)
    return false;
  settings.*member = std::remove_reference_t<decltype(settings.*member)>(value * unit);
  return true;
}

template <auto member>
bool parseText(Settings& settings, const std::string& text) {
  settings.*member = text;
  return true;
}

std::vector<std::string> splitList(const std::string& text) {
  std::vector<std::string> words;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find_first_of(", ", start), text.size());
    if (end > start)
      words.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return words;
}

bool parseCheck(Settings& settings, const std::string& text) {
  std::vector<std::string> words = splitList(text);
  CodeOptions code = settings.code;
  code.checkBounds = std::erase(words, "bounds") != 0;
  code.checkCompiler = std::erase(words, "compiler") != 0;
  if (words.empty())
    settings.code = code;
  return words.empty();
}

bool parseForm(Settings& settings, const std::string& text) {
  std::vector<std::string> words = splitList(text);
  auto take = [&](const std::string& word) { return std::erase(words, word) != 0; };
  ForcedForm form{.general = take("general"),
                  .transposes = take("transposes"),
                  .refills = take("refills"),
                  .cascades = take("cascades"),
                  .serial = take("serial"),
                  .quick = take("quick")};
  for (uint32_t number = 1; number <= 64; ++number) {
    if (take("width=" + std::to_string(number)))
      form.width = number;
    if (number <= 8 && take("rows=" + std::to_string(number)))
      form.rows = number;
    if (number <= 3 && take(std::string("along=") + "xyz"[number - 1]))
      form.along = number;
  }
  if (words.empty())
    settings.code.form = form;
  return words.empty();
}

bool parseDisabled(Settings& settings, const std::string& text) {
  settings.disabled = splitList(text);
  return true;
}

constexpr uint64_t mebibyte = 1 << 20;

constexpr SettingDescription table[] = {
    {"LANEWISE_LOG", "0", "0 or 1", parseNumber<&Settings::log, 0, 1>},
    {"LANEWISE_THREADS", "0", "a number up to 4096", parseNumber<&Settings::threads, 0, 4096>},
    {"LANEWISE_PIN", "0", "0 or 1", parseNumber<&Settings::pin, 0, 1>},
    {"LANEWISE_TRACE", "", "a file name", parseText<&Settings::trace>},
    {"LANEWISE_CHECK", "", "bounds, compiler or both", parseCheck},
    {"LANEWISE_FORM", "",
     "some of width=N, rows=N, along=x, general, transposes, refills, cascades, serial and quick",
     parseForm},
    {"LANEWISE_MEASURE", "1", "0 or 1", parseNumber<&Settings::measure, 0, 1>},
    {"LANEWISE_PERF_MAP", "0", "0 or 1", parseNumber<&Settings::perfMap, 0, 1>},
    {"LANEWISE_CPU", "", "an LLVM CPU name", parseText<&Settings::cpu>},
    {"LANEWISE_DISABLE", "", "names of optional extensions or features, separated by commas",
     parseDisabled},
    {"LANEWISE_CACHE_MB", "1024", "a number of mebibytes",
     parseNumber<&Settings::cacheBytes, 0, 1 << 30, mebibyte>},
    {"LANEWISE_COMPILER_MB", "4096", "a number of mebibytes, at least 64",
     parseNumber<&Settings::compilerMemoryBytes, 64, 1 << 30, mebibyte>},
    {"LANEWISE_COMPILER_SECONDS", "600", "a number of seconds from 1 to 1000000",
     parseNumber<&Settings::compilerSeconds, 1, 1000000>},
};

std::string complaintOf(const SettingDescription& setting, const char* value) {
  return std::string("ignoring ") + setting.name + "=" + value + ": expected " + setting.expected;
}

} // namespace

std::span<const SettingDescription> settingsTable() {
  return table;
}

Settings parseSettings(const std::function<const char*(const char*)>& lookUp) {
  Settings result;
  for (const SettingDescription& setting : table) {
    setting.parse(result, setting.defaultValue);
    const char* value = lookUp(setting.name);
    if (value && *value && !setting.parse(result, value))
      result.complaints.push_back(complaintOf(setting, value));
  }
  return result;
}

void complainOf(std::string_view name) {
  for (const SettingDescription& setting : table)
    if (const char* value = setting.name == name ? secure_getenv(setting.name) : nullptr)
      std::fprintf(stderr, "lanewise: %s\n", complaintOf(setting, value).c_str());
}

const Settings& settings() {
  static const Settings* const current = [] {
    auto* result = new Settings(parseSettings(secure_getenv));
    for (const std::string& complaint : result->complaints)
      std::fprintf(stderr, "lanewise: %s\n", complaint.c_str());
    return result;
  }();
  return *current;
}

} // namespace lanewise::support
