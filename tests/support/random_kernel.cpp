#include "support/random_kernel.h"

#include <numeric>
#include <random>
#include <string_view>
#include <vector>

namespace lanewise::test {
namespace {

// The kernel is a random expansion of the grammar below, in which $ and a letter is a non-terminal:
//   $S statements that any work-item may run    $B statements that all of a group run together
//   $E any uint     $A a uint that is nearly linear in an id     $U a uint that a group shares
//   $C a condition  $V a variable    $I an id    $N a small number    $W a number near a wrap
//   $J a jump that is allowed here   $# a name that is unique to this expansion of its rule
//   $K a whole short kernel
//   $G statements with labels, and jumps between them in any direction
// A rule's first few choices don't recurse, and are the only ones used past the depth limit.
struct Rule {
  size_t simple;
  std::vector<std::string_view> choices;
};

const Rule ids{9, {"gx", "gx", "gx", "gx", "item", "gy", "gz", "lx", "lid"}};
const Rule variables{4, {"v0", "v1", "v2", "v3"}};
const Rule numbers{12,
                   {"0u", "1u", "2u", "3u", "4u", "5u", "7u", "8u", "16u", "31u", "64u", "100u"}};
const Rule wraps{6, {"0xffffffd3u", "0x7fffffe5u", "0xffe9u", "0x7fd1u", "0xf3u", "0x65u"}};
const Rule shared{6, {"u0", "u1", "$N", "$N", "step", "group", "($U + $U)", "in[$U & 255]"}};

const Rule linear{3,
                  {"$I",
                   "$I",
                   "($I + $N)",
                   "($A + $U)",
                   "($U - $A)",
                   "($A + $W)",
                   "($A * $N)",
                   "($A * $U)",
                   "($A + $A)",
                   "($A >> ($U & 7))",
                   "($A / ($U | 1))",
                   "($A % (($U & 0xffff) + 1))",
                   "($A ^ $U)",
                   "($A & $U)",
                   "($A | $U)",
                   "($A & ($U - 1))",
                   "($A << ($U & 3))",
                   "min((uint)$A, (uint)$U)",
                   "(uint)clamp((int)($A - $N), 0, (int)($U & 255))",
                   "(uint)(char)$A",
                   "(uint)(ushort)$A",
                   "(uint)((int)($A - $N) / (int)(($U & 63) + 1))",
                   "($U & 1 ? $A : $A)",
                   "($C ? $A : $U)",
                   "(uint)((long)(int)$A >> 3)",
                   "turn"}};

const Rule conditions{3,
                      {"($V & 1)", "($I < $U)", "($V > $V)", "($A < $U)", "((int)$A >= (int)$U)",
                       "($A == $U)", "($A != $A)", "($A <= $A)", "($U > $U)", "($E % 3 == 0)",
                       "($C && $C)", "($C || $C)", "!$C", "($E < $E)", "(f > $N)"}};

const Rule expressions{4,
                       {"$V",
                        "$V",
                        "$U",
                        "$I",
                        "$A",
                        "($E + $E)",
                        "($E * $E)",
                        "($E ^ $E)",
                        "($E - $E)",
                        "($E >> ($E & 31))",
                        "($E / ($E | 1))",
                        "($E % ($U | 2))",
                        "($C ? $E : $E)",
                        "(uint)((int)$E % (int)(($E & 0xffff) + 1))",
                        "(uint)((ulong)$E * $E / ((ulong)$E + 1) >> 3)",
                        "(uint)((long)(int)$E / (long)($U + 1L))",
                        "(uint)((uchar)$E / (uchar)($E | 1))",
                        "in[(ushort)$A]",
                        "in[$A & 0xffff]",
                        "middle[(short)$A]",
                        "middle[(char)$A]",
                        "in[$E & 1023]",
                        "(uint)((global const uchar*)in)[$A % 50000]",
                        "(uint)((global const ushort*)in)[$A & 0xffff]",
                        "(uint)(((global const ulong*)in)[$A & 0x7fff] >> 17)",
                        "(uint)((global const uchar*)far)[$A]",
                        "(uint)((global const uchar*)far)[(int)$A]",
                        "(uint)((global const uchar*)far)[$I + $W]",
                        "(uint)((global const uchar*)far)[(int)($I + $W)]",
                        "in[item]",
                        "in[3 * item + $N]",
                        "in[70000 - item]",
                        "in[item ^ ($U & 127)]",
                        "(uint)((global const uchar*)in)[(int)gx ^ (int)($U & 255)]",
                        "in[gx * 100 + gy]",
                        "(uint)((global const ushort*)in)[(int)gx * (int)(u0 & 63) + (int)gy * $N]",
                        "middle[(int)gx * 3 - (int)($U & 1023) * ((int)gy + 1)]",
                        "in[gx * ($U & 15) + $N]",
                        "words[$E & 7]",
                        "words[$U & 7]",
                        "(uint)bytes[$E % 12]",
                        "(uint)pairs[$E & 3].low",
                        "pairs[$U & 3].high",
                        "q[$E & 3]",
                        "q.y",
                        "as_uint(f)",
                        "mix2($E, $E)",
                        "popcount((uint)$E)",
                        "mul_hi((uint)$E, (uint)$E)",
                        "wordTable[$E & 15]",
                        "wordTable[$A % 40]",
                        "(uint)byteTable[$E & 31]",
                        "as_uint(floatTable[$E & 7])",
                        "(uint)as_ushort(h)",
                        "twin[slot]",
                        "out[slot]"}};

const Rule statements{
    2,
    {"$V = $V * 5 + $I;",
     "$V += $U;",
     "$V = $E;",
     "$V ^= $E;",
     "$V += $E;",
     "$S $S",
     "$S $S",
     "$S $S $S",
     "if ($C) { $S }",
     "if ($C) { $S } else { $S }",
     "if ($C) { $S $J }",
     "if ($C) $J",
     "for (uint i$# = 0; i$# < ($E & 7); ++i$#) { $( uint turn = i$#; $S $S $) }",
     "for (uint i$# = $I; i$# < $U % 90; i$# += 17) { $( uint turn = i$#; $S $) }",
     "for (uint i$# = 0; i$# < ($U & 3); ++i$#) { $( uint turn = i$#; $S $S $) }",
     "{ uint i$# = 0; do { $( $S $) } while (++i$# < 4 && $C); }",
     "{ global const uint* p$# = in + (ushort)$A;"
     "  for (uint i$# = 0; i$# < ($U & 3); ++i$#, p$# += u0 & 63) $V += *p$#; }",
     "switch ($E & 3) { case 0: $S case 1: $S break; case 2: break; default: $S }",
     "{ uint i$# = 0; if ($C) goto b$#; a$#: $S b$#: $S if (++i$# < 3 && $C) goto a$#; }",
     "for (uint i$# = 0; i$# < 3; ++i$#) for (uint j$# = 0; j$# < ($E & 3); ++j$#)"
     "  { $( $S $) if ($C) goto e$#; } $S e$#: ;",
     "$G",
     "$G",
     "words[$E & 7] = $E;",
     "words[$U & 7] += $E;",
     "bytes[$E % 12] = $E;",
     "pairs[$E & 3].high = $E;",
     "pairs[$E & 3] = pairs[$U & 3];",
     "out[2 * items + 2 * item] = $V;"
     "((global Pair*)(out + 8 * items))[2 * item] = ((global Pair*)(out + 2 * items))[item];",
     "{ float s$# = 0; for (int k$# = 0; k$# < (int)($U & 63); ++k$#) s$# += (float)(in[(int)gx * "
     "70 + k$#] & 255) * 3.0f; $V += (uint)s$#; }",
     "{ float t$#[64]; for (int k = 0; k < 64; ++k) t$#[k] = k;"
     "  for (int k = ($U & 31) + 32; k > 0; --k) t$#[k] += t$#[k - 1] * k;"
     "  v0 += (uint)t$#[$E & 63]; }",
     "for (uint k$# = 0; k$# < 3 && out[5 * items + 3 * item + k$#] <= $V; ++k$#)"
     "  out[5 * items + 3 * item + k$#] += $U & 63;",
     "q = q * $U + vload4($A & 1023, in);",
     "q.zx += (uint2){$E, $E};",
     "q = $C ? q.wzyx : q + 1;",
     "q ^= ((global const uint4*)in)[$E & 255];",
     "f = f * 0.5f + (float)($E & 1023);",
     "f = (double)f / (($E & 15) + 1);",
     "f = (long)$A * (int)$E; $V += (long)(f * 0.25f);",
     "f = get_global_id(0) + (float)$A;",
     "out[slot] = $E;",
     "out[items + items - 1 - item] += $E;",
     "out[2 * items + 2 * item + ($U & 1)] = $E;",
     "((global uchar*)(out + 4 * items))[item] = $E;",
     "vstore3(q.xyz, item, out + 5 * items);",
     "((global uint4*)(out + 8 * items))[item] = q;",
     "out[15 * items + flipped] += $E;",
     "(out + 16 * items)[item ^ (u0 & 63)] = $E;",
     "atomic_add(&counters[$E & 31], $E);",
     "atomic_max(&counters[32 + ($U & 15)], $E);",
     "$V += atomic_xor(&out[slot], $E);",
     "atomic_add(&counters[50], mix2(atomic_inc(&counters[51]), 7));",
     "{ const uint add = $E; uint old = 0, seen; while ((seen = atomic_cmpxchg(&counters[52], old, "
     "old + add)) != old) old = seen; }",
     "twin[slot] += $E;",
     "for (uint k$# = 0; k$# < ($U & 7); ++k$#) { twin[slot] += k$#; $V ^= out[slot]; }",
     "((global uint4*)(out + 8 * items))[item].yw = q.xz;",
     "h = (half)(float)($E & 4095) - h; h = h * (half)0.375f;",
     "h = (half)(float)(int)($E % 1000); $V += (int)(h / (half)3.0f);",
     "{ float4 r = fmod((float4){f, 3, 5, (float)($E & 1023)}, (float4){7, 2, 3, 11}); f = r.x + "
     "r.w; }",
     "if ($V % 13 == 0) __asm__ volatile(\"\" ::: \"memory\");",
     "for (uint k$# = 0; k$# < ($U & 15); ++k$#) $V += in[k$# * 100 + gx] * in[gy * 20 + k$#];",
     "for (int k$# = 0; k$# < (int)($U & 15); ++k$#) $V = $V * 3 + in[(int)gx * (int)(u0 & 63) + "
     "k$#];",
     "for (int k$# = gx; k$# < 2000; k$# += get_global_size(0)) $V += in[k$#];",
     "$V += in[4 * (ulong)item + 1] - in[4 * (ulong)item] * in[4 * (ulong)item + 2];",
     "out[2 * items + 2 * (ulong)item + 1] = $E; out[2 * items + 2 * (ulong)item] = $V;"}};

/// The choices of `statements` that contain other statements.
constexpr size_t firstCompound = 5;
constexpr size_t compoundCount = 17;

const Rule together{
    1,
    {"$V = exchange(shelf, lid, $V, $I + 1);", "$S", "$S $B", "$B $B", "$B $S $B",
     "$V += exchange(shelf, lid, $E, $A);", "$V ^= exchange(shelf, lid, $E, $E);",
     "if ($U & 1) { $B } else { $B }", "if (in[group + (lid >> 8)] & 1) { $B }",
     "for (uint i$# = 0; i$# < ($U & 3) + 1; ++i$#) { uint step = i$#; $B if ($U & 2) break; $B"
     "  if ($U & 4) continue; $B }",
     "for (uint i$# = 0; i$# < 3; ++i$#) { $B if (in[group + i$# + (lid >> 8)] & 1) goto e$#; } $B "
     "e$#: ;",
     "$V += exchange(OTHER_SHELF, lid, $E, $A);",
     "atomic_add(&shelf[$E & 255], $E); barrier(CLK_LOCAL_MEM_FENCE);"}};

/// Further choices of `together`, for kernels with sub-groups.
const Rule inSubGroups{
    6,
    {"$V += sub_group_reduce_add((uint)$E);", "$V ^= sub_group_scan_inclusive_max((uint)$E);",
     "$V += sub_group_broadcast((uint)$E, 0u) + get_sub_group_id();",
     "$V += sub_group_shuffle((uint)$E, $E % get_sub_group_size());",
     "$V ^= sub_group_ballot($C).x + get_sub_group_local_id();", "$V += SUM_IF($C, (uint)$E);"}};

/// Further choices of `statements` and of `together`, for kernels whose work-items wait.
const Rule locks{
    3,
    {"{ const uint add = $E; while (atomic_cmpxchg(&counters[54], 0u, 1u)) {}"
     "  ((volatile global uint*)counters)[55] += add; atomic_xchg(&counters[54], 0u); }",
     "{ const uint add = $E, bit = 1u << ($E & 3); while (atomic_or(&counters[56], bit) & bit) {}"
     "  ((volatile global uint*)counters)[57 + popcount(bit - 1)] += add;"
     "  atomic_and(&counters[56], ~bit); }",
     "{ const uint add = $E; for (uint done = 0; !done;) if (!atomic_xchg(&counters[54], 1u)) {"
     "  ((volatile global uint*)counters)[55] += add; atomic_xchg(&counters[54], 0u); done = 1; } "
     "}"}};
const Rule signals{
    2,
    {"++round; atomic_max(&pool[lid], round); { const uint other = $E % size;"
     "  while (atomic_add(&pool[other], 0u) < round) {} }",
     "++round; if (lid + 1 < size && $C) while (atomic_add(&pool[lid + 1], 0u) < round) {}"
     "  atomic_max(&pool[lid], round);"}};

/// Short kernels in the shapes that have forms of their own.
const Rule shapes{
    10,
    {"float t[64]; for (int k = 0; k < 64; ++k) t[k] = k + (v0 & 7);"
     "for (int k = ($U & 31) + 32; k > 0; --k) t[k] += t[k - 1] * k; v0 += (uint)t[v0 & 63];",
     "for (uint k = 0; k < ($U & 15); ++k) v0 = v0 * v0 + in[k * 100 + gx] * v1 * v2 + (v0 >> 9);"
     "for (uint k = 0; k < ($U & 7); ++k) out[5 * items + 3 * item + (in[k * gx] & 1)] += k;",
     "for (int k = 0; k < (int)($U & 63); ++k) f += (float)(in[(int)gx * 70 + k] & 255) * 3.0f;"
     "$S",
     "out[15 * items + flipped] = in[item] + $U;",
     "out[slot] = in[(int)gx * (int)(u0 & 63) + (int)gy] ^ $E;",
     "for (uint k = 0; k < ($U & 15); ++k) v0 += in[k * 100 + gx] * in[gy * 20 + k]; $S",
     "$S for (uint k = 0; k < 200 && (v0 & 63) != 1; ++k) { v0 = v0 * 5 + 1; $( $V += $E; $) }",
     "while (v0 > 3) { v0 = v0 & 1 ? v0 / 3 : v0 - v0 / 8 - 1; v1 += $E; } $S",
     "if (gx == $N) for (uint k = 0; k < 100 + u0; ++k) v0 += in[k];",
     "((global uchar*)(out + 4 * items))[item] = ((global const uchar*)in)[item] * $V >> 3;"}};

constexpr std::string_view prologue = R"(
#ifdef __OPENCL_C_VERSION__
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define SHARED local
#define SUM_IF(condition, value) (condition ? sub_group_non_uniform_reduce_add(value) : 0)
#endif
typedef struct { uchar low; uint high; } Pair;
typedef struct { uint u0, u1; } Numbers;
constant uint wordTable[40] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 35, 8, 97, 9, 32, 38, 46, [39] = 264};
constant uchar byteTable[32] = {2, 7, 18, 28, 182, 84, 59, 0, 45, 235, [17] = 36, [31] = 255};
constant float floatTable[8] = {1, -2, 0.5f, 1e9f, 0, 7, -0.125f, 3};

uint mix2(uint a, uint b) {
  for (uint i = 0; i < (a & 3); ++i)
    b = b * 31 + a;
  return b;
}

uint exchange(local uint* shelf, uint own, uint value, uint other) {
  shelf[own] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  value = shelf[other & 255];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

kernel void random_kernel(global uint* out, global uint* twin, global uint* counters,
                          global const uint* in, ulong far, Numbers numbers, POOL pool) {
  const uint u0 = numbers.u0, u1 = numbers.u1, turn = 0, step = 1;
  const uint gx = get_global_id(0), gy = get_global_id(1), gz = get_global_id(2);
  const uint plane = get_global_size(0) * get_global_size(1), items = plane * get_global_size(2);
  const uint item = get_global_linear_id(), slot = item;
  const uint flipped = (gz - get_global_offset(2)) * plane + gy - get_global_offset(1) +
                       (gx - get_global_offset(0)) * get_global_size(1);
  global const uint* middle = in + 40000;
)";
/// For a kernel that never takes a vector apart.
constexpr std::string_view wholeVectors = R"(
  const float4 x = __builtin_convertvector(((global const uint4*)in)[($I + $N) & 1023], float4);
  ((global float4*)(out + 8 * items))[item] = fmod(x, (float4){7, 2, 3, 1e6f} + (float)($U & 15));
}
)";
constexpr std::string_view state = R"(
  uint v0 = in[item], v1 = gx, v2 = u0, v3 = 1, words[8] = {0};
  uchar bytes[12] = {1, 2, 3};
  Pair pairs[4] = {{1, 2}};
  uint4 q = {v0, 1, gy, 3};
  float f = 1;
  half h = 2;
  for (uint i = 0; i < (u0 & 1); ++i)
    v3 += in[i];
)";

