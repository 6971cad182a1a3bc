// The files that Clang sees.
#pragma once

#include "protocol/messages.h"

#include <llvm/Support/VirtualFileSystem.h>

namespace lanewise::compiler {

/// `headers`, over the regular files of the real file system. Adds each real path that is asked
/// for, even in vain, to `dependencies`, which must outlive the result.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem>
makeSourceFiles(llvm::ArrayRef<abi::Header> headers,
                std::vector<protocol::Dependency>& dependencies);

} // namespace lanewise::compiler
