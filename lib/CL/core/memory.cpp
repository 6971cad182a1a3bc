#include "CL/core/memory.h"

#include "CL/core/queue.h"

namespace lanewise::core {
namespace {

/// The layout that an image gets: the given one if it borrows its memory, and else a dense one.
ImageShape layOut(ImageShape shape, const Memory::Request& request, const Memory* parent) {
  if (!parent && !(request.flags & CL_MEM_USE_HOST_PTR)) {
    shape.rowPitch = shape.extent[0] * shape.pixelBytes;
    shape.slicePitch = shape.rowPitch * shape.rowsPerSlice();
  }
  return shape;
}

size_t bytesOf(const ImageShape& shape) {
  return shape.slicePitch * shape.slices();
}

} // namespace

Memory::Memory(Context& context, cl_mem_object_type type, Request request, size_t size,
               Memory* parent)
    : context_(context), parent_(parent), type_(type), request_(std::move(request)), size_(size) {
  if (parent) {
    data_ = parent->data_;
  } else if (flags() & CL_MEM_USE_HOST_PTR) {
    data_ = static_cast<std::byte*>(request_.hostPointer);
  } else {
    try {
      storage_ = context.allocate(size);
    } catch (const std::bad_alloc&) {
      fail(CL_MEM_OBJECT_ALLOCATION_FAILURE, "there is no memory for ", size, " more bytes");
    }
    data_ = storage_.data();
  }
}

Memory::Memory(Context& context, Request request, size_t size)
    : Memory(context, CL_MEM_OBJECT_BUFFER, std::move(request), size, nullptr) {
  if (flags() & CL_MEM_COPY_HOST_PTR)
    exec::copyNow(data_, request_.hostPointer, {size});
}

Memory::Memory(Memory& parent, cl_mem_flags flags, size_t offset, size_t size)
    : Memory(parent.context(), CL_MEM_OBJECT_BUFFER,
             {.flags = flags, .hasDeviceAddress = parent.hasDeviceAddress()}, size, &parent) {
  data_ += offset;
}

Memory::~Memory() {
  lifetime_.reset();
  destructorCallbacks.run(this);
  if (hasDeviceAddress() && storage_.size() != 0)
    Queue::freeWhenDrained(context(), std::move(storage_));
}

void Memory::addMapping(const void* pointer) {
  const std::lock_guard lock(mutex_);
  mappings_.insert(pointer);
}

bool Memory::removeMapping(const void* pointer) {
  const std::lock_guard lock(mutex_);
  return !mappings_.extract(pointer).empty();
}

cl_uint Memory::mappingCount() const {
  const std::lock_guard lock(mutex_);
  return mappings_.size();
}

Image::Image(Context& context, const Request& request, const ImageShape& shape, Memory* parent)
    : Memory(context, shape.type, request, bytesOf(layOut(shape, request, parent)), parent),
      shape_(layOut(shape, request, parent)) {
  const bool isVolume = shape.type == CL_MEM_OBJECT_IMAGE3D;
  descriptor_ = {.data = reinterpret_cast<unsigned char*>(data()),
                 .rowPitch = shape_.rowPitch,
                 .slicePitch = shape_.slicePitch,
                 .width = int32_t(shape.extent[0]),
                 .height = int32_t(shape.rowsPerSlice()),
                 .depth = int32_t(isVolume ? shape.slices() : 1),
                 .layers = int32_t(isVolume ? 1 : shape.slices()),
                 .channelOrder = shape.format.image_channel_order,
                 .channelType = shape.format.image_channel_data_type,
                 .pixelBytes = uint32_t(shape.pixelBytes)};
  if (!parent && (request.flags & CL_MEM_COPY_HOST_PTR))
    exec::copyNow(at({0, 0, 0}), shape.box(request.hostPointer, shape.rowPitch, shape.slicePitch),
                  {shape.extent[0] * shape.pixelBytes, shape.extent[1], shape.extent[2]});
}

exec::Strided Image::at(const std::array<size_t, 3>& origin) const {
  exec::Strided box = shape_.box(data(), shape_.rowPitch, shape_.slicePitch);
  box.data += origin[0] * shape_.pixelBytes + origin[1] * box.rowPitch + origin[2] * box.slicePitch;
  return box;
}

} // namespace lanewise::core
