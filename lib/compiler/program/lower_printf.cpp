// Each printf call goes through a small cold function that packs its arguments, so the kernel
// itself gains no private array and a vectorised one just repeats the call for each active lane.
#include "abi/printf_call.h"
#include "compiler/ir/primitives.h"
#include "compiler/program/passes.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <bit>

using namespace llvm;

namespace lanewise::compiler {
namespace {

using Kind = abi::PrintfArgument::Kind;

Value* toWord(IRBuilder<>& builder, Value* element) {
  Type* word = builder.getInt64Ty();
  if (element->getType()->isPointerTy())
    return builder.CreatePtrToInt(element, word);
  if (element->getType()->isFloatingPointTy())
    return builder.CreateBitCast(builder.CreateFPCast(element, builder.getDoubleTy()), word);
  return builder.CreateZExtOrTrunc(element, word);
}

void appendWords(IRBuilder<>& builder, Value* argument, SmallVectorImpl<Value*>& words) {
  Type* scalar = argument->getType()->getScalarType();
  const auto* vector = dyn_cast<FixedVectorType>(argument->getType());
  const Kind kind = scalar->isPointerTy()   ? Kind::Pointer
                    : scalar->isIntegerTy() ? Kind::Integer
                                            : Kind::Real;
  const uint16_t bits = kind == Kind::Integer ? std::min(scalar->getIntegerBitWidth(), 64U) : 64;
  const abi::PrintfArgument header{kind, bits, vector ? vector->getNumElements() : 1};
  words.push_back(builder.getInt64(std::bit_cast<uint64_t>(header)));
  for (unsigned index = 0; index < header.elements; ++index)
    words.push_back(
        toWord(builder, vector ? builder.CreateExtractElement(argument, index) : argument));
}

/// `type` is i32 (host, format, arguments...).
Function* makePacker(Module& module, FunctionType* type) {
  Function* packer = Function::Create(type, GlobalValue::InternalLinkage, "pack_printf", module);
  for (const auto attribute : {Attribute::Cold, Attribute::NoInline, Attribute::NoUnwind})
    packer->addFnAttr(attribute);
  IRBuilder<> builder(BasicBlock::Create(module.getContext(), "", packer));
  SmallVector<Value*> words;
  for (Argument& argument : drop_begin(packer->args(), 2))
    appendWords(builder, &argument, words);
  Type* word = builder.getInt64Ty();
  builder.SetInsertPointPastAllocas(packer);
  Value* array = builder.CreateAlloca(ArrayType::get(word, words.size()));
  builder.SetInsertPoint(&packer->getEntryBlock());
  for (const auto [index, value] : enumerate(words))
    builder.CreateStore(value, builder.CreateConstGEP1_64(word, array, index));

  Type* pointer = builder.getPtrTy();
  const FunctionCallee runtime = module.getOrInsertFunction(abi::printfSymbol, builder.getInt32Ty(),
                                                            pointer, pointer, pointer, word);
  builder.CreateRet(builder.CreateCall(
      runtime, {builder.CreatePointerBitCastOrAddrSpaceCast(packer->getArg(0), pointer),
                builder.CreatePointerBitCastOrAddrSpaceCast(packer->getArg(1), pointer), array,
                builder.getInt64(words.size())}));
  return packer;
}

FunctionCallee declareHost(Module& module) {
  if (Function* known = module.getFunction("__lw_host"))
    return known;
  FunctionCallee host =
      module.getOrInsertFunction("__lw_host", PointerType::get(module.getContext(), GenericSpace));
  auto* function = cast<Function>(host.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return host;
}

bool isPrintable(const CallBase& call) {
  return call.getType()->isIntegerTy(32) && call.arg_size() > 0 &&
         call.getArgOperand(0)->getType()->isPointerTy() &&
         all_of(call.args(), [](const Use& argument) {
           Type* scalar = argument->getType()->getScalarType();
           return scalar->isIntOrPtrTy() || scalar->isFloatingPointTy();
         });
}

} // namespace

bool isPrintf(const Function& function) {
  const StringRef name = function.getName();
  return function.isDeclaration() && (name == "printf" || name.starts_with("_Z6printf") ||
                                      name.starts_with("_Z18__spirv_ocl_printf"));
}

Error lowerPrintf(Module& module, ProgramContext&) {
  std::vector<CallBase*> calls;
  for (Function& function : make_filter_range(module, isPrintf))
    for (Use& use : function.uses())
      if (auto* call = dyn_cast<CallBase>(use.getUser()); call && call->isCallee(&use))
        calls.push_back(call);

  DenseMap<FunctionType*, Function*> packers;
  for (CallBase* call : calls) {
    if (!isPrintable(*call))
      return createStringError("printf takes a format, then only numbers, vectors and pointers");
    IRBuilder<> builder(call);
    SmallVector<Value*> arguments{builder.CreateCall(declareHost(module))};
    append_range(arguments, call->args());
    const auto types = map_to_vector(arguments, [](Value* each) { return each->getType(); });
    auto* type = FunctionType::get(call->getType(), types, /*isVarArg=*/false);
    Function*& packer = packers[type];
    if (!packer)
      packer = makePacker(module, type);
    call->replaceAllUsesWith(builder.CreateCall(packer, arguments));
    call->eraseFromParent();
  }
  return Error::success();
}

} // namespace lanewise::compiler
