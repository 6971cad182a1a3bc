// What the files that turn calls of built-in functions into IR have in common.
#pragma once

#include "compiler/ir/signature.h"
#include "compiler/ir/vectors.h"
#include "compiler/target/target.h"

#include <llvm/IR/IRBuilder.h>

namespace lanewise::compiler::builtins {

class Library;

using Values = llvm::ArrayRef<llvm::Value*>;

class Builder : public llvm::IRBuilder<> {
public:
  Builder(llvm::LLVMContext& context, Library& library, const Target& target)
      : IRBuilder(context), library_(library), target_(target) {}

  const Target& target() const { return target_; }

  /// Calls the library's overload for exactly these arguments. Returns null if there is none.
  llvm::Value* callLibrary(llvm::StringRef name, Values arguments);

  /// Calls a function of abi/primitives.h.
  llvm::Value* query(const llvm::Twine& name, llvm::Type* type, Values arguments = {});
  llvm::Value* collective(const llvm::Twine& name, llvm::Type* type, Values arguments = {});

  /// Applies `emit` to each element of the vectors among `arguments`, passing scalars as they are,
  /// and makes a vector of the results. Returns null if `emit` does.
  llvm::Value* perElement(Values arguments, llvm::function_ref<llvm::Value*(Values)> emit);

  /// Makes a vector of `type`, or a scalar, from the value of each element.
  llvm::Value* assemble(llvm::Type* type, llvm::function_ref<llvm::Value*(unsigned)> emit);

  /// One element of a vector, or a scalar itself.
  llvm::Value* element(llvm::Value* value, unsigned index);

  /// Repeats a scalar for each element of `shape`. A vector stays as it is.
  llvm::Value* broadcast(llvm::Value* value, llvm::Type* shape);

  /// The bits of a value as integers of the same shape.
  llvm::Value* bitsOf(llvm::Value* value);

  /// Extends half to float, and leaves other values alone.
  llvm::Value* widen(llvm::Value* value);

private:
  llvm::CallInst* callPrimitive(const llvm::Twine& name, llvm::Type* type, Values arguments);

  Library& library_;
  const Target& target_;
};

/// A call of a function that the program only declares.
struct Call : Signature {
  llvm::SmallVector<llvm::Value*, 4> arguments;
  /// The type of the result.
  llvm::Type* type = nullptr;
  /// Whether the program was built with fast math.
  bool mayApproximate = false;

  bool is(llvm::StringRef function, size_t argumentCount) const {
    return arguments.size() == argumentCount && name == function;
  }
  llvm::Value* operator[](size_t index) const { return arguments[index]; }
  Parameter parameter(size_t index) const {
    return index < parameters.size() ? parameters[index] : Parameter();
  }
};

// Each of these knows one family of built-in functions. It emits the call and returns its result,
// or any value if the function is void. It returns null for a call that is not of its family.
llvm::Value* emitAtomic(Builder& builder, const Call& call);
llvm::Value* emitConversion(Builder& builder, const Call& call);
llvm::Value* emitGroupFunction(Builder& builder, const Call& call);
llvm::Value* emitImageFunction(Builder& builder, const Call& call);
llvm::Value* emitIntegerFunction(Builder& builder, const Call& call);
llvm::Value* emitMathFunction(Builder& builder, const Call& call);
llvm::Value* emitMemoryFunction(Builder& builder, const Call& call);
llvm::Value* emitRelational(Builder& builder, const Call& call);
llvm::Value* emitWorkItemFunction(Builder& builder, const Call& call);

/// Calls the library's math function `name` on floating-point values of any type and shape.
/// Returns null if there is no such function.
llvm::Value* callMath(Builder& builder, llvm::StringRef name, Values arguments);

enum class Rounding { NearestEven, TowardZero, Up, Down, Odd };

/// Consumes a suffix such as "_rtz", if `text` starts with one.
std::optional<Rounding> consumeRounding(llvm::StringRef& text);

/// Converts between floating-point types, rounding once.
llvm::Value* convertFloat(Builder& builder, llvm::Value* value, llvm::Type* type,
                          Rounding rounding = Rounding::NearestEven);

} // namespace lanewise::compiler::builtins
