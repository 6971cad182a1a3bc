// How the runtime refuses a call.
#pragma once

#include <CL/cl.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace lanewise::core {

/// An OpenCL error code, and a message for the user that names the cause.
class Error : public std::runtime_error {
public:
  Error(cl_int code, const std::string& message) : std::runtime_error(message), code_(code) {}
  cl_int code() const { return code_; }

private:
  cl_int code_;
};

/// A number that reads best in hexadecimal, such as a query's name or a set of flags.
struct Hex {
  uint64_t value;
};

/// A word or a number in a message.
class Part {
public:
  Part(const char* text) : text_(text) {}
  Part(const std::string& text) : text_(text.c_str()) {}
  Part(Hex number) : number_(number.value), kind_(Hexadecimal) {}
  template <typename T>
    requires std::is_integral_v<T>
  Part(T number) : number_(number), kind_(std::is_signed_v<T> ? Signed : Unsigned) {}

  void appendTo(std::string& message) const;

private:
  enum Kind { Text, Signed, Unsigned, Hexadecimal };
  const char* text_ = nullptr;
  uint64_t number_ = 0;
  Kind kind_ = Text;
};

[[noreturn, gnu::cold]] void throwError(cl_int code, std::initializer_list<Part> message);

/// Throws an Error whose message is the parts, joined.
[[noreturn]] void fail(cl_int code, const auto&... parts) {
  throwError(code, {Part(parts)...});
}

/// Fails unless `condition` holds. The message costs nothing until then.
[[gnu::always_inline]] inline void require(bool condition, cl_int code, const auto&... parts) {
  if (!condition) [[unlikely]]
    throwError(code, {Part(parts)...});
}

class Context;

/// Tells the context's callback, if there is one, and stderr under LANEWISE_LOG, about the
/// exception being handled. Returns its code, which is `noMemory` for a failed allocation.
cl_int reportException(const Context* context, std::string_view where,
                       cl_int noMemory = CL_OUT_OF_HOST_MEMORY) noexcept;

} // namespace lanewise::core
