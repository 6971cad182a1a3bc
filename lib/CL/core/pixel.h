// Image formats, as far as the host has to understand them.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <vector>

namespace lanewise::core {

/// The size of a pixel, or 0 if OpenCL has no such format.
size_t pixelBytes(const cl_image_format& format);

/// The formats that images of this type can have.
std::vector<cl_image_format> supportedFormats(cl_mem_object_type type);

/// Converts clEnqueueFillImage's colour to a pixel of a supported format.
std::vector<std::byte> encodePixel(const cl_image_format& format, const void* colour);

} // namespace lanewise::core
