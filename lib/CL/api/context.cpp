// Contexts and command queues.
#include "CL/api/platform.h"
#include "CL/core/queue.h"

using namespace lanewise;
using namespace lanewise::api;
using core::Context;
using core::Device;
using core::Queue;

namespace {

std::vector<cl_context_properties> checkContextRequest(const cl_context_properties* properties,
                                                       Context::Notify notify, void* notifyData) {
  auto list = readProperties(properties, CL_INVALID_PROPERTY, [](auto name, auto value) {
    if (name == CL_CONTEXT_PLATFORM) {
      require(reinterpret_cast<cl_platform_id>(value) == &core::Platform::instance(),
              CL_INVALID_PLATFORM, "CL_CONTEXT_PLATFORM is not this platform");
      return true;
    }
    return name == CL_CONTEXT_INTEROP_USER_SYNC && (value == CL_TRUE || value == CL_FALSE);
  });
  require(notify || !notifyData, CL_INVALID_VALUE, "there is user data, but no callback");
  return list;
}

void checkQueueFlags(cl_command_queue_properties flags) {
  constexpr cl_command_queue_properties onDevice = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
  require(!(flags & ~(core::queueFlags | onDevice)), CL_INVALID_VALUE, "queue properties ",
          Hex{flags}, " are not known");
  constexpr cl_command_queue_properties needed =
      CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  require(!(flags & onDevice),
          (flags & needed) == needed ? CL_INVALID_QUEUE_PROPERTIES : CL_INVALID_VALUE,
          "the device has no on-device queues");
}

} // namespace

cl_context clCreateContext(const cl_context_properties* properties, cl_uint deviceCount,
                           const cl_device_id* handles, Context::Notify notify, void* notifyData,
                           cl_int* status) {
  return guard(cl_context{}, status, [&] {
    auto list = checkContextRequest(properties, notify, notifyData);
    require(handles && deviceCount != 0, CL_INVALID_VALUE, "a context needs a device");
    std::vector<Ref<Device>> devices;
    for (cl_device_id handle : std::span(handles, deviceCount))
      if (const Ref device(Device::from(handle)); std::ranges::count(devices, device) == 0)
        devices.push_back(device);
    return core::make<Context>(std::move(devices), std::move(list), notify, notifyData);
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   Context::Notify notify, void* notifyData, cl_int* status) {
  return guard(cl_context{}, status, [&] {
    auto list = checkContextRequest(properties, notify, notifyData);
    requireCpuType(type);
    return core::make<Context>(std::vector<Ref<Device>>{Device::root()}, std::move(list), notify,
                               notifyData);
  });
}

cl_int clRetainContext(cl_context context) {
  return guard(context, [&] { Context::from(context).retain(); });
}

cl_int clReleaseContext(cl_context context) {
  return guard(context, [&] { Context::from(context).release(); });
}

cl_int clGetContextInfo(cl_context handle, cl_context_info query, size_t size, void* value,
                        size_t* sizeOut) {
  return guard(handle, [&] {
    const Context& context = Context::from(handle);
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_CONTEXT_REFERENCE_COUNT:
      return info.put<cl_uint>(context.referenceCount());
    case CL_CONTEXT_NUM_DEVICES:
      return info.put<cl_uint>(context.devices.size());
    case CL_CONTEXT_DEVICES:
      return info.putArray<cl_device_id>(handlesOf(context.devices));
    case CL_CONTEXT_PROPERTIES:
      return info.putArray<cl_context_properties>(context.properties);
    default:
      Info::unknown(query);
    }
  });
}

cl_int clSetContextDestructorCallback(cl_context context,
                                      void(CL_CALLBACK* callback)(cl_context, void*), void* data) {
  return guard(context, [&] { Context::from(context).destructorCallbacks.add(callback, data); });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context handle, cl_device_id deviceHandle,
                                                    const cl_queue_properties* properties,
                                                    cl_int* status) {
  return guard(handle, status, [&] {
    Context& context = Context::from(handle);
    Device& device = context.device(deviceHandle);
    cl_command_queue_properties flags = 0;
    bool hasSize = false;
    auto list = readProperties(properties, CL_INVALID_VALUE, [&](auto name, auto value) {
      if (name == CL_QUEUE_PROPERTIES)
        flags = value;
      hasSize |= name == CL_QUEUE_SIZE;
      return name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE;
    });
    checkQueueFlags(flags);
    require(!hasSize, CL_INVALID_VALUE, "CL_QUEUE_SIZE is only for on-device queues");
    return core::make<Queue>(context, device, flags, std::move(list));
  });
}

cl_command_queue clCreateCommandQueue(cl_context handle, cl_device_id deviceHandle,
                                      cl_command_queue_properties flags, cl_int* status) {
  return guard(handle, status, [&] {
    Context& context = Context::from(handle);
    Device& device = context.device(deviceHandle);
    checkQueueFlags(flags);
    return core::make<Queue>(context, device, flags, std::vector<cl_queue_properties>());
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) {
  return guard(queue, [&] { Queue::from(queue).retain(); });
}

cl_int clReleaseCommandQueue(cl_command_queue queue) {
  return guard(queue, [&] { Queue::from(queue).release(); });
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info query, size_t size,
                             void* value, size_t* sizeOut) {
  return guard(handle, [&] {
    const Queue& queue = Queue::from(handle);
    const Info info(size, value, sizeOut);
    switch (query) {
    case CL_QUEUE_CONTEXT:
      return info.put<cl_context>(&queue.context());
    case CL_QUEUE_DEVICE:
      return info.put<cl_device_id>(&queue.device());
    case CL_QUEUE_REFERENCE_COUNT:
      return info.put<cl_uint>(queue.referenceCount());
    case CL_QUEUE_PROPERTIES:
      return info.put<cl_command_queue_properties>(queue.flags());
    case CL_QUEUE_PROPERTIES_ARRAY:
      return info.putArray<cl_queue_properties>(queue.properties());
    case CL_QUEUE_DEVICE_DEFAULT:
      return info.put<cl_command_queue>(nullptr);
    case CL_QUEUE_SIZE:
      fail(CL_INVALID_COMMAND_QUEUE, "only on-device queues have a size");
    default:
      Info::unknown(query);
    }
  });
}

cl_int clFlush(cl_command_queue queue) {
  return guard(queue, [&] { Queue::from(queue); });
}

cl_int clFinish(cl_command_queue queue) {
  return guard(queue, [&] { Queue::from(queue).finish(); });
}
