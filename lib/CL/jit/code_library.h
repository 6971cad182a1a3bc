// Links generated code into the process, with ORC.
#pragma once

#include <string>
#include <string_view>

namespace llvm::orc {
class JITDylib;
}

namespace lanewise::jit {

/// The code and data of one program. Its objects see each other and runtimeSymbols(), and nothing
/// else. Thread-safe. Destroying it frees their memory.
class CodeLibrary {
public:
  /// `dataObject`, which may be empty, is linked once another object needs it.
  explicit CodeLibrary(std::string dataObject) : dataObject_(std::move(dataObject)) {}
  CodeLibrary(const CodeLibrary&) = delete;
  ~CodeLibrary();

  /// Links an ELF object and returns the address of its `symbol`. Throws CompileError.
  void* link(std::string_view object, const std::string& symbol);

private:
  std::string dataObject_;
  llvm::orc::JITDylib* library_ = nullptr;
};

} // namespace lanewise::jit
