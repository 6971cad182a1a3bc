// Making and describing images and samplers.
#include "CL/api/boundary.h"
#include "CL/api/info.h"
#include "CL/api/memory_checks.h"
#include "CL/core/pixel.h"

using namespace lanewise;
using namespace lanewise::api;
using core::Context;
using core::Image;
using core::ImageShape;
using core::Memory;
using core::Sampler;

namespace {

bool isImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

Context& contextWithImages(cl_context handle) {
  Context& context = Context::from(handle);
  require(core::imagesSupported(), CL_INVALID_OPERATION, "LANEWISE_DISABLE has turned images off");
  return context;
}

/// The sizes that matter for the image's type. A size of 0 gives `emptyCode`.
std::array<size_t, 3> checkExtent(const cl_image_desc& description, cl_int emptyCode) {
  const size_t width = description.image_width;
  const size_t height = description.image_height;
  const size_t layers = description.image_array_size;
  std::array<size_t, 3> extent{width, 1, 1};
  std::array<size_t, 3> limit{core::maxImageSide, core::maxImageSide, core::maxImageLayers};
  switch (description.image_type) {
  case CL_MEM_OBJECT_IMAGE1D_BUFFER:
    limit[0] = core::maxImageBufferPixels;
    break;
  case CL_MEM_OBJECT_IMAGE1D_ARRAY:
    extent[1] = layers;
    limit[1] = core::maxImageLayers;
    break;
  case CL_MEM_OBJECT_IMAGE2D:
    extent[1] = height;
    break;
  case CL_MEM_OBJECT_IMAGE2D_ARRAY:
    extent = {width, height, layers};
    break;
  case CL_MEM_OBJECT_IMAGE3D:
    extent = {width, height, description.image_depth};
    limit.fill(core::maxImage3dSide);
    break;
  default:
    break;
  }
  for (unsigned i = 0; i < 3; ++i)
    require(
        extent[i] != 0 && extent[i] <= limit[i], extent[i] == 0 ? emptyCode : CL_INVALID_IMAGE_SIZE,
        "this image type has a size of 1 to ", limit[i], " in dimension ", i, ", not ", extent[i]);
  return extent;
}

void checkPitches(ImageShape& shape, const cl_image_desc& description, bool hasMemory,
                  cl_int code) {
  const size_t rowPitch = description.image_row_pitch;
  const size_t slicePitch = shape.hasSlices() ? description.image_slice_pitch : 0;
  require(hasMemory || (rowPitch == 0 && slicePitch == 0), code,
          "pitches describe the host's or a buffer's memory, and there is none");
  const size_t rowBytes = shape.extent[0] * shape.pixelBytes;
  shape.rowPitch = rowPitch != 0 ? rowPitch : rowBytes;
  require(shape.rowPitch >= rowBytes && shape.rowPitch % shape.pixelBytes == 0, code,
          "the row pitch ", rowPitch, " is too small, or not a multiple of the pixel size");
  const size_t sliceBytes = multiplyAdd(shape.rowPitch, shape.rowsPerSlice(), 0, code);
  shape.slicePitch = slicePitch != 0 ? slicePitch : sliceBytes;
  require(shape.slicePitch >= sliceBytes && shape.slicePitch % shape.rowPitch == 0, code,
          "the slice pitch ", slicePitch, " is too small, or not a multiple of the row pitch");
  multiplyAdd(shape.slicePitch, shape.slices(), 0, code);
}

/// A view of an image may differ from it only in the order of equally many channels.
void checkView(ImageShape& shape, const ImageShape& original) {
  require(shape.type == CL_MEM_OBJECT_IMAGE2D && original.type == shape.type &&
              shape.extent == original.extent,
          CL_INVALID_IMAGE_DESCRIPTOR, "an image made from an image must be 2-D and of its size");
  require(shape.format.image_channel_data_type == original.format.image_channel_data_type &&
              shape.pixelBytes == original.pixelBytes,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format does not match the original image's");
  shape.rowPitch = original.rowPitch;
  shape.slicePitch = original.slicePitch;
}

void checkParent(ImageShape& shape, Memory& parent) {
  if (const Image* original = parent.image())
    return checkView(shape, original->shape());
  require(shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER || shape.type == CL_MEM_OBJECT_IMAGE2D,
          CL_INVALID_IMAGE_DESCRIPTOR, "only 1-D buffer images and 2-D images can use a buffer");
  require(shape.type != CL_MEM_OBJECT_IMAGE2D || hasFeature("cl_khr_image2d_from_buffer"),
          CL_INVALID_OPERATION, "LANEWISE_DISABLE has turned cl_khr_image2d_from_buffer off");
  require(shape.slicePitch <= parent.size(), CL_INVALID_IMAGE_DESCRIPTOR, "the image takes ",
          shape.slicePitch, " bytes, and its buffer has ", parent.size());
  require(reinterpret_cast<uintptr_t>(parent.data()) % shape.pixelBytes == 0 ||
              shape.type != CL_MEM_OBJECT_IMAGE2D,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the buffer's host pointer is not aligned to a pixel");
}

/// `shapeCode` is the error for bad sizes and pitches, which differs between the entry points.
Ref<Image> createImage(cl_context handle, const cl_mem_properties* properties, cl_mem_flags flags,
                       const cl_image_format* format, const cl_image_desc* description,
                       void* hostPointer, cl_int shapeCode) {
  Context& context = contextWithImages(handle);
  Memory::Request request{flags != 0 ? flags : CL_MEM_READ_WRITE, hostPointer};
  request.properties =
      readProperties(properties, CL_INVALID_PROPERTY, [](auto, auto) { return false; });
  checkMemoryFlags(flags);
  require(format && core::pixelBytes(*format) != 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the format is null or not valid");
  require(description && isImageType(description->image_type), CL_INVALID_IMAGE_DESCRIPTOR,
          "the description is null or has no valid type");
  require(description->num_mip_levels == 0 && description->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR, "the device has no mipmapped or multi-sampled images");
  checkHostPointer(flags, hostPointer);

  ImageShape shape{description->image_type, *format, core::pixelBytes(*format),
                   checkExtent(*description, shapeCode)};
  Memory* parent = nullptr;
  if (description->buffer || shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    parent = context.arguments.contains(description->buffer) ? Memory::find(description->buffer)
                                                             : nullptr;
    require(parent, CL_INVALID_IMAGE_DESCRIPTOR,
            "the description names no memory object of this context");
    request.flags = inheritFlags(flags, *parent);
  }
  checkPitches(shape, *description, hostPointer || parent, shapeCode);
  if (parent)
    checkParent(shape, *parent);
  const auto formats = core::supportedFormats(shape.type);
  require(std::ranges::any_of(formats,
                              [&](const cl_image_format& known) {
                                return std::memcmp(&known, format, sizeof known) == 0;
                              }),
          CL_IMAGE_FORMAT_NOT_SUPPORTED, "channel order ", Hex{format->image_channel_order},
          " with type ", Hex{format->image_channel_data_type}, " is not supported");
  const size_t bytes = shape.extent[0] * shape.extent[1] * shape.extent[2] * shape.pixelBytes;
  require(bytes <= core::maxAllocationBytes(), CL_INVALID_IMAGE_SIZE, "the image takes ", bytes,
          " bytes, and the limit is ", core::maxAllocationBytes());
  return core::make<Image>(context, request, shape, parent);
}

/// Sets one of a sampler's modes. Returns false if the name or the value is not valid.
bool setMode(Sampler::Modes& modes, cl_sampler_properties name, cl_sampler_properties value) {
  switch (name) {
  case CL_SAMPLER_NORMALIZED_COORDS:
    modes.normalized = value;
    return value == CL_TRUE || value == CL_FALSE;
  case CL_SAMPLER_ADDRESSING_MODE:
    modes.addressing = value;
    return value >= CL_ADDRESS_NONE && value <= CL_ADDRESS_MIRRORED_REPEAT;
  case CL_SAMPLER_FILTER_MODE:
    modes.filter = value;
    return value == CL_FILTER_NEAREST || value == CL_FILTER_LINEAR;
  default:
    return false;
  }
}

} // namespace

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties,
                                   cl_mem_flags flags, const cl_image_format* format,
                                   const cl_image_desc* description, void* hostPointer,
                                   cl_int* status) {
  return guard(context, status, [&] {
    return createImage(context, properties, flags, format, description, hostPointer,
                       CL_INVALID_IMAGE_DESCRIPTOR);
  });
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* hostPointer, cl_int* status) {
  return guard(context, status, [&] {
    return createImage(context, nullptr, flags, format, description, hostPointer,
                       CL_INVALID_IMAGE_DESCRIPTOR);
  });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       size_t width, size_t height, size_t rowPitch, void* hostPointer,
                       cl_int* status) {
  return guard(context, status, [&] {
    const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, rowPitch};
    return createImage(context, nullptr, flags, format, &description, hostPointer,
                       CL_INVALID_IMAGE_SIZE);
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       size_t width, size_t height, size_t depth, size_t rowPitch,
                       size_t slicePitch, void* hostPointer, cl_int* status) {
  return guard(context, status, [&] {
    const cl_image_desc description{
        CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, rowPitch, slicePitch};
    return createImage(context, nullptr, flags, format, &description, hostPointer,
                       CL_INVALID_IMAGE_SIZE);
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint capacity, cl_image_format* formats, cl_uint* count) {
  return guard(context, [&] {
    Context::from(context);
    checkMemoryFlags(flags);
    require(isImageType(type), CL_INVALID_VALUE, Hex{type}, " is not an image type");
    require(!formats || capacity != 0, CL_INVALID_VALUE, "the list has no room");
    std::vector<cl_image_format> all = core::supportedFormats(type);
    const bool kernelsWrite =
        flags & (CL_MEM_WRITE_ONLY | CL_MEM_READ_WRITE | CL_MEM_KERNEL_READ_AND_WRITE);
    if (((flags & CL_MEM_KERNEL_READ_AND_WRITE) && !hasFeature("__opencl_c_read_write_images")) ||
        (kernelsWrite && type == CL_MEM_OBJECT_IMAGE3D && !hasFeature("cl_khr_3d_image_writes")))
      all.clear();
    if (formats)
      std::copy_n(all.begin(), std::min<size_t>(capacity, all.size()), formats);
    if (count)
      *count = all.size();
  });
}

cl_int clGetImageInfo(cl_mem handle, cl_image_info query, size_t size, void* value,
                      size_t* sizeOut) {
  return guard(handle, [&] {
    const Image* image = Memory::from(handle).image();
    require(image, CL_INVALID_MEM_OBJECT, "an image is needed, not a buffer");
    const ImageShape& shape = image->shape();
    const bool isVolume = shape.type == CL_MEM_OBJECT_IMAGE3D;
    const bool hasRows = isVolume || shape.type == CL_MEM_OBJECT_IMAGE2D ||
                         shape.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_IMAGE_FORMAT:
      return info.put<cl_image_format>(shape.format);
    case CL_IMAGE_ELEMENT_SIZE:
      return info.put<size_t>(shape.pixelBytes);
    case CL_IMAGE_ROW_PITCH:
      return info.put<size_t>(shape.rowPitch);
    case CL_IMAGE_SLICE_PITCH:
      return info.put<size_t>(shape.hasSlices() ? shape.slicePitch : 0);
    case CL_IMAGE_WIDTH:
      return info.put<size_t>(shape.extent[0]);
    case CL_IMAGE_HEIGHT:
      return info.put<size_t>(hasRows ? shape.extent[1] : 0);
    case CL_IMAGE_DEPTH:
      return info.put<size_t>(isVolume ? shape.slices() : 0);
    case CL_IMAGE_ARRAY_SIZE:
      return info.put<size_t>(shape.hasSlices() && !isVolume ? shape.slices() : 0);
    case CL_IMAGE_BUFFER:
      return info.put<cl_mem>(image->parent());
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
      return info.put<cl_uint>(0);
    default:
      Info::unknown(query);
    }
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties* properties,
                                         cl_int* status) {
  return guard(handle, status, [&] {
    Context& context = contextWithImages(handle);
    Sampler::Modes modes;
    auto list = readProperties(properties, CL_INVALID_VALUE,
                               [&](auto name, auto value) { return setMode(modes, name, value); });
    return core::make<Sampler>(context, modes, std::move(list));
  });
}

cl_sampler clCreateSampler(cl_context handle, cl_bool normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int* status) {
  return guard(handle, status, [&] {
    Context& context = contextWithImages(handle);
    Sampler::Modes modes;
    require(setMode(modes, CL_SAMPLER_NORMALIZED_COORDS, normalized) &&
                setMode(modes, CL_SAMPLER_ADDRESSING_MODE, addressing) &&
                setMode(modes, CL_SAMPLER_FILTER_MODE, filter),
            CL_INVALID_VALUE, "a mode of the sampler is not valid");
    return core::make<Sampler>(context, modes, std::vector<cl_sampler_properties>());
  });
}

cl_int clRetainSampler(cl_sampler sampler) {
  return guard(sampler, [&] { Sampler::from(sampler).retain(); });
}

cl_int clReleaseSampler(cl_sampler sampler) {
  return guard(sampler, [&] { Sampler::from(sampler).release(); });
}

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info query, size_t size, void* value,
                        size_t* sizeOut) {
  return guard(handle, [&] {
    const Sampler& sampler = Sampler::from(handle);
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_SAMPLER_REFERENCE_COUNT:
      return info.put<cl_uint>(sampler.referenceCount());
    case CL_SAMPLER_CONTEXT:
      return info.put<cl_context>(&sampler.context());
    case CL_SAMPLER_NORMALIZED_COORDS:
      return info.put<cl_bool>(sampler.modes.normalized);
    case CL_SAMPLER_ADDRESSING_MODE:
      return info.put<cl_addressing_mode>(sampler.modes.addressing);
    case CL_SAMPLER_FILTER_MODE:
      return info.put<cl_filter_mode>(sampler.modes.filter);
    case CL_SAMPLER_PROPERTIES:
      return info.putArray<cl_sampler_properties>(sampler.properties);
    default:
      Info::unknown(query);
    }
  });
}
