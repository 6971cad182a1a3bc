#include "CL/api/boundary.h"

#include "CL/core/kernel.h"
#include "CL/core/queue.h"

namespace lanewise::api {
namespace {

template <typename T>
const core::Context* contextThrough(auto* handle) {
  const T* object = T::find(handle);
  return object ? &object->context() : nullptr;
}

} // namespace

cl_int Call::failure() const noexcept {
  // The compiler gives the whole signature.
  std::string_view name = where_.function_name();
  name = name.substr(0, name.find('('));
  name.remove_prefix(name.find_last_of(" *") + 1);
  return core::reportException(contextOf_(subject_), name);
}

const core::Context* Call::contextOf(cl_context handle) {
  return core::Context::find(handle);
}
const core::Context* Call::contextOf(cl_command_queue handle) {
  return contextThrough<core::Queue>(handle);
}
const core::Context* Call::contextOf(cl_mem handle) {
  return contextThrough<core::Memory>(handle);
}
const core::Context* Call::contextOf(cl_sampler handle) {
  return contextThrough<core::Sampler>(handle);
}
const core::Context* Call::contextOf(cl_program handle) {
  return contextThrough<core::Program>(handle);
}
const core::Context* Call::contextOf(cl_kernel handle) {
  return contextThrough<core::Kernel>(handle);
}
const core::Context* Call::contextOf(cl_event handle) {
  return contextThrough<core::Event>(handle);
}

bool hasFeature(std::string_view name) {
  return abi::deviceFeatures().has(name);
}

} // namespace lanewise::api
