// What the objects behind OpenCL's handles have in common: a header that the ICD loader reads, a
// tag that tells a live object of the right type from anything else, and reference counts.
#pragma once

#include "CL/core/error.h"
#include "CL/exec/sync.h"

#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

struct _cl_icd_dispatch;

namespace lanewise::core {

/// Defined by the API layer.
extern const _cl_icd_dispatch* const dispatchTable;
/// What an ICD 2.0 loader wants to find in every object.
inline std::atomic<void*> loaderData{nullptr};

struct HandleHeader {
  const _cl_icd_dispatch* dispatch = dispatchTable;
  void* dispatchData = loaderData.load(std::memory_order_relaxed);
  std::atomic<uint32_t> tag{0};
};

} // namespace lanewise::core

#define LANEWISE_HANDLE(type, code, text)                                                          \
  struct type : lanewise::core::HandleHeader {                                                     \
    static constexpr cl_int invalidCode = code;                                                    \
    static constexpr const char* noun = text;                                                      \
  }
LANEWISE_HANDLE(_cl_platform_id, CL_INVALID_PLATFORM, "platform");
LANEWISE_HANDLE(_cl_device_id, CL_INVALID_DEVICE, "device");
LANEWISE_HANDLE(_cl_context, CL_INVALID_CONTEXT, "context");
LANEWISE_HANDLE(_cl_command_queue, CL_INVALID_COMMAND_QUEUE, "command queue");
LANEWISE_HANDLE(_cl_mem, CL_INVALID_MEM_OBJECT, "memory object");
LANEWISE_HANDLE(_cl_sampler, CL_INVALID_SAMPLER, "sampler");
LANEWISE_HANDLE(_cl_program, CL_INVALID_PROGRAM, "program");
LANEWISE_HANDLE(_cl_kernel, CL_INVALID_KERNEL, "kernel");
LANEWISE_HANDLE(_cl_event, CL_INVALID_EVENT, "event");
#undef LANEWISE_HANDLE

namespace lanewise::core {

/// An object lives while the application or the driver holds it. The two are counted apart, so a
/// release too many is an error code, and can't take away an object that the driver still uses.
template <typename Derived, typename Handle>
class Object : public Handle {
public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  /// The object behind a handle, or null if it is none of this type.
  static Derived* find(Handle* handle) {
    const bool valid = handle && handle->tag.load(std::memory_order_relaxed) == liveTag;
    return valid ? static_cast<Derived*>(handle) : nullptr;
  }

  /// The object behind a handle. Fails with `code` if it is none of this type.
  static Derived& from(Handle* handle, cl_int code = Handle::invalidCode) {
    Derived* const object = find(handle);
    require(object, code, "the handle is not a valid ", Handle::noun);
    return *object;
  }

  Handle* handle() const { return const_cast<Object*>(this); }

  /// Gives the application a reference.
  Handle* retain() {
    counts_.fetch_add(oneUser, std::memory_order_relaxed);
    return this;
  }

  void release() {
    uint64_t counts = counts_.load(std::memory_order_relaxed);
    do
      require(counts >= oneUser, Handle::invalidCode, "the ", Handle::noun, " is already released");
    while (!counts_.compare_exchange_weak(counts, counts - oneUser, std::memory_order_acq_rel));
    if (counts == oneUser)
      delete static_cast<Derived*>(this);
  }

  /// The application's references. An object that only the driver still holds counts as one.
  cl_uint referenceCount() const {
    const cl_uint users = counts_.load(std::memory_order_relaxed) / oneUser;
    return users != 0 ? users : 1;
  }

  /// The driver's references. Ref calls these.
  void hold() { counts_.fetch_add(1, std::memory_order_relaxed); }
  void drop() {
    if (counts_.fetch_sub(1, std::memory_order_acq_rel) == 1)
      delete static_cast<Derived*>(this);
  }

private:
  friend Derived;
  Object() { this->tag.store(liveTag, std::memory_order_relaxed); }
  ~Object() { this->tag.store(0, std::memory_order_relaxed); }

  static constexpr uint32_t liveTag = 0x4c570000 - Handle::invalidCode;
  static constexpr uint64_t oneUser = uint64_t{1} << 32;
  std::atomic<uint64_t> counts_{0};
};

/// One of the driver's references to an object.
template <typename T>
class Ref {
public:
  Ref() = default;
  Ref(T* object) : object_(object) {
    if (object_)
      object_->hold();
  }
  Ref(T& object) : Ref(&object) {}
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_)
      object_->drop();
  }

  T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_ != nullptr; }
  bool operator==(const Ref&) const = default;

private:
  T* object_ = nullptr;
};

template <typename T>
Ref<T> make(auto&&... arguments) {
  return new T(std::forward<decltype(arguments)>(arguments)...);
}

template <typename T>
auto handlesOf(const std::vector<Ref<T>>& objects) {
  std::vector<decltype(objects[0]->handle())> handles;
  handles.reserve(objects.size());
  for (const Ref<T>& object : objects)
    handles.push_back(object->handle());
  return handles;
}

/// The functions that the application wants called when an object goes.
template <typename Handle>
class DestructorCallbacks {
public:
  using Function = void(CL_CALLBACK*)(Handle, void*);

  void add(Function function, void* data) {
    require(function, CL_INVALID_VALUE, "the callback is null");
    const std::lock_guard lock(mutex_);
    callbacks_.emplace_back(function, data);
  }

  /// Calls them, the latest first.
  void run(Handle handle) {
    for (; !callbacks_.empty(); callbacks_.pop_back())
      callbacks_.back().first(handle, callbacks_.back().second);
  }

private:
  exec::Mutex mutex_;
  std::vector<std::pair<Function, void*>> callbacks_;
};

} // namespace lanewise::core
