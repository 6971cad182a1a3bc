// Writes a SPIR-V kernel from nested expressions, so that a test of one instruction is one line.
//
//   (IAdd u32 a b)        an instruction: its name without "Op", then its type and its operands
//   (FAdd@NoContraction@FPFastMathMode,Fast ...)   the same, with decorations
//   (let x e)  x          a name for a value
//   (global Variable ...) an instruction outside the function
//   (spec IAdd u32 a b)   OpSpecConstantOp
//   (std f32 fma a b c)   an instruction of OpenCL.std
//   (var T e)  (local T)  a private variable that holds `e`, and one in local memory
//   (pass T e)            `e`, by way of a function that takes and returns a T
//
//   bool u8 u16 u32 u64 f16 f32 f64 bf16 void event     types
//   v4u8   3*u32   {u8,u32}   <u8,u32>                  a vector, an array, a struct, a packed one
//   g.u32 p.u32 l.u32 c.u32 i.u32 n.u32 g.raw           pointers: global, private, local, constant,
//                                                       input, generic; and without a type
//   u32:5  v2f32:1,2  bool:1  T:null  T:undef           constants
//   u32!5  u32?5          a specialisation constant, and a value that the optimiser doesn't know
//   lane  few             the local id as a u32, and its two low bits
//   cell                  a g.u64 that is the work-item's own, and holds 0
//
// Any other word is a literal.
#pragma once

#include <string>

namespace lanewise::test {

struct ExpressionKernel {
  /// The kernel k(global ulong* out) evaluates `expressions`, and stores the last one, a scalar, in
  /// the low bytes of out[lane]. The cells follow at out[64]. `head` has further capabilities.
  explicit ExpressionKernel(const std::string& expressions, const std::string& head = "");

  std::string assembly;
  std::string resultType;
};

} // namespace lanewise::test
