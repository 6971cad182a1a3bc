// Buffers and images. Both are host memory, which kernels and maps use in place.
#pragma once

#include "CL/core/context.h"
#include "CL/exec/transfer.h"
#include "abi/image.h"

#include <memory>
#include <set>

namespace lanewise::core {

class Image;

class Memory : public Object<Memory, _cl_mem> {
public:
  /// What the application asked for.
  struct Request {
    cl_mem_flags flags = 0;
    /// Null unless the object uses or copies it.
    void* hostPointer = nullptr;
    std::vector<cl_mem_properties> properties;
    bool hasDeviceAddress = false;
  };

  /// Makes a buffer.
  Memory(Context& context, Request request, size_t size);
  /// Makes a sub-buffer.
  Memory(Memory& parent, cl_mem_flags flags, size_t offset, size_t size);
  virtual ~Memory();

  Context& context() const { return *context_; }
  cl_mem_object_type type() const { return type_; }
  /// Null for a buffer.
  Image* image();
  cl_mem_flags flags() const { return request_.flags; }
  const std::vector<cl_mem_properties>& properties() const { return request_.properties; }
  bool hasDeviceAddress() const { return request_.hasDeviceAddress; }
  std::byte* data() const { return data_; }
  size_t size() const { return size_; }
  /// The object whose memory this one uses, if any, and where in it.
  Memory* parent() const { return parent_.get(); }
  size_t offset() const { return parent_ ? data_ - parent_->data_ : 0; }

  /// Expires when the object goes. Kernels know their arguments this way, as they may not hold
  /// them.
  std::weak_ptr<void> lifetime() const { return lifetime_; }

  void addMapping(const void* pointer);
  /// Returns false if there is no such mapping.
  bool removeMapping(const void* pointer);
  cl_uint mappingCount() const;

  DestructorCallbacks<cl_mem> destructorCallbacks;

protected:
  /// Uses the parent's memory, the host's, or else its own, which is left uninitialised.
  Memory(Context& context, cl_mem_object_type type, Request request, size_t size, Memory* parent);

private:
  Ref<Context> context_;
  HandleSet::Entry listed_{context_->arguments, handle()};
  Ref<Memory> parent_;
  cl_mem_object_type type_;
  Request request_;
  exec::Allocation storage_;
  std::byte* data_;
  size_t size_;
  std::shared_ptr<void> lifetime_ = std::make_shared<char>();
  mutable exec::Mutex mutex_;
  std::multiset<const void*> mappings_;
};

/// An image's size and layout as the API addresses it: x, then y or the layer of a 1-D array, then
/// z or the layer of a 2-D array.
struct ImageShape {
  cl_mem_object_type type;
  cl_image_format format;
  size_t pixelBytes;
  std::array<size_t, 3> extent;
  /// As the API defines them: a 1-D array's layers are its slices.
  size_t rowPitch = 0;
  size_t slicePitch = 0;

  /// Memory that starts at `data` and has the given pitches, as a box in this image's coordinates.
  exec::Strided box(const void* data, size_t rows, size_t slices) const {
    return {data, type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? slices : rows, slices};
  }
  bool hasSlices() const {
    return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE1D_ARRAY ||
           type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  }
  size_t rowsPerSlice() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : extent[1]; }
  size_t slices() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? extent[1] : extent[2]; }
};

class Image final : public Memory {
public:
  /// The shape's pitches are those of the host's or the parent's memory.
  Image(Context& context, const Request& request, const ImageShape& shape, Memory* parent);

  const ImageShape& shape() const { return shape_; }
  const abi::ImageDescriptor& descriptor() const { return descriptor_; }
  /// The box that starts at a pixel.
  exec::Strided at(const std::array<size_t, 3>& origin) const;

private:
  ImageShape shape_;
  abi::ImageDescriptor descriptor_;
};

inline Image* Memory::image() {
  return type_ == CL_MEM_OBJECT_BUFFER ? nullptr : static_cast<Image*>(this);
}

class Sampler final : public Object<Sampler, _cl_sampler> {
public:
  struct Modes {
    cl_bool normalized = CL_TRUE;
    cl_addressing_mode addressing = CL_ADDRESS_CLAMP;
    cl_filter_mode filter = CL_FILTER_NEAREST;
  };

  Sampler(Context& context, Modes modes, std::vector<cl_sampler_properties> properties)
      : modes(modes), properties(std::move(properties)), context_(context) {}

  Context& context() const { return *context_; }

  const Modes modes;
  /// As the application gave them.
  const std::vector<cl_sampler_properties> properties;

private:
  Ref<Context> context_;
  HandleSet::Entry listed_{context_->arguments, handle()};
};

} // namespace lanewise::core
