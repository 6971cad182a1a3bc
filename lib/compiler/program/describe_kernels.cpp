// Reads what the API needs to know about each kernel.
#include "abi/launch.h"
#include "abi/spirv_module.h"
#include "compiler/ir/marks.h"
#include "compiler/ir/primitives.h"
#include "compiler/program/passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::compiler {
namespace {

using abi::ArgumentKind;

StringRef argumentText(const Argument& argument, StringRef kind) {
  const MDNode* node = argument.getParent()->getMetadata(kind);
  if (!node || argument.getArgNo() >= node->getNumOperands())
    return {};
  const auto* text = dyn_cast<MDString>(node->getOperand(argument.getArgNo()));
  return text ? text->getString() : StringRef();
}

std::vector<uint64_t> numbers(const Function& kernel, StringRef kind) {
  std::vector<uint64_t> values;
  if (const MDNode* node = kernel.getMetadata(kind))
    for (const MDOperand& operand : node->operands())
      if (const auto* value = mdconst::dyn_extract<ConstantInt>(operand))
        values.push_back(value->getZExtValue());
  return values;
}

/// The parameters of spirv.Image are the operands of OpTypeImage.
bool describeImage(const TargetExtType& type, abi::ArgumentInfo& info) {
  enum Parameter : uint8_t { Dimension, Depth, Arrayed, Multisampled, Sampled, Format, Access };
  if (type.getNumIntParameters() <= Access || type.getIntParameter(Multisampled) != 0)
    return false;
  const bool isArray = type.getIntParameter(Arrayed) != 0;
  switch (spv::Dim(type.getIntParameter(Dimension))) {
  case spv::Dim::Dim1D:
    info.imageType = isArray ? CL_MEM_OBJECT_IMAGE1D_ARRAY : CL_MEM_OBJECT_IMAGE1D;
    break;
  case spv::Dim::Dim2D:
    info.imageType = isArray ? CL_MEM_OBJECT_IMAGE2D_ARRAY : CL_MEM_OBJECT_IMAGE2D;
    break;
  case spv::Dim::Dim3D:
    info.imageType = CL_MEM_OBJECT_IMAGE3D;
    break;
  case spv::Dim::Buffer:
    info.imageType = CL_MEM_OBJECT_IMAGE1D_BUFFER;
    break;
  default:
    return false;
  }
  info.kind = ArgumentKind::Image;
  // The API numbers read-only, write-only and read-write in the same order.
  info.access = CL_KERNEL_ARG_ACCESS_READ_ONLY + std::min(type.getIntParameter(Access), 2U);
  return true;
}

/// Returns false if the application has no way to set such an argument.
bool classify(const Argument& argument, abi::ArgumentInfo& info) {
  if (const auto* opaque = dyn_cast<TargetExtType>(argument.getType())) {
    info.kind = ArgumentKind::Sampler;
    return opaque->getName() == "spirv.Image" ? describeImage(*opaque, info)
                                              : opaque->getName() == "spirv.Sampler";
  }
  if (argument.hasByValAttr() || !argument.getType()->isPointerTy())
    return true;
  switch (argument.getType()->getPointerAddressSpace()) {
  case GlobalSpace:
    info.kind = ArgumentKind::Global;
    return true;
  case ConstantSpace:
    info.kind = ArgumentKind::Constant;
    return true;
  case LocalSpace:
    info.kind = ArgumentKind::Local;
    return true;
  default:
    return false;
  }
}

Error describeArgument(const Argument& argument, abi::KernelInfo& kernel) {
  abi::ArgumentInfo& info = kernel.arguments.emplace_back();
  info.name = argumentText(argument, "kernel_arg_name");
  info.typeName = argumentText(argument, "kernel_arg_type");
  for (const StringRef qualifier : split(argumentText(argument, "kernel_arg_type_qual"), ' '))
    info.typeQualifier |= StringSwitch<cl_kernel_arg_type_qualifier>(qualifier)
                              .Case("const", CL_KERNEL_ARG_TYPE_CONST)
                              .Case("restrict", CL_KERNEL_ARG_TYPE_RESTRICT)
                              .Case("volatile", CL_KERNEL_ARG_TYPE_VOLATILE)
                              .Default(0);
  Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
  if (!classify(argument, info) || !type->isSized())
    return createStringError("argument " + Twine(argument.getArgNo()) + " of kernel '" +
                             kernel.name + "' has a type that the device can't pass");

  Align alignment(sizeof(uint64_t));
  info.size = sizeof(uint64_t);
  if (info.kind == ArgumentKind::Value) {
    const DataLayout& layout = argument.getParent()->getDataLayout();
    info.size = layout.getTypeAllocSize(type);
    alignment = layout.getABITypeAlign(type);
    if (argument.hasByValAttr())
      alignment = std::max(alignment, argument.getParamAlign().valueOrOne());
  }
  info.offset = alignTo(kernel.argumentBytes, std::min(alignment, Align(abi::maxAlignment)));
  kernel.argumentBytes = info.offset + info.size;
  return Error::success();
}

std::string typeHintName(const MDNode& hint) {
  Type* type = mdconst::extract<Constant>(hint.getOperand(0))->getType();
  const bool isUnsigned = mdconst::extract<ConstantInt>(hint.getOperand(1))->isZero();
  const unsigned bits = type->getScalarSizeInBits();
  std::string name;
  if (type->isFPOrFPVectorTy())
    name = bits == 16 ? "half" : bits == 32 ? "float" : "double";
  else
    name.append(isUnsigned ? "u" : "")
        .append(bits == 8    ? "char"
                : bits == 16 ? "short"
                : bits == 32 ? "int"
                             : "long");
  if (const auto* vector = dyn_cast<FixedVectorType>(type))
    name += std::to_string(vector->getNumElements());
  return name;
}

std::string describeAttributes(const Function& kernel) {
  std::vector<std::string> attributes;
  for (const std::string kind :
       {"reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size"}) {
    const std::vector<uint64_t> values = numbers(kernel, kind);
    if (!values.empty())
      attributes.push_back(
          kind + "(" + join(map_range(values, [](uint64_t each) { return utostr(each); }), ",") +
          ")");
  }
  if (const MDNode* hint = kernel.getMetadata("vec_type_hint"))
    attributes.push_back("vec_type_hint(" + typeHintName(*hint) + ")");
  return join(attributes, " ");
}

SetVector<const Function*> findPrintfCallers(const Module& module) {
  SetVector<const Function*> callers;
  for (const Function& function : module)
    if (isPrintf(function))
      callers.insert(&function);
  for (size_t next = 0; next < callers.size(); ++next)
    for (const User* user : callers[next]->users())
      if (const auto* call = dyn_cast<CallBase>(user))
        callers.insert(call->getFunction());
  return callers;
}

} // namespace

