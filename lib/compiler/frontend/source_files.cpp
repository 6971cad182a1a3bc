#include "compiler/frontend/source_files.h"

#include "support/files.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

using Kind = protocol::Dependency::Kind;

/// A file that has been read already, so that Clang compiles the very bytes that were recorded.
class ReadFile final : public vfs::File {
public:
  ReadFile(vfs::Status status, std::string contents)
      : status_(std::move(status)), contents_(std::move(contents)) {}

  ErrorOr<vfs::Status> status() override { return status_; }
  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine& name, int64_t, bool,
                                                   bool) override {
    return MemoryBuffer::getMemBufferCopy(contents_, name);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status status_;
  std::string contents_;
};

class RecordingFileSystem final : public vfs::ProxyFileSystem {
public:
  explicit RecordingFileSystem(std::vector<protocol::Dependency>& dependencies)
      : ProxyFileSystem(vfs::getRealFileSystem()), dependencies_(dependencies) {}

  ErrorOr<vfs::Status> status(const Twine& path) override {
    auto result = ProxyFileSystem::status(path);
    if (!result || result->isDirectory())
      record(path.str(), result ? Kind::Directory : Kind::Absent, {});
    else
      record(path.str(), Kind::Stamp, support::fileStamp(path.str()));
    return result;
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    auto found = ProxyFileSystem::status(path);
    auto contents = found && found->isRegularFile() ? support::readFile(path.str()) : std::nullopt;
    if (!contents) {
      found = status(path);
      if (!found)
        return found.getError();
      return found->isDirectory() ? std::errc::is_a_directory : std::errc::permission_denied;
    }
    record(path.str(), Kind::Contents, *contents);
    const auto sized = vfs::Status::copyWithNewSize(*found, contents->size());
    return std::make_unique<ReadFile>(sized, std::move(*contents));
  }

private:
  void record(std::string path, Kind kind, std::string state) {
    if (seen_.insert(path + char(kind)).second)
      dependencies_.push_back({std::move(path), kind, std::move(state)});
  }

  std::vector<protocol::Dependency>& dependencies_;
  StringSet<> seen_;
};

} // namespace

IntrusiveRefCntPtr<vfs::FileSystem>
makeSourceFiles(ArrayRef<abi::Header> headers, std::vector<protocol::Dependency>& dependencies) {
  auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(
      makeIntrusiveRefCnt<RecordingFileSystem>(dependencies));
  auto inMemory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->pushOverlay(inMemory);
  for (const abi::Header& header : headers)
    if (!header.name.empty())
      inMemory->addFile(header.name, 0, MemoryBuffer::getMemBufferCopy(header.text));
  return files;
}

} // namespace lanewise::compiler
