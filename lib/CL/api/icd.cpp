// How the ICD loader and applications find the entry points, and those of features that the device
// does not have.
#include "CL/api/platform.h"
#include "CL/core/kernel.h"
#include "CL/core/queue.h"

#include <CL/cl_icd.h>
#include <CL/cl_lanewise.h>

#include <unordered_map>

using namespace lanewise;
using namespace lanewise::api;

// clang-format off
#define CORE_FUNCTIONS(X) \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext) \
  X(clCreateContextFromType) X(clRetainContext) X(clReleaseContext) X(clGetContextInfo) \
  X(clCreateCommandQueue) X(clRetainCommandQueue) X(clReleaseCommandQueue) \
  X(clGetCommandQueueInfo) X(clSetCommandQueueProperty) X(clCreateBuffer) X(clCreateImage2D) \
  X(clCreateImage3D) X(clRetainMemObject) X(clReleaseMemObject) X(clGetSupportedImageFormats) \
  X(clGetMemObjectInfo) X(clGetImageInfo) X(clCreateSampler) X(clRetainSampler) \
  X(clReleaseSampler) X(clGetSamplerInfo) X(clCreateProgramWithSource) \
  X(clCreateProgramWithBinary) X(clRetainProgram) X(clReleaseProgram) X(clBuildProgram) \
  X(clUnloadCompiler) X(clGetProgramInfo) X(clGetProgramBuildInfo) X(clCreateKernel) \
  X(clCreateKernelsInProgram) X(clRetainKernel) X(clReleaseKernel) X(clSetKernelArg) \
  X(clGetKernelInfo) X(clGetKernelWorkGroupInfo) X(clWaitForEvents) X(clGetEventInfo) \
  X(clRetainEvent) X(clReleaseEvent) X(clGetEventProfilingInfo) X(clFlush) X(clFinish) \
  X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) X(clEnqueueCopyBuffer) X(clEnqueueReadImage) \
  X(clEnqueueWriteImage) X(clEnqueueCopyImage) X(clEnqueueCopyImageToBuffer) \
  X(clEnqueueCopyBufferToImage) X(clEnqueueMapBuffer) X(clEnqueueMapImage) \
  X(clEnqueueUnmapMemObject) X(clEnqueueNDRangeKernel) X(clEnqueueTask) X(clEnqueueNativeKernel) \
  X(clEnqueueMarker) X(clEnqueueWaitForEvents) X(clEnqueueBarrier) \
  X(clGetExtensionFunctionAddress) X(clSetEventCallback) X(clCreateSubBuffer) \
  X(clSetMemObjectDestructorCallback) X(clCreateUserEvent) X(clSetUserEventStatus) \
  X(clEnqueueReadBufferRect) X(clEnqueueWriteBufferRect) X(clEnqueueCopyBufferRect) \
  X(clCreateSubDevices) X(clRetainDevice) X(clReleaseDevice) X(clCreateImage) \
  X(clCreateProgramWithBuiltInKernels) X(clCompileProgram) X(clLinkProgram) \
  X(clUnloadPlatformCompiler) X(clGetKernelArgInfo) X(clEnqueueFillBuffer) X(clEnqueueFillImage) \
  X(clEnqueueMigrateMemObjects) X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList) \
  X(clGetExtensionFunctionAddressForPlatform) X(clCreateCommandQueueWithProperties) \
  X(clCreatePipe) X(clGetPipeInfo) X(clSVMAlloc) X(clSVMFree) X(clEnqueueSVMFree) \
  X(clEnqueueSVMMemcpy) X(clEnqueueSVMMemFill) X(clEnqueueSVMMap) X(clEnqueueSVMUnmap) \
  X(clCreateSamplerWithProperties) X(clSetKernelArgSVMPointer) X(clSetKernelExecInfo) \
  X(clCloneKernel) X(clCreateProgramWithIL) X(clEnqueueSVMMigrateMem) X(clGetDeviceAndHostTimer) \
  X(clGetHostTimer) X(clGetKernelSubGroupInfo) X(clSetDefaultDeviceCommandQueue) \
  X(clSetProgramReleaseCallback) X(clSetProgramSpecializationConstant) \
  X(clCreateBufferWithProperties) X(clCreateImageWithProperties) X(clSetContextDestructorCallback)

