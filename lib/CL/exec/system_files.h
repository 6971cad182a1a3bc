// Reads the small text files in which Linux describes the machine.
#pragma once

#include <array>
#include <cstdio>
#include <filesystem>
#include <sstream>

namespace lanewise::exec {

/// The start of a file, or nothing if it can't be read.
inline std::istringstream contents(const std::filesystem::path& path) {
  std::array<char, 8192> text;
  size_t size = 0;
  if (FILE* file = std::fopen(path.c_str(), "re")) {
    size = std::fread(text.data(), 1, text.size(), file);
    std::fclose(file);
  }
  std::istringstream stream(std::string(text.data(), size));
  stream.imbue(std::locale::classic());
  return stream;
}

} // namespace lanewise::exec