constexpr std::string_view withoutGroups =
    "const uint lx = gx & 63, lid = item & 127, group = u1 / 3;";
constexpr std::string_view withGroups =
    "const uint lx = get_local_id(0), lid = get_local_linear_id(), group = get_group_id(0);";
constexpr std::string_view withBarriers = R"(
  SHARED uint shelf[256];
  const uint size = get_local_size(0) * get_local_size(1) * get_local_size(2);
  uint round = 0;
  for (uint i = lid; i < 256; i += size)
    shelf[i] = i, pool[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
)";
constexpr std::string_view epilogue = R"(
  out[12 * items + item] = v0 + 3 * v1;
  out[13 * items + item] = v2 + 5 * v3;
  out[14 * items + item] = q.x + 3 * q.y + 5 * q.z + 7 * q.w + as_uint(f) + as_ushort(h);
}
)";

/// What a kernel may use, besides ids and buffers.
struct Features {
  bool barriers = false;
  bool subGroups = false;
  bool waits = false;
};

class Expander {
public:
  Expander(std::mt19937& random, Features features) : random_(random), features_(features) {}

  std::string expand(std::string_view text, unsigned statementDepth, unsigned expressionDepth) {
    const std::string name = std::to_string(names_++);
    std::string result;
    for (size_t at = 0; at < text.size(); ++at) {
      if (text[at] != '$')
        result += text[at];
      else if (text[++at] == '#')
        result += name;
      else
        result += expandSymbol(text[at], statementDepth, expressionDepth);
    }
    return result;
  }

private:
  std::string_view pick(const Rule& rule, bool deep) {
    return rule.choices[random_() % (deep ? rule.simple : rule.choices.size())];
  }

