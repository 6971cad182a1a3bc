// Where C++ meets the C API: the body of every entry point runs inside one of these wrappers, which
// turn an exception into an error code and a message.
#pragma once

#include "CL/core/context.h"

#include <CL/cl_ext.h>

#include <source_location>

namespace lanewise::api {

using core::fail;
using core::Hex;
using core::Ref;
using core::require;

/// The entry point being called, and the handle whose context hears about its errors.
class Call {
public:
  template <typename Handle>
  Call(Handle* subject, std::source_location where = std::source_location::current())
      : subject_(subject),
        contextOf_([](const void* handle) { return contextOf((Handle*)handle); }), where_(where) {}

  /// Reports the exception being handled, and returns its code.
  cl_int failure() const noexcept;

private:
  // Null if the handle is not valid, or has no context.
  static const core::Context* contextOf(const void*) { return nullptr; }
  static const core::Context* contextOf(cl_context handle);
  static const core::Context* contextOf(cl_command_queue handle);
  static const core::Context* contextOf(cl_mem handle);
  static const core::Context* contextOf(cl_sampler handle);
  static const core::Context* contextOf(cl_program handle);
  static const core::Context* contextOf(cl_kernel handle);
  static const core::Context* contextOf(cl_event handle);

  const void* subject_;
  const core::Context* (*contextOf_)(const void*);
  std::source_location where_;
};

/// For an entry point that returns its status.
cl_int guard(const Call& call, auto body) {
  try {
    body();
    return CL_SUCCESS;
  } catch (const std::exception&) {
    return call.failure();
  }
}

template <typename T>
auto* handOver(const Ref<T>& object) {
  return object->retain();
}
inline void* handOver(void* pointer) {
  return pointer;
}

/// For an entry point that returns an address or a new object, and its status through a pointer.
auto guard(const Call& call, cl_int* status, auto body) {
  decltype(handOver(body())) result = nullptr;
  const cl_int code = guard(call, [&] { result = handOver(body()); });
  if (status)
    *status = code;
  return result;
}

/// Checks an array that comes with its length: both are given, or neither.
template <typename T>
std::span<const T> arrayOf(cl_uint count, const T* items, const char* what,
                           cl_int code = CL_INVALID_VALUE) {
  require((count == 0) == (items == nullptr), code, "the ", what,
          count == 0 ? " is given, but its length is 0" : " is null, but its length is not 0");
  return {items, count};
}

/// Calls `visit(name, value)` for each pair in a list of properties, which may be null. Fails with
/// `code` if a name is repeated or `visit` returns false. Returns the list, with its final 0.
template <typename T>
std::vector<T> readProperties(const T* list, cl_int code, auto visit) {
  if (!list)
    return {};
  const T* pair = list;
  for (; pair[0] != 0; pair += 2) {
    for (const T* earlier = list; earlier != pair; earlier += 2)
      require(*earlier != *pair, code, "property ", Hex(*pair), " is given twice");
    require(visit(pair[0], pair[1]), code, "property ", Hex(*pair), " with value ", Hex(pair[1]),
            " is not supported");
  }
  return {list, pair + 1};
}

/// Whether LANEWISE_DISABLE has left a feature on. The answer is looked up once for each use.
#define LANEWISE_HAS(feature)                                                                      \
  [] {                                                                                             \
    static const bool present = ::lanewise::api::hasFeature(feature);                              \
    return present;                                                                                \
  }()
bool hasFeature(std::string_view name);

} // namespace lanewise::api