#define FOREIGN_FUNCTIONS(X) \
  X(clCreateFromGLBuffer) X(clCreateFromGLTexture2D) X(clCreateFromGLTexture3D) \
  X(clCreateFromGLRenderbuffer) X(clGetGLObjectInfo) X(clGetGLTextureInfo) \
  X(clEnqueueAcquireGLObjects) X(clEnqueueReleaseGLObjects) X(clGetGLContextInfoKHR) \
  X(clCreateSubDevicesEXT) X(clRetainDeviceEXT) X(clReleaseDeviceEXT) \
  X(clCreateEventFromGLsyncKHR) X(clCreateFromGLTexture) X(clCreateFromEGLImageKHR) \
  X(clEnqueueAcquireEGLObjectsKHR) X(clEnqueueReleaseEGLObjectsKHR) X(clCreateEventFromEGLSyncKHR)

// These slots have no types outside Windows, where no loader calls them.
#define WINDOWS_FUNCTIONS(X) \
  X(clGetDeviceIDsFromD3D10KHR) X(clCreateFromD3D10BufferKHR) X(clCreateFromD3D10Texture2DKHR) \
  X(clCreateFromD3D10Texture3DKHR) X(clEnqueueAcquireD3D10ObjectsKHR) \
  X(clEnqueueReleaseD3D10ObjectsKHR) X(clGetDeviceIDsFromD3D11KHR) X(clCreateFromD3D11BufferKHR) \
  X(clCreateFromD3D11Texture2DKHR) X(clCreateFromD3D11Texture3DKHR) \
  X(clCreateFromDX9MediaSurfaceKHR) X(clEnqueueAcquireD3D11ObjectsKHR) \
  X(clEnqueueReleaseD3D11ObjectsKHR) X(clGetDeviceIDsFromDX9MediaAdapterKHR) \
  X(clEnqueueAcquireDX9MediaSurfacesKHR) X(clEnqueueReleaseDX9MediaSurfacesKHR)
// clang-format on

namespace {

/// Stands in for a function of an extension that the device does not list.
template <typename Function>
struct Absent;

template <typename Result, typename... Parameters>
struct Absent<Result(Parameters...)> {
  static Result CL_API_CALL call(Parameters... arguments) {
    const std::tuple all(arguments...);
    const cl_int code = guard(std::get<0>(all), [] {
      fail(CL_INVALID_OPERATION, "the function belongs to an extension that the device lacks");
    });
    if constexpr (std::is_pointer_v<Result>) {
      if (cl_int* status = std::get<sizeof...(Parameters) - 1>(all))
        *status = code;
      return nullptr;
    } else {
      return code;
    }
  }
};

cl_icd_dispatch makeDispatchTable() {
  cl_icd_dispatch table{};
#define X(name) table.name = name;
  CORE_FUNCTIONS(X)
#undef X
#define X(name) table.name = Absent<name##_t>::call;
  FOREIGN_FUNCTIONS(X)
#undef X
#define X(name) table.name = reinterpret_cast<void*>(Absent<cl_int(void*)>::call);
  WINDOWS_FUNCTIONS(X)
#undef X
  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
  // No loader calls through these two slots, so ICD 2.0 uses them to announce itself.
  table.clGetPlatformIDs = reinterpret_cast<clGetPlatformIDs_t*>(CL_ICD2_TAG_KHR);
  table.clUnloadCompiler = reinterpret_cast<clUnloadCompiler_t*>(CL_ICD2_TAG_KHR);
  return table;
}

const cl_icd_dispatch table = makeDispatchTable();

using FunctionMap = std::unordered_map<std::string_view, void*>;

FunctionMap makeExtensionFunctions() {
  FunctionMap functions;
  bool present = true;
  auto add = [&](const char* name, auto* function) {
    if (present)
      functions.emplace(name, reinterpret_cast<void*>(function));
  };
#define ADD(name) add(#name, name)
  ADD(clIcdGetPlatformIDsKHR);
  ADD(clIcdGetFunctionAddressForPlatformKHR);
  ADD(clIcdSetPlatformDispatchDataKHR);
  // ocl-icd asks for this one by name.
  ADD(clGetPlatformInfo);
  present = hasFeature("cl_khr_il_program");
  add("clCreateProgramWithILKHR", clCreateProgramWithIL);
  present = hasFeature("cl_khr_create_command_queue");
  add("clCreateCommandQueueWithPropertiesKHR", clCreateCommandQueueWithProperties);
  present = hasFeature("cl_intel_subgroups");
  add("clGetKernelSubGroupInfoKHR", clGetKernelSubGroupInfo);
  present = hasFeature("cl_khr_suggested_local_work_size");
  ADD(clGetKernelSuggestedLocalWorkSizeKHR);
  present = hasFeature("cl_ext_buffer_device_address");
  ADD(clSetKernelArgDevicePointerEXT);
  present = hasFeature("cl_intel_unified_shared_memory");
  ADD(clHostMemAllocINTEL);
  ADD(clDeviceMemAllocINTEL);
  ADD(clSharedMemAllocINTEL);
  ADD(clMemFreeINTEL);
  ADD(clMemBlockingFreeINTEL);
  ADD(clGetMemAllocInfoINTEL);
  ADD(clSetKernelArgMemPointerINTEL);
  ADD(clEnqueueMemFillINTEL);
  ADD(clEnqueueMemsetINTEL);
  ADD(clEnqueueMemcpyINTEL);
  ADD(clEnqueueMigrateMemINTEL);
  ADD(clEnqueueMemAdviseINTEL);
  present = hasFeature("cl_lanewise_cooperative_matrix");
  ADD(clGetDeviceCooperativeMatrixInfoLANEWISE);
#undef ADD
  return functions;
}

void* coreFunction(std::string_view wanted) {
#define X(name) {#name, reinterpret_cast<void*>(name)},
  static const std::pair<std::string_view, void*> functions[] = {CORE_FUNCTIONS(X)};
#undef X
  for (const auto& [name, function] : functions)
    if (name == wanted)
      return function;
  return nullptr;
}

} // namespace