  /// A counter bounds the jumps backwards.
  std::string tangle() {
    const unsigned labels = 3 + random_() % 4;
    auto jump = [&](unsigned passed) {
      const unsigned to = random_() % (labels + 1);
      return std::string(to < passed ? "if ($C && ++t$# < 6)" : "if ($C)") + " goto l$#_" +
             std::to_string(to) + "; ";
    };
    std::string text = "{ uint t$# = 0; " + jump(0);
    text += jump(0);
    for (unsigned label = 0; label < labels; ++label) {
      text += "l$#_" + std::to_string(label) + (random_() % 2 == 0 ? ": { $S } " : ": ; ");
      text += jump(label + 1);
    }
    return text + "l$#_" + std::to_string(labels) + ": $V += t$#; }";
  }

  std::string expandSymbol(char symbol, unsigned statementDepth, unsigned expressionDepth) {
    auto statement = [&](const Rule& rule) {
      // Favour control flow while there is depth to spare.
      const bool compound = &rule == &statements && statementDepth < 3 && random_() % 2 == 0;
      const std::string_view choice = compound
                                          ? rule.choices[firstCompound + random_() % compoundCount]
                                          : pick(rule, statementDepth > 4);
      return expand(choice, statementDepth + 1, 0) + "\n";
    };
    auto expression = [&](const Rule& rule) {
      return expand(pick(rule, expressionDepth > 2), statementDepth, expressionDepth + 1);
    };
    switch (symbol) {
    case 'S':
      return statement(features_.waits && random_() % 6 == 0 ? locks : statements);
    case 'B':
      return statement(features_.subGroups && random_() % 3 == 0 ? inSubGroups
                       : features_.waits && random_() % 4 == 0   ? signals
                                                                 : together);
    case 'G':
      return expand(tangle(), statementDepth + 3, 1);
    case 'K':
      return statement(shapes);
    case '(':
      ++loops_;
      return "";
    case ')':
      --loops_;
      return "";
    case 'J':
      if (loops_ != 0 && random_() % 4 != 0)
        return random_() % 2 == 0 ? "break;" : "continue;";
      // Nobody can shuffle from a work-item that has ended, or wait for it.
      return features_.subGroups || features_.waits ? "++v0;" : "{ if (v0 % 5 == 0) return; }";
    case 'E':
      return expression(expressions);
    case 'A':
      return expression(linear);
    case 'C':
      return expression(conditions);
    case 'U':
      return expression(shared);
    case 'V':
      return expression(variables);
    case 'I':
      return expression(ids);
    case 'W':
      return expression(wraps);
    default:
      return expression(numbers);
    }
  }

