// Buffers, shared memory, and the host's side of images.
#include "support/api.h"

#include <array>
#include <cmath>
#include <cstring>
#include <random>
#include <set>

namespace lanewise::test {
namespace {

using Bytes = std::vector<unsigned char>;
using Triple = std::array<size_t, 3>;

/// Bytes whose period is a prime, and so fits no block size.
Bytes numbered(size_t size, unsigned first = 0) {
  Bytes bytes(size);
  for (size_t i = 0; i < std::min<size_t>(size, 251); ++i)
    bytes[i] = first + i;
  for (size_t done = 251; done < size; done *= 2)
    std::memcpy(&bytes[done], bytes.data(), std::min(done, size - done));
  return bytes;
}

/// A box in linear memory.
struct Box {
  Triple origin;
  size_t rowPitch;
  size_t slicePitch;

  std::vector<size_t> offsets(const Triple& region) const {
    std::vector<size_t> all;
    for (size_t z = 0; z < region[2]; ++z)
      for (size_t y = 0; y < region[1]; ++y)
        for (size_t x = 0; x < region[0]; ++x)
          all.push_back(origin[0] + x + (origin[1] + y) * rowPitch + (origin[2] + z) * slicePitch);
    return all;
  }
};

TEST(Buffers, CopiesAndFillsOfEverySizeClassTouchOnlyTheirRange) {
  for (const size_t size : {128, 40 << 10, (1 << 20) + 384, (25 << 20) + 128}) {
    const Bytes source = numbered(size + 256);
    Bytes target(size + 256);
    const Memory buffer = wrap(target.data(), target.size());
    Bytes expected = target;
    check(clEnqueueWriteBuffer(queue(), buffer.get(), CL_FALSE, 3, size, &source[7], 0, nullptr,
                               nullptr));
    check(clFinish(queue()));
    std::memcpy(&expected[3], &source[7], size);
    EXPECT_TRUE(target == expected) << size;

    check(waitFor(
        enqueue(clEnqueueFillBuffer, {}, queue(), buffer.get(), source.data(), 128, 128, size)));
    for (size_t done = 0; done < size; done += 128)
      std::memcpy(&expected[128 + done], source.data(), 128);
    EXPECT_TRUE(target == expected) << size;

    const Memory copy = newBuffer(target.size(), CL_MEM_COPY_HOST_PTR, target.data());
    Bytes back(target.size());
    check(clEnqueueReadBuffer(queue(), copy.get(), CL_TRUE, 0, back.size(), back.data(), 0, nullptr,
                              nullptr));
    EXPECT_TRUE(back == expected) << size;
  }
}

TEST(Buffers, RandomBoxesAreCopiedOrRefusedExactly) {
  std::mt19937 random(2);
  std::set<cl_int> outcomes;
  for (int round = 0; round < 3000; ++round) {
    const Triple region{1 + random() % 6, 1 + random() % 4, 1 + random() % 3};
    const size_t rowPitch = region[0] + random() % 3 * 4;
    auto pick = [&] {
      return Box{{random() % 9, random() % 4, random() % 3},
                 rowPitch,
                 rowPitch * (region[1] + random() % 3)};
    };
    const Box from = pick();
    const Box to = pick();
    Bytes bytes = numbered(200);
    const auto read = from.offsets(region);
    const auto written = to.offsets(region);
    Bytes expected = bytes;
    cl_int outcome = CL_SUCCESS;
    if (std::max(read.back(), written.back()) >= bytes.size())
      outcome = CL_INVALID_VALUE;
    else if (std::find_first_of(read.begin(), read.end(), written.begin(), written.end()) !=
             read.end())
      outcome = CL_MEM_COPY_OVERLAP;
    for (size_t i = 0; i < read.size() && outcome == CL_SUCCESS; ++i)
      expected[written[i]] = bytes[read[i]];

    const Memory buffer = wrap(bytes.data(), bytes.size());
    ASSERT_EQ(clEnqueueCopyBufferRect(queue(), buffer.get(), buffer.get(), from.origin.data(),
                                      to.origin.data(), region.data(), from.rowPitch,
                                      from.slicePitch, to.rowPitch, to.slicePitch, 0, nullptr,
                                      nullptr),
              outcome);
    check(clFinish(queue()));
    ASSERT_EQ(bytes, expected);
    outcomes.insert(outcome);
  }
  EXPECT_EQ(outcomes.size(), 3U);
}

TEST(Buffers, SizesThatOverflowAreRefused) {
  const Memory buffer = newBuffer(256);
  char host[256];
  EXPECT_CL(
      clEnqueueReadBuffer(queue(), buffer.get(), CL_TRUE, SIZE_MAX, 2, host, 0, nullptr, nullptr),
      CL_INVALID_VALUE);
  const size_t zero[] = {0, 0, 0}, far[] = {0, size_t{1} << 60, 0}, region[] = {16, 1, 1};
  EXPECT_CL(clEnqueueReadBufferRect(queue(), buffer.get(), CL_TRUE, far, zero, region, 0, 0, 0, 0,
                                    host, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_CL(refusal(clCreateBuffer, context(), 0, SIZE_MAX, nullptr), CL_INVALID_BUFFER_SIZE);
}

TEST(Buffers, SubBuffersShareMemoryAndInheritFlags) {
  Bytes bytes(512);
  Memory parent =
      newBuffer(512, CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY, bytes.data());
  cl_buffer_region region{64, 128};
  auto refused = [&](cl_mem_flags flags) {
    return refusal(clCreateSubBuffer, parent.get(), flags, CL_BUFFER_CREATE_TYPE_REGION, &region);
  };
  EXPECT_CL(refused(0), CL_MISALIGNED_SUB_BUFFER_OFFSET);
  region.origin = 128;
  EXPECT_CL(refused(CL_MEM_READ_WRITE), CL_INVALID_VALUE);
  EXPECT_CL(refused(CL_MEM_HOST_WRITE_ONLY), CL_INVALID_VALUE);
  const Memory part(
      made(clCreateSubBuffer, parent.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
  parent.reset();

  EXPECT_CL(refusal(clEnqueueMapBuffer, queue(), part.get(), CL_TRUE, CL_MAP_WRITE, 0, 8, 0,
                    nullptr, nullptr),
            CL_INVALID_OPERATION);
  void* mapped = made(clEnqueueMapBuffer, queue(), part.get(), CL_TRUE, CL_MAP_READ, 5, 8, 0,
                      nullptr, nullptr);
  EXPECT_EQ(mapped, &bytes[133]);
  EXPECT_EQ(query<cl_uint>(clGetMemObjectInfo, part.get(), CL_MEM_MAP_COUNT), 1U);
  check(clEnqueueUnmapMemObject(queue(), part.get(), mapped, 0, nullptr, nullptr));
  EXPECT_CL(clEnqueueUnmapMemObject(queue(), part.get(), mapped, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
}

TEST(Buffers, OutliveTheirReleaseUntilTheirCommandsEnd) {
  std::atomic<bool> gone = false;
  int value = 42;
  int result = 0;
  Memory buffer = newBuffer(sizeof value, CL_MEM_COPY_HOST_PTR, &value);
  check(clSetMemObjectDestructorCallback(
      buffer.get(), [](cl_mem, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; },
      &gone));
  const Event gate = newUserEvent();
  const Event read = enqueue(clEnqueueReadBuffer, {gate.get()}, queue(), buffer.get(), CL_FALSE, 0,
                             sizeof result, &result);
  buffer.reset();
  EXPECT_FALSE(gone);
  check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  check(waitFor(read));
  EXPECT_TRUE(gone);
  EXPECT_EQ(result, 42);
}

TEST(Buffers, OfEqualSizeStartInDifferentCacheSets) {
  std::vector<Memory> buffers;
  std::set<uintptr_t> offsets;
  for (int i = 0; i < 8; ++i) {
    const Memory& buffer = buffers.emplace_back(newBuffer(4 << 20));
    const auto address =
        reinterpret_cast<uintptr_t>(made(clEnqueueMapBuffer, queue(), buffer.get(), CL_TRUE,
                                         CL_MAP_READ, 0, 1, 0, nullptr, nullptr));
    EXPECT_EQ(address % 128, 0U);
    offsets.insert(address % 4096);
  }
  EXPECT_EQ(offsets.size(), buffers.size());
}

const char* const follow = "kernel void k(global ulong* link) { *(global int*)*link += 5; }";

TEST(SharedMemory, KernelsFollowAnyPointer) {
  const Kernel kernel = newKernel(follow);
  int onStack = 1;
  auto* link = static_cast<int**>(clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, 8, 4096));
  ASSERT_NE(link, nullptr);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(link) % 4096, 0U);
  *link = &onStack;
  check(clSetKernelArgSVMPointer(kernel.get(), 0, link));
  launchAndWait(kernel, {{1}});
  EXPECT_EQ(onStack, 6);
  EXPECT_CL(clEnqueueSVMMemcpy(queue(), CL_TRUE, &onStack, link, 9, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  clSVMFree(context(), link);
  EXPECT_EQ(clSVMAlloc(context(), CL_MEM_SVM_ATOMICS, 8, 0), nullptr);
}

TEST(SharedMemory, BuffersHaveDeviceAddressesOnRequest) {
  int value = 1;
  int* link = &value;
  const cl_mem_properties addressed[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
  const Memory buffer(made(clCreateBufferWithProperties, context(), addressed, CL_MEM_COPY_HOST_PTR,
                           sizeof link, &link));
  const Kernel kernel = newKernel(follow);
  check(EXTENSION(clSetKernelArgDevicePointerEXT)(
      kernel.get(), 0,
      query<cl_ulong>(clGetMemObjectInfo, buffer.get(), CL_MEM_DEVICE_ADDRESS_EXT)));
  launchAndWait(kernel, {{1}});
  EXPECT_EQ(value, 6);
  EXPECT_CL(EXTENSION(clSetKernelArgDevicePointerEXT)(
                newKernel("kernel void k(local int* p) {}").get(), 0, 0),
            CL_INVALID_ARG_INDEX);
  EXPECT_CL(clGetMemObjectInfo(newBuffer(4).get(), CL_MEM_DEVICE_ADDRESS_EXT, 0, nullptr, nullptr),
            CL_INVALID_OPERATION);
}

TEST(SharedMemory, UsmIsDescribedAndFilledWithAnyPattern) {
  const auto describe = EXTENSION(clGetMemAllocInfoINTEL);
  for (const size_t patternSize : {1, 3, 24, 1000, 70000}) {
    const size_t size = 600000 / patternSize * patternSize;
    auto* memory = static_cast<unsigned char*>(
        made(EXTENSION(clDeviceMemAllocINTEL), context(), device(), nullptr, size, 0));
    EXPECT_EQ(query<void*>(describe, context(), memory + size - 1, CL_MEM_ALLOC_BASE_PTR_INTEL),
              memory);
    EXPECT_EQ(query<cl_uint>(describe, context(), memory + size, CL_MEM_ALLOC_TYPE_INTEL),
              cl_uint{CL_MEM_TYPE_UNKNOWN_INTEL});
    const Bytes pattern = numbered(patternSize, 1);
    check(waitFor(enqueue(EXTENSION(clEnqueueMemFillINTEL), {}, queue(), memory, pattern.data(),
                          patternSize, size)));
    EXPECT_EQ(std::memcmp(memory, pattern.data(), patternSize), 0);
    EXPECT_EQ(std::memcmp(memory, memory + patternSize, size - patternSize), 0);
    EXPECT_CL(EXTENSION(clMemFreeINTEL)(context(), memory + 1), CL_INVALID_VALUE);
    check(EXTENSION(clMemBlockingFreeINTEL)(context(), memory));
  }
}

TEST(SharedMemory, AnEarlyFreeWaitsForEarlierCommands) {
  // Large enough that freeing it unmaps it.
  constexpr size_t size = 40 << 20;
  auto* memory =
      static_cast<int*>(made(EXTENSION(clHostMemAllocINTEL), context(), nullptr, size, 0));
  *memory = 42;
  int copy = 0;
  const Event gate = newUserEvent();
  enqueue(EXTENSION(clEnqueueMemcpyINTEL), {gate.get()}, queue(), CL_FALSE, &copy, memory,
          sizeof copy);
  check(EXTENSION(clMemFreeINTEL)(context(), memory));
  check(clSetUserEventStatus(gate.get(), CL_COMPLETE));
  check(clFinish(queue()));
  EXPECT_EQ(copy, 42);
}

Memory newImage(cl_image_format format, const cl_image_desc& description, cl_mem_flags flags = 0,
                void* host = nullptr) {
  return Memory(made(clCreateImage, context(), flags, &format, &description, host));
}

TEST(Images, EveryTypeKeepsItsPixelsWhateverThePitches) {
  const std::pair<cl_mem_object_type, Triple> shapes[] = {{CL_MEM_OBJECT_IMAGE1D, {5, 1, 1}},
                                                          {CL_MEM_OBJECT_IMAGE1D_ARRAY, {5, 3, 1}},
                                                          {CL_MEM_OBJECT_IMAGE2D, {5, 3, 1}},
                                                          {CL_MEM_OBJECT_IMAGE2D_ARRAY, {5, 3, 2}},
                                                          {CL_MEM_OBJECT_IMAGE3D, {5, 3, 2}}};
  for (const auto& [type, size] : shapes)
    for (const cl_mem_flags flags : {CL_MEM_USE_HOST_PTR, CL_MEM_COPY_HOST_PTR}) {
      const bool layersAreRows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
      Bytes host = numbered(200);
      const Memory image =
          newImage({CL_RG, CL_UNORM_INT8},
                   {type, size[0], size[1], size[2], size[layersAreRows ? 1 : 2], 12, 48}, flags,
                   host.data());
      // All but the first column.
      const Triple origin{1, 0, 0}, region{4, size[1], size[2]};
      Bytes expected;
      for (const size_t offset :
           Box{{2, 0, 0}, layersAreRows ? 48U : 12U, 48}.offsets({8, size[1], size[2]}))
        expected.push_back(host[offset]);
      Bytes read(expected.size());
      check(clEnqueueReadImage(queue(), image.get(), CL_TRUE, origin.data(), region.data(), 0, 0,
                               read.data(), 0, nullptr, nullptr));
      EXPECT_EQ(read, expected) << type;
      Bytes copied(expected.size());
      check(waitFor(enqueue(clEnqueueCopyImageToBuffer, {}, queue(), image.get(),
                            wrap(copied.data(), copied.size()).get(), origin.data(), region.data(),
                            0)));
      EXPECT_EQ(copied, expected) << type;
      EXPECT_CL(clEnqueueReadImage(queue(), image.get(), CL_TRUE, origin.data(), size.data(), 0, 0,
                                   read.data(), 0, nullptr, nullptr),
                CL_INVALID_VALUE);
    }
}

template <typename Channel, typename Colour>
std::array<Channel, 4> filled(cl_image_format format, std::array<Colour, 4> colour) {
  std::array<Channel, 4> pixel{};
  const Memory buffer = wrap(pixel.data(), sizeof pixel);
  const Memory image = newImage(format, {.image_type = CL_MEM_OBJECT_IMAGE2D,
                                         .image_width = 1,
                                         .image_height = 1,
                                         .buffer = buffer.get()});
  const Triple origin{}, region{1, 1, 1};
  check(waitFor(enqueue(clEnqueueFillImage, {}, queue(), image.get(), colour.data(), origin.data(),
                        region.data())));
  return pixel;
}

TEST(Images, FillColoursAreRoundedAndSaturated) {
  EXPECT_EQ((filled<uint8_t, float>({CL_BGRA, CL_UNORM_INT8}, {0.5F, 2, -1, NAN})),
            (std::array<uint8_t, 4>{0, 255, 128, 0}));
  EXPECT_EQ((filled<int16_t, float>({CL_RGBA, CL_SNORM_INT16}, {-2, 1, 0.25F, -0.5F})),
            (std::array<int16_t, 4>{-32767, 32767, 8192, -16384}));
  EXPECT_EQ((filled<int8_t, int>({CL_RG, CL_SIGNED_INT8}, {-300, 300, 7, 7})),
            (std::array<int8_t, 4>{-128, 127, 0, 0}));
  EXPECT_EQ((filled<uint16_t, float>({CL_RGBA, CL_HALF_FLOAT}, {1, -2, 1e9F, 0})),
            (std::array<uint16_t, 4>{0x3c00, 0xc000, 0x7c00, 0}));
}

TEST(Images, BadDescriptionsAreRefused) {
  auto refused = [](cl_image_format format, cl_image_desc description) {
    return refusal(clCreateImage, context(), 0, &format, &description, nullptr);
  };
  const cl_image_format good{CL_RGBA, CL_FLOAT};
  EXPECT_CL(refused({CL_RGB, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE1D, 4}),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  EXPECT_CL(refused({CL_DEPTH, CL_FLOAT}, {CL_MEM_OBJECT_IMAGE1D, 4}),
            CL_IMAGE_FORMAT_NOT_SUPPORTED);
  EXPECT_CL(refused(good, {CL_MEM_OBJECT_IMAGE1D, 1 << 20}), CL_INVALID_IMAGE_SIZE);
  EXPECT_CL(refused(good, {CL_MEM_OBJECT_IMAGE2D, 4, 0}), CL_INVALID_IMAGE_DESCRIPTOR);
  EXPECT_CL(refused(good, {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER,
                           .image_width = 2,
                           .buffer = newBuffer(16).get()}),
            CL_INVALID_IMAGE_DESCRIPTOR);
}

} // namespace
} // namespace lanewise::test