const _cl_icd_dispatch* const core::dispatchTable = &table;

[[gnu::visibility("default")]] cl_int
clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms, cl_uint* count) {
  return clGetPlatformIDs(capacity, platforms, count);
}

void* clIcdGetFunctionAddressForPlatformKHR(cl_platform_id platform, const char* name) {
  if (!core::Platform::find(platform) || !name)
    return nullptr;
  void* const function = coreFunction(name);
  return function ? function : clGetExtensionFunctionAddress(name);
}

cl_int clIcdSetPlatformDispatchDataKHR(cl_platform_id platform, void* data) {
  return guard(platform, [&] {
    core::Platform::from(platform).dispatchData = data;
    core::Device::root().dispatchData = data;
    core::loaderData = data;
  });
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  return guard(cl_platform_id{}, nullptr, [&]() -> void* {
    static const auto* const functions = new FunctionMap(makeExtensionFunctions());
    const auto found = functions->find(name ? name : "");
    return found != functions->end() ? found->second : nullptr;
  });
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return core::Platform::find(platform) ? clGetExtensionFunctionAddress(name) : nullptr;
}

// Optional parts of OpenCL 3.0 that the device reports absent

cl_mem clCreatePipe(cl_context context, cl_mem_flags, cl_uint, cl_uint, const cl_pipe_properties*,
                    cl_int* status) {
  return guard(context, status, [&]() -> Ref<core::Memory> {
    core::Context::from(context);
    fail(CL_INVALID_OPERATION, "the device has no pipes");
  });
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info, size_t, void*, size_t*) {
  return guard(pipe, [] { fail(CL_INVALID_MEM_OBJECT, "the device has no pipes"); });
}

cl_int clSetDefaultDeviceCommandQueue(cl_context context, cl_device_id device, cl_command_queue) {
  return guard(context, [&] {
    core::Context::from(context).device(device);
    fail(CL_INVALID_OPERATION, "the device has no on-device queues");
  });
}

cl_int clSetProgramReleaseCallback(cl_program program, void(CL_CALLBACK*)(cl_program, void*),
                                   void*) {
  return guard(program, [&] {
    core::Program::from(program);
    fail(CL_INVALID_OPERATION, "the device has no program-scope destructors");
  });
}

cl_int clSetCommandQueueProperty(cl_command_queue queue, cl_command_queue_properties, cl_bool,
                                 cl_command_queue_properties*) {
  return guard(queue, [&] {
    core::Queue::from(queue);
    fail(CL_INVALID_OPERATION, "a queue's properties are fixed since OpenCL 1.1");
  });
}
