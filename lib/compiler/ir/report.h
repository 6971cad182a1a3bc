// Collects what a user should know about why a kernel is as fast as it is.
#pragma once

#include <llvm/ADT/Twine.h>

#include <map>
#include <set>
#include <string>
#include <vector>

namespace llvm {
class Instruction;
}

namespace lanewise::compiler {

class Report {
public:
  /// Adds a line about the kernel as a whole.
  void summary(const llvm::Twine& text);
  /// Adds a form that was weighed against others, with its estimated cost.
  void considered(const llvm::Twine& form, double cost, llvm::StringRef unit);
  /// Adds a remark on the line of the user's source that `instruction` came from.
  void remark(const llvm::Instruction& instruction, const llvm::Twine& text);

  /// Notes that a pass, or one of its ways, has had a part in the code.
  void transformed(llvm::StringRef name) { transformations_.insert(name.str()); }

  /// The summary alone, on one line.
  std::string summary() const;
  /// The names, separated by spaces.
  std::string transformations() const;
  /// The summary, the forms considered, and then the remarks in source order, each with its count.
  std::string text() const;

private:
  std::vector<std::string> summary_;
  std::vector<std::string> considered_;
  std::set<std::string> transformations_;
  std::map<std::tuple<std::string, unsigned, std::string>, unsigned> remarks_;
};

} // namespace lanewise::compiler