  std::mt19937& random_;
  Features features_;
  unsigned names_ = 0;
  unsigned loops_ = 0;
};

} // namespace

RandomKernel::RandomKernel(uint32_t seed) {
  std::mt19937 random(seed);
  auto oneIn = [&](unsigned count) { return random() % count == 0; };
  Features features{.barriers = oneIn(3)};
  features.subGroups = features.barriers && oneIn(2);
  features.waits = oneIn(features.subGroups ? 2 : features.barriers ? 6 : 16);
  hasPool = features.barriers;
  source = hasPool ? "#define POOL local uint*\n" : "#define POOL uint\n";
  source += features.waits ? "#define OTHER_SHELF shelf" : "#define OTHER_SHELF pool";
  source += prologue;
  source += features.barriers || oneIn(2) ? withGroups : withoutGroups;
  if (oneIn(50)) {
    source += Expander(random, features).expand(wholeVectors, 0, 0);
    return;
  }
  source += state;
  if (features.barriers)
    source += withBarriers;
  // Shallow kernels are the ones that get the widest vectors, and several rows.
  const bool shallow = !oneIn(3);
  const char* body = features.barriers ? "\n$B $B"
                     : !shallow        ? "\n$S $S $S"
                     : oneIn(2)        ? "\n$S $S if ($A < $U) { $S }"
                     : oneIn(3)        ? "\n$G"
                                       : "\n$K";
  source += Expander(random, features).expand(body, shallow ? 3 : 0, 0);
  source += epilogue;
}

std::vector<uint32_t> testSeeds(uint32_t usual) {
  const char* chosen = std::getenv("LANEWISE_TEST_SEEDS");
  const std::string text = chosen ? chosen : "0-" + std::to_string(usual - 1);
  const uint32_t first = std::stoul(text);
  std::vector<uint32_t> seeds(std::stoul(text.substr(text.find('-') + 1)) + 1 - first);
  std::iota(seeds.begin(), seeds.end(), first);
  return seeds;
}

} // namespace lanewise::test
