#pragma once

#include "CL/core/device.h"
#include "CL/core/shared_memory.h"

#include <algorithm>
#include <unordered_set>

namespace lanewise::core {

class Queue;

/// The handles of live objects. Kernel arguments arrive as untyped bytes, which must not be
/// followed before they are found here.
class HandleSet {
public:
  /// Lists a handle for as long as it lives.
  class Entry {
  public:
    Entry(HandleSet& set, const void* handle) : set_(set), handle_(handle) {
      const std::lock_guard lock(set_.mutex_);
      set_.handles_.insert(handle_);
    }
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry() {
      const std::lock_guard lock(set_.mutex_);
      set_.handles_.erase(handle_);
    }

  private:
    HandleSet& set_;
    const void* handle_;
  };

  bool contains(const void* handle) {
    const std::lock_guard lock(mutex_);
    return handles_.contains(handle);
  }

private:
  exec::Mutex mutex_;
  std::unordered_set<const void*> handles_;
};

class Context final : public Object<Context, _cl_context> {
public:
  using Notify = void(CL_CALLBACK*)(const char*, const void*, size_t, void*);

  Context(std::vector<Ref<Device>> devices, std::vector<cl_context_properties> properties,
          Notify notify, void* notifyData)
      : devices(std::move(devices)), properties(std::move(properties)), notify_(notify),
        notifyData_(notifyData) {}
  ~Context() { destructorCallbacks.run(this); }

  /// Whether `device` is one of the context's, or was cut from one.
  bool has(const Device& device) const {
    return std::ranges::any_of(devices, [&](const auto& own) { return device.isPartOf(*own); });
  }

  /// The device behind a handle, which the context must have.
  Device& device(cl_device_id handle) const {
    Device& device = Device::from(handle);
    require(has(device), CL_INVALID_DEVICE, "the device does not belong to the context");
    return device;
  }

  /// Allocates memory for the application. One that runs ahead of its queues may have released
  /// plenty that commands still hold, so this throws std::bad_alloc only when none is left to run.
  exec::Allocation allocate(size_t size, size_t alignment = 0);

  /// Passes a message to the application's callback, if it gave one.
  void notify(const char* message) const {
    if (notify_)
      notify_(message, nullptr, 0, notifyData_);
  }

  const std::vector<Ref<Device>> devices;
  /// As the application gave them.
  const std::vector<cl_context_properties> properties;
  DestructorCallbacks<cl_context> destructorCallbacks;
  SharedMemory sharedMemory;
  /// The memory objects and samplers.
  HandleSet arguments;

  /// Guards the order among the context's events and queues. Nothing slow happens under it, and no
  /// reference is dropped.
  exec::Mutex schedule;
  /// Guarded by `schedule`.
  std::vector<Queue*> queues;
  /// The commands that are ready or running. Guarded by `schedule`.
  size_t activeCommands = 0;

private:
  Notify notify_;
  void* notifyData_;
};

/// Fails unless `object` belongs to `context`.
void requireContext(const auto& object, const Context& context) {
  require(&object.context() == &context, CL_INVALID_CONTEXT, "the ", object.noun,
          " belongs to another context");
}

} // namespace lanewise::core
