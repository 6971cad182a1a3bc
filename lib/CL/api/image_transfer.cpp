// The commands that read, write, copy, fill and map images.
#include "CL/api/enqueue.h"
#include "CL/api/memory_checks.h"
#include "CL/core/pixel.h"

using namespace lanewise;
using namespace lanewise::api;
using core::Image;

namespace {

/// A box of pixels that lies within its image.
struct Region {
  Region(Image& image, const size_t* origin, const size_t* size)
      : image(image), place{nullptr, &image} {
    require(origin && size, CL_INVALID_VALUE, "the origin or the region is null");
    const core::ImageShape& shape = image.shape();
    for (unsigned i = 0; i < 3; ++i)
      require(size[i] != 0 && size[i] <= shape.extent[i] && origin[i] <= shape.extent[i] - size[i],
              CL_INVALID_VALUE, "in dimension ", i, ", ", size[i], " pixels from ", origin[i],
              " are none, or do not fit in the image's ", shape.extent[i]);
    place.box = image.at({origin[0], origin[1], origin[2]});
    extent = {size[0] * shape.pixelBytes, size[1], size[2]};
  }

  /// The same box in host memory.
  Place inHost(const void* data, size_t rowPitch, size_t slicePitch) const {
    const core::ImageShape& shape = image.shape();
    require(data, CL_INVALID_VALUE, "the host pointer is null");
    require(shape.hasSlices() || slicePitch == 0, CL_INVALID_VALUE,
            "the image has no slices, so the slice pitch must be 0");
    rowPitch = rowPitch != 0 ? rowPitch : extent.rowBytes;
    require(rowPitch >= extent.rowBytes, CL_INVALID_VALUE, "the row pitch ", rowPitch,
            " is less than a row's ", extent.rowBytes, " bytes");
    const size_t sliceBytes =
        multiplyAdd(rowPitch, shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : extent.rows, 0);
    slicePitch = slicePitch != 0 ? slicePitch : sliceBytes;
    require(slicePitch >= sliceBytes, CL_INVALID_VALUE, "the slice pitch ", slicePitch,
            " is less than a slice's ", sliceBytes, " bytes");
    return {shape.box(data, rowPitch, slicePitch)};
  }

  /// The same pixels, packed into a buffer.
  Place inBuffer(core::Memory& buffer, size_t offset) const {
    require(image.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || image.parent() != &buffer,
            CL_INVALID_MEM_OBJECT, "the image was made from this buffer");
    checkRange(buffer, offset, extent.bytes());
    return {{buffer.data() + offset, extent.rowBytes, extent.rowBytes * extent.rows}, &buffer};
  }

  Image& image;
  Place place;
  exec::Extent extent{};
};

} // namespace

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                          const size_t* origin, const size_t* size, size_t rowPitch,
                          size_t slicePitch, void* host, cl_uint waitCount,
                          const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    requireHostReads(enqueue.image(image));
    const Region source(enqueue.image(image), origin, size);
    enqueue.copy(CL_COMMAND_READ_IMAGE, blocking, source.inHost(host, rowPitch, slicePitch),
                 source.place, source.extent);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                           const size_t* origin, const size_t* size, size_t rowPitch,
                           size_t slicePitch, const void* host, cl_uint waitCount,
                           const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    requireHostWrites(enqueue.image(image));
    const Region target(enqueue.image(image), origin, size);
    enqueue.copy(CL_COMMAND_WRITE_IMAGE, blocking, target.place,
                 target.inHost(host, rowPitch, slicePitch), target.extent);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to,
                          const size_t* sourceOrigin, const size_t* targetOrigin,
                          const size_t* size, cl_uint waitCount, const cl_event* waitList,
                          cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const cl_image_format& input = enqueue.image(from).shape().format;
    const cl_image_format& output = enqueue.image(to).shape().format;
    require(input.image_channel_order == output.image_channel_order &&
                input.image_channel_data_type == output.image_channel_data_type,
            CL_IMAGE_FORMAT_MISMATCH, "the images have different formats");
    const Region source(enqueue.image(from), sourceOrigin, size);
    const Region target(enqueue.image(to), targetOrigin, size);
    requireNoOverlap(target.place.box, source.place.box, source.extent);
    enqueue.copy(CL_COMMAND_COPY_IMAGE, false, target.place, source.place, source.extent);
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                  const size_t* origin, const size_t* size, size_t offset,
                                  cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const Region source(enqueue.image(image), origin, size);
    enqueue.copy(CL_COMMAND_COPY_IMAGE_TO_BUFFER, false,
                 source.inBuffer(enqueue.buffer(buffer), offset), source.place, source.extent);
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                  size_t offset, const size_t* origin, const size_t* size,
                                  cl_uint waitCount, const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const Region target(enqueue.image(image), origin, size);
    enqueue.copy(CL_COMMAND_COPY_BUFFER_TO_IMAGE, false, target.place,
                 target.inBuffer(enqueue.buffer(buffer), offset), target.extent);
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void* colour,
                          const size_t* origin, const size_t* size, cl_uint waitCount,
                          const cl_event* waitList, cl_event* event) {
  return guard(queue, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const Region target(enqueue.image(image), origin, size);
    require(colour, CL_INVALID_VALUE, "the colour is null");
    enqueue.fill(CL_COMMAND_FILL_IMAGE, target.place, target.extent,
                 core::encodePixel(target.image.shape().format, colour));
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* size, size_t* rowPitch,
                        size_t* slicePitch, cl_uint waitCount, const cl_event* waitList,
                        cl_event* event, cl_int* status) {
  return guard(queue, status, [&] {
    const Enqueue enqueue(queue, waitCount, waitList, event);
    const Region region(enqueue.image(image), origin, size);
    const core::ImageShape& shape = region.image.shape();
    checkMapFlags(flags, &region.image);
    require(rowPitch && (slicePitch || !shape.hasSlices()), CL_INVALID_VALUE,
            "a pointer for a pitch is null");
    *rowPitch = shape.rowPitch;
    if (slicePitch)
      *slicePitch = shape.hasSlices() ? shape.slicePitch : 0;
    return enqueue.map(CL_COMMAND_MAP_IMAGE, blocking, region.image, region.place.box.data);
  });
}
