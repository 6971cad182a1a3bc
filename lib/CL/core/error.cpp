#include "CL/core/error.h"

#include "CL/core/context.h"
#include "support/settings.h"

#include <array>
#include <charconv>
#include <cstdio>

namespace lanewise::core {
namespace {

struct CodeName {
  cl_int code;
  const char* name;
};

#define NAMED(name) {CL_##name, "CL_" #name}
constexpr CodeName codeNames[] = {NAMED(DEVICE_NOT_FOUND),
                                  NAMED(DEVICE_NOT_AVAILABLE),
                                  NAMED(COMPILER_NOT_AVAILABLE),
                                  NAMED(MEM_OBJECT_ALLOCATION_FAILURE),
                                  NAMED(OUT_OF_RESOURCES),
                                  NAMED(OUT_OF_HOST_MEMORY),
                                  NAMED(PROFILING_INFO_NOT_AVAILABLE),
                                  NAMED(MEM_COPY_OVERLAP),
                                  NAMED(IMAGE_FORMAT_MISMATCH),
                                  NAMED(IMAGE_FORMAT_NOT_SUPPORTED),
                                  NAMED(BUILD_PROGRAM_FAILURE),
                                  NAMED(MAP_FAILURE),
                                  NAMED(MISALIGNED_SUB_BUFFER_OFFSET),
                                  NAMED(EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
                                  NAMED(COMPILE_PROGRAM_FAILURE),
                                  NAMED(LINKER_NOT_AVAILABLE),
                                  NAMED(LINK_PROGRAM_FAILURE),
                                  NAMED(DEVICE_PARTITION_FAILED),
                                  NAMED(KERNEL_ARG_INFO_NOT_AVAILABLE),
                                  NAMED(INVALID_VALUE),
                                  NAMED(INVALID_DEVICE_TYPE),
                                  NAMED(INVALID_PLATFORM),
                                  NAMED(INVALID_DEVICE),
                                  NAMED(INVALID_CONTEXT),
                                  NAMED(INVALID_QUEUE_PROPERTIES),
                                  NAMED(INVALID_COMMAND_QUEUE),
                                  NAMED(INVALID_HOST_PTR),
                                  NAMED(INVALID_MEM_OBJECT),
                                  NAMED(INVALID_IMAGE_FORMAT_DESCRIPTOR),
                                  NAMED(INVALID_IMAGE_SIZE),
                                  NAMED(INVALID_SAMPLER),
                                  NAMED(INVALID_BINARY),
                                  NAMED(INVALID_BUILD_OPTIONS),
                                  NAMED(INVALID_PROGRAM),
                                  NAMED(INVALID_PROGRAM_EXECUTABLE),
                                  NAMED(INVALID_KERNEL_NAME),
                                  NAMED(INVALID_KERNEL_DEFINITION),
                                  NAMED(INVALID_KERNEL),
                                  NAMED(INVALID_ARG_INDEX),
                                  NAMED(INVALID_ARG_VALUE),
                                  NAMED(INVALID_ARG_SIZE),
                                  NAMED(INVALID_KERNEL_ARGS),
                                  NAMED(INVALID_WORK_DIMENSION),
                                  NAMED(INVALID_WORK_GROUP_SIZE),
                                  NAMED(INVALID_WORK_ITEM_SIZE),
                                  NAMED(INVALID_GLOBAL_OFFSET),
                                  NAMED(INVALID_EVENT_WAIT_LIST),
                                  NAMED(INVALID_EVENT),
                                  NAMED(INVALID_OPERATION),
                                  NAMED(INVALID_BUFFER_SIZE),
                                  NAMED(INVALID_GLOBAL_WORK_SIZE),
                                  NAMED(INVALID_PROPERTY),
                                  NAMED(INVALID_IMAGE_DESCRIPTOR),
                                  NAMED(INVALID_COMPILER_OPTIONS),
                                  NAMED(INVALID_LINKER_OPTIONS),
                                  NAMED(INVALID_DEVICE_PARTITION_COUNT),
                                  NAMED(INVALID_DEVICE_QUEUE),
                                  NAMED(INVALID_SPEC_ID),
                                  NAMED(MAX_SIZE_RESTRICTION_EXCEEDED)};
#undef NAMED

const char* nameOf(cl_int code) {
  for (const CodeName& known : codeNames)
    if (known.code == code)
      return known.name;
  return "error";
}

void report(const Context* context, std::string_view where, cl_int code, const char* cause) {
  // A fixed buffer, since the cause may be that there is no memory.
  std::array<char, 2048> line{};
  std::snprintf(line.data(), line.size(), "%.*s: %s: %s", int(where.size()), where.data(),
                nameOf(code), cause);
  if (support::settings().log)
    std::fprintf(stderr, "lanewise: %s\n", line.data());
  if (context)
    context->notify(line.data());
}

} // namespace

void Part::appendTo(std::string& message) const {
  switch (kind_) {
  case Text:
    message += text_;
    break;
  case Signed:
    message += std::to_string(int64_t(number_));
    break;
  case Unsigned:
    message += std::to_string(number_);
    break;
  case Hexadecimal:
    std::array<char, 16> digits{};
    message.append("0x").append(digits.data(),
                                std::to_chars(digits.begin(), digits.end(), number_, 16).ptr);
    break;
  }
}

void throwError(cl_int code, std::initializer_list<Part> message) {
  std::string text;
  for (const Part& part : message)
    part.appendTo(text);
  throw Error(code, text);
}

cl_int reportException(const Context* context, std::string_view where, cl_int noMemory) noexcept {
  cl_int code = CL_OUT_OF_RESOURCES;
  const char* cause = "a callback of the application threw an exception";
  // The caller's handler keeps the exception, and so its message, alive.
  try {
    throw;
  } catch (const Error& error) {
    code = error.code();
    cause = error.what();
  } catch (const std::bad_alloc&) {
    code = noMemory;
    cause = "there is not enough memory";
  } catch (const std::exception& error) {
    cause = error.what();
  } catch (...) { // NOLINT(bugprone-empty-catch): the defaults describe it.
  }
  try {
    report(context, where, code, cause);
  } catch (...) { // NOLINT(bugprone-empty-catch): the caller still gets the code.
  }
  return code;
}

} // namespace lanewise::core
