#include "compiler/ir/report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::compiler {

void Report::summary(const Twine& text) {
  summary_.push_back(text.str());
}

void Report::considered(const Twine& form, double cost, StringRef unit) {
  considered_.push_back(formatv("considered {0}: {1:F1} {2}", form.str(), cost, unit));
}

void Report::remark(const Instruction& instruction, const Twine& text) {
  const DILocation* location = instruction.getDebugLoc();
  const bool known = location && location->getLine() != 0;
  ++remarks_[{known ? location->getFilename().str() : "", known ? location->getLine() : 0,
              text.str()}];
}

std::string Report::summary() const {
  return join(summary_, "; ");
}

std::string Report::transformations() const {
  return join(transformations_, " ");
}

std::string Report::text() const {
  std::string result;
  for (const std::string& line : concat<const std::string>(summary_, considered_))
    result += "  " + line + "\n";
  for (const auto& [key, count] : remarks_) {
    const auto& [file, line, text] = key;
    result += "  ";
    if (line != 0)
      result += file + ":" + std::to_string(line) + ": ";
    result += text + (count > 1 ? " (" + std::to_string(count) + " times)\n" : "\n");
  }
  return result;
}

} // namespace lanewise::compiler
