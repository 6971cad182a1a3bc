// Collects what a user should know about why a kernel is as fast as it is.
#pragma once

#include <llvm/ADT/Twine.h>

#include <map>
#include <string>

namespace llvm {
class Instruction;
}

namespace lanewise::compiler {

class Report {
public:
  /// Adds a line about the kernel as a whole.
  void summary(const llvm::Twine& text);
  /// Adds a remark on the line of the user's source that `instruction` came from.
  void remark(const llvm::Instruction& instruction, const llvm::Twine& text);

  /// The summary, then the remarks in source order, each with its count.
  std::string text() const;

private:
  std::string summary_;
  std::map<std::tuple<std::string, unsigned, std::string>, unsigned> remarks_;
};

} // namespace lanewise::compiler
