// Links generated code into the process, with ORC.
#pragma once

#include <string>

namespace llvm::orc {
class JITDylib;
}

namespace lanewise::jit {

/// One ELF object, which is linked when a symbol of it is first needed. Its names are its own: it
/// sees its parent's and runtimeSymbols(), and nothing else. Thread-safe. Destroying it frees its
/// memory.
class CodeLibrary {
public:
  /// `object` may be empty. `parent` must live while this is linked, and while its code runs.
  explicit CodeLibrary(std::string object, CodeLibrary* parent = nullptr)
      : object_(std::move(object)), parent_(parent) {}
  CodeLibrary(const CodeLibrary&) = delete;
  ~CodeLibrary();

  /// The address of a symbol that the object defines. Throws CompileError.
  void* find(const std::string& symbol);

private:
  llvm::orc::JITDylib& open();

  /// Empty once ORC has it.
  std::string object_;
  CodeLibrary* parent_;
  llvm::orc::JITDylib* library_ = nullptr;
};

} // namespace lanewise::jit
