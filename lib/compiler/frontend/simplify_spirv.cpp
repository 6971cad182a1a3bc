#include "compiler/frontend/simplify_spirv.h"

#include "compiler/matrix/rewrite_spirv.h"
#include "compiler/spirv/passes.h"

using namespace llvm;

namespace lanewise::compiler {

Expected<std::string> simplifySpirv(const abi::Source& source) {
  using Step = function_ref<Expected<std::string>(const abi::SpirvModule&)>;
  auto fold = [&](const abi::SpirvModule& module) {
    return spirv::foldConstants(module, source.specConstants);
  };
  std::string bytes = source.text;
  for (const Step step :
       std::initializer_list<Step>{spirv::stripHints, spirv::makeNamesUnique, fold,
                                   rewriteMatrixInstructions, spirv::withholdInstructions})
    if (Error error = step(abi::SpirvModule(bytes)).moveInto(bytes))
      return error;
  return bytes;
}

} // namespace lanewise::compiler
