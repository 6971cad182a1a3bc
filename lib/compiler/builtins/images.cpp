// Maps the image functions of every image type onto the few in lib/kernel/images.cl.
#include "compiler/builtins/emit.h"

using namespace llvm;

namespace lanewise::compiler::builtins {
namespace {

struct ImageShape {
  unsigned dimensions;
  bool isArray;
};

/// Reads a type name such as "ocl_image2d_array_depth_ro".
std::optional<ImageShape> shapeOf(StringRef typeName) {
  unsigned dimensions = 0;
  if (!typeName.consume_front("ocl_image") || typeName.consumeInteger(10, dimensions) ||
      dimensions > 3 || typeName.contains("msaa"))
    return std::nullopt;
  return ImageShape{dimensions, typeName.contains("array")};
}

/// Spreads the coordinates over x, y, z and layer, with 0 for those that the image lacks.
Value* expandCoordinates(Builder& builder, Value* coordinates, const ImageShape& shape) {
  Type* scalar = coordinates->getType()->getScalarType();
  return builder.assemble(FixedVectorType::get(scalar, 4), [&](unsigned index) -> Value* {
    if (index < shape.dimensions)
      return builder.element(coordinates, index);
    if (index == 3 && shape.isArray)
      return builder.element(coordinates, shape.dimensions);
    return Constant::getNullValue(scalar);
  });
}

Value* emitRead(Builder& builder, const Call& call, const ImageShape& shape) {
  Value* sampler = call.arguments.size() == 3
                       ? builder.CreatePtrToInt(call[1], builder.getInt32Ty())
                       : builder.getInt32(0);
  const bool isFloat = call.type->isFPOrFPVectorTy();
  Value* color = builder.callLibrary(isFloat ? "readImageFloat" : "readImageInteger",
                                     {call[0], builder.getInt32(shape.dimensions), sampler,
                                      expandCoordinates(builder, call.arguments.back(), shape)});
  if (!color)
    return nullptr;
  // A depth image has one channel.
  if (!call.type->isVectorTy())
    color = builder.element(color, 0);
  return isFloat ? convertFloat(builder, color, call.type) : color;
}

Value* emitWrite(Builder& builder, const Call& call, const ImageShape& shape) {
  Value* color = builder.widen(call[2]);
  if (!color->getType()->isVectorTy())
    color = builder.CreateVectorSplat(4, color);
  return builder.callLibrary("writeImage", {call[0], builder.getInt32(shape.dimensions),
                                            expandCoordinates(builder, call[1], shape), color});
}

Value* emitDimensions(Builder& builder, const Call& call) {
  return builder.assemble(call.type, [&](unsigned index) -> Value* {
    const char* queries[] = {"get_image_width", "get_image_height", "get_image_depth"};
    return index < 3 ? builder.callLibrary(queries[index], call[0]) : builder.getInt32(0);
  });
}

} // namespace

Value* emitImageFunction(Builder& builder, const Call& call) {
  if (call.is("__translate_sampler_initializer", 1))
    return builder.CreateIntToPtr(call[0], call.type);
  const std::optional<ImageShape> shape = shapeOf(call.parameter(0).typeName);
  const size_t count = call.arguments.size();
  if (!shape || count == 0 || call[0]->getType() != builder.getPtrTy(2))
    return nullptr;
  if (call.name.starts_with("read_image") && (count == 2 || count == 3))
    return emitRead(builder, call, *shape);
  if (call.name.starts_with("write_image") && count == 3)
    return emitWrite(builder, call, *shape);
  if (call.is("get_image_dim", 1))
    return emitDimensions(builder, call);
  return builder.callLibrary(call.name, call.arguments);
}

} // namespace lanewise::compiler::builtins
