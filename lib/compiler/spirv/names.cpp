// Keeps names from meaning anything, where SPIR-V says that they don't.
//
// The translator finds functions and variables by name, and takes some names for its own. So an
// entry point gets the name that it is listed under and no other, what is linked keeps the name
// that it is linked by, and any other name gets its id. Built-in variables get names of ours, and
// cease to be built-in for the translator.
#include "compiler/spirv/passes.h"
#include "compiler/spirv/rewriter.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::compiler::spirv {
namespace {

using enum spv::Op;

bool decorates(const Instruction& instruction, spv::Decoration kind) {
  return instruction.opcode == OpDecorate && instruction.operand(1) == uint32_t(kind);
}

class Renamer final : public Rewriter {
public:
  explicit Renamer(const abi::SpirvModule& module) : Rewriter(module) {
    Id function = 0;
    for (const Instruction& instruction : module.instructions()) {
      if (instruction.opcode == OpEntryPoint) {
        names_.try_emplace(instruction.operand(1), instruction.text(2));
        entries_[instruction.text(2)] = instruction.operand(1);
      } else if (decorates(instruction, spv::Decoration::BuiltIn)) {
        names_[instruction.operand(0)] =
            (ownPrefix + Twine(instruction.operand(2)) + "." + Twine(instruction.operand(0))).str();
      } else if (decorates(instruction, spv::Decoration::LinkageAttributes)) {
        linked_.insert(instruction.operand(0));
      } else if (instruction.opcode == OpFunction) {
        function = instruction.operand(1);
      } else if (function != 0 && names_.contains(function) &&
                 !is_contained({OpLabel, OpLine, OpNoLine, OpExtInst, OpReturn, OpFunctionEnd},
                               instruction.opcode)) {
        bodies_[function].push_back(instruction);
      }
    }
  }

private:
  /// Whether the entry point `entry` only passes its arguments on to `callee`, which comes before
  /// it. The translator writes kernels so, and reads such a pair back as one function.
  bool onlyCalls(Id entry, Id callee) const {
    const SmallVector<Instruction, 0> body = bodies_.lookup(entry);
    return !body.empty() && body.back().opcode == OpFunctionCall &&
           body.back().operand(2) == callee && body.back().operands.size() == body.size() + 2 &&
           facts_.definitionOf(callee).operands.data() < body.back().operands.data() &&
           all_of(
               seq(body.size() - 1),
               [&](size_t index) {
                 return body[index].opcode == OpFunctionParameter &&
                        body[index].operand(1) == body.back().operand(3 + index);
               });
  }

  void name(Id target, std::string_view text) {
    Words operands{target};
    appendText(operands, text);
    put(preamble_, OpName, operands);
  }

  void rename(Id target, StringRef text) {
    const Instruction definition = facts_.definitionOf(target);
    const bool isGlobal = definition.opcode == OpFunction ||
                          (is_contained({OpVariable, OpUntypedVariableKHR}, definition.opcode) &&
                           definition.operand(2) != uint32_t(spv::StorageClass::Function));
    // The translator writes functions of the second kind for LLVM's intrinsics, and knows them
    // again.
    if (!isGlobal || text.starts_with("spirv.llvm_") ||
        (entries_.contains(text) && onlyCalls(entries_.lookup(text), target) &&
         !linked_.contains(target)))
      return name(target, text);
    const bool isPlain = !text.contains("spirv") && !text.contains('.') && !text.starts_with("__");
    if (!linked_.contains(target))
      name(target, ((isPlain ? text : "unnamed") + "." + Twine(target)).str());
  }

  void rewritePreamble(const Instruction& instruction) override {
    const Id target = instruction.operand(instruction.opcode == OpEntryPoint ? 1 : 0);
    if (instruction.opcode == OpName) {
      if (!names_.contains(target))
        rename(target, instruction.text(1));
    } else if (instruction.opcode == OpEntryPoint) {
      if (names_.at(target) != instruction.text(2))
        return;
      keep(preamble_, instruction);
      name(target, instruction.text(2));
    } else if (decorates(instruction, spv::Decoration::BuiltIn)) {
      name(target, names_.at(target));
    } else if (decorates(instruction, spv::Decoration::LinkageAttributes)) {
      const auto entry = entries_.find(instruction.text(2));
      if (!names_.contains(target) && (entry == entries_.end() || onlyCalls(entry->second, target)))
        keep(preamble_, instruction);
    } else {
      keep(preamble_, instruction);
    }
  }

  /// Of entry points and built-in variables.
  DenseMap<uint64_t, std::string> names_;
  StringMap<Id> entries_;
  DenseSet<uint64_t> linked_;
  /// The parameters of each entry point, and what it does.
  DenseMap<uint64_t, SmallVector<Instruction, 0>> bodies_;
};

} // namespace

Expected<std::string> makeNamesUnique(const abi::SpirvModule& module) {
  return Renamer(module).run();
}

void copyEntryPoints(const abi::SpirvModule& original, Module& module) {
  DenseMap<uint64_t, Function*> kernels;
  for (const Instruction& entry : original.instructions()) {
    if (entry.opcode != OpEntryPoint)
      continue;
    const auto [known, isNew] =
        kernels.try_emplace(entry.operand(1), module.getFunction(entry.text(2)));
    ValueToValueMapTy copies;
    if (!isNew && known->second)
      CloneFunction(known->second, copies)->setName(entry.text(2));
  }
}

} // namespace lanewise::compiler::spirv
