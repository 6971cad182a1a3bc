#include "CL/exec/cpu.h"

#include <cpuid.h>
#include <emmintrin.h>
#include <fpu_control.h>

#include <algorithm>
#include <array>
#include <cstring>

extern "C" void lanewiseCallOnStack(void* argument, void (*function)(void*), void* stackTop);

// The frame pointer links the two stacks, so debuggers and profilers can unwind through it.
asm(R"(
  .pushsection .text
  .globl lanewiseCallOnStack
  .hidden lanewiseCallOnStack
  .type lanewiseCallOnStack, @function
lanewiseCallOnStack:
  .cfi_startproc
  pushq %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
  movq %rdx, %rsp
  callq *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size lanewiseCallOnStack, . - lanewiseCallOnStack
  .popsection
)");

namespace lanewise::exec {
namespace {

/// Round to nearest, keep subnormals, mask every exception.
constexpr unsigned defaultMxcsr = 0x1f80;
constexpr unsigned mxcsrFlags = 0x3f;

std::array<unsigned, 4> cpuid(unsigned leaf) {
  std::array<unsigned, 4> registers{};
  __get_cpuid(leaf, &registers[0], &registers[1], &registers[2], &registers[3]);
  return registers;
}

std::string text(const std::array<unsigned, 4>& words) {
  const auto* letters = reinterpret_cast<const char*>(words.data());
  return {letters, strnlen(letters, sizeof words)};
}

CpuIdentity identify() {
  CpuIdentity cpu;
  const auto vendor = cpuid(0);
  cpu.vendor = text({vendor[1], vendor[3], vendor[2], 0});
  cpu.vendorId = cpu.vendor == "GenuineIntel" ? 0x8086 : cpu.vendor == "AuthenticAMD" ? 0x1022 : 0;
  for (const unsigned leaf : {0x80000002, 0x80000003, 0x80000004})
    cpu.model += text(cpuid(leaf));
  cpu.model.erase(cpu.model.find_last_not_of(' ') + 1).erase(0, cpu.model.find_first_not_of(' '));
  cpu.vectorBytes = __builtin_cpu_supports("avx512f") ? 64
                    : __builtin_cpu_supports("avx")   ? 32
                                                      : 16;
  return cpu;
}

} // namespace

const CpuIdentity& cpuIdentity() {
  static const auto* const identity = new CpuIdentity(identify());
  return *identity;
}

void relax() {
  _mm_pause();
}

void callIsolated(void (*function)(void*), void* argument, void* stackTop) {
  const unsigned mxcsr = _mm_getcsr();
  if ((mxcsr & ~mxcsrFlags) != defaultMxcsr)
    _mm_setcsr(defaultMxcsr);
  // The C library's printf takes its rounding mode from the x87 unit.
  fpu_control_t x87 = 0;
  const fpu_control_t defaultX87 = _FPU_DEFAULT;
  _FPU_GETCW(x87);
  if (x87 != defaultX87)
    _FPU_SETCW(defaultX87);

  lanewiseCallOnStack(argument, function, stackTop);

  if (x87 != defaultX87)
    _FPU_SETCW(x87);
  if (_mm_getcsr() != mxcsr)
    _mm_setcsr(mxcsr);
}

void streamingCopy(std::byte* target, const std::byte* source, size_t size) {
  const size_t head = std::min(size, -reinterpret_cast<uintptr_t>(target) % cacheLineBytes);
  std::memcpy(target, source, head);
  size_t done = head;
  for (; size - done >= cacheLineBytes; done += cacheLineBytes)
    for (size_t i = done; i < done + cacheLineBytes; i += sizeof(__m128i))
      _mm_stream_si128(reinterpret_cast<__m128i*>(target + i),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + i)));
  std::memcpy(target + done, source + done, size - done);
  _mm_sfence();
}

} // namespace lanewise::exec