bool isSpirKernel(const Function& function) {
  return function.getCallingConv() == CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

Error describeKernels(Module& module, ProgramContext& context) {
  const auto printfCallers = findPrintfCallers(module);
  for (const Function& function : make_filter_range(module, isSpirKernel)) {
    abi::KernelInfo& kernel = context.executable.kernels.emplace_back();
    kernel.name = function.getName();
    for (const Argument& argument : function.args())
      if (Error error = describeArgument(argument, kernel))
        return error;
    if (const auto size = numbers(function, "reqd_work_group_size"); size.size() == 3)
      copy(size, kernel.requiredWorkGroupSize.begin());
    if (const auto size = numbers(function, "intel_reqd_sub_group_size"); !size.empty()) {
      if (!is_contained(abi::subGroupSizes, size[0]))
        return createStringError("kernel '" + kernel.name + "' requires a sub-group size of " +
                                 Twine(size[0]) + ", but the device has 8, 16 and 32");
      kernel.requiredSubGroupSize = size[0];
    }
    if (const auto count = numbers(function, "reqd_num_sub_groups"); !count.empty())
      kernel.requiredSubGroups = count[0];
    kernel.attributes = describeAttributes(function);
    kernel.uniformWorkGroups = function.getFnAttribute(uniformGroupsAttribute).getValueAsBool();
    kernel.hasArgumentInfo = hasMark(function, FunctionMark::ArgumentInfo);
    kernel.usesPrintf = printfCallers.contains(&function);
  }
  return Error::success();
}

} // namespace lanewise::compiler
