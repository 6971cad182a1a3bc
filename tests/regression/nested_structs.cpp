// Structs nested several deep, with padding and every kind of field, as models pass them.
#include "support/harness.h"

#include <array>
#include <random>

namespace lanewise::test {
namespace {

struct Coefficient {
  int8_t tag;
  uint16_t weight;
  double scale;
  bool operator==(const Coefficient&) const = default;
};

struct Term {
  int32_t variable;
  std::array<Coefficient, 3> coefficients;
  std::array<float, 3> offsets;
  bool operator==(const Term&) const = default;
};

struct Constraint {
  int16_t kind;
  std::array<Term, 2> terms;
  int64_t row;
  bool operator==(const Constraint&) const = default;
};

const char* const source = R"(
typedef struct { char tag; __bf16 weight; double scale; } Coefficient;
typedef struct { int variable; Coefficient coefficients[3]; float offsets[3]; } Term;
typedef struct { short kind; Term terms[2]; long row; } Constraint;

// Each work-item changes its own copy of `base`, at indices that differ between neighbours.
Constraint blend(Constraint base, Constraint own, size_t i) {
  Term* term = &base.terms[i % 2];
  term->variable ^= own.terms[1].variable;
  term->coefficients[i % 3] = own.terms[0].coefficients[(i + 1) % 3];
  term->coefficients[2].scale *= own.terms[1].coefficients[0].scale;
  term->coefficients[0].weight = -own.terms[1].coefficients[1].weight;
  term->offsets[i % 3] += own.terms[0].offsets[2];
  base.row = own.row + own.kind;
  return base;
}

kernel void by_value(char before, Constraint base, short after, global Constraint* all) {
  size_t i = get_global_id(0);
  base.kind = before + after;
  all[i] = blend(base, all[i], i);
}

kernel void through_local_memory(constant Constraint* base, global Constraint* all) {
  local Constraint tile[50];
  size_t i = get_global_id(0), item = get_local_id(0);
  tile[item] = all[i];
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  all[i] = blend(*base, tile[49 - item], i);
})";

Constraint blend(Constraint base, const Constraint& own, size_t i) {
  Term& term = base.terms[i % 2];
  term.variable ^= own.terms[1].variable;
  term.coefficients[i % 3] = own.terms[0].coefficients[(i + 1) % 3];
  term.coefficients[2].scale *= own.terms[1].coefficients[0].scale;
  term.coefficients[0].weight = own.terms[1].coefficients[1].weight ^ 0x8000;
  term.offsets[i % 3] += own.terms[0].offsets[2];
  base.row = own.row + own.kind;
  return base;
}

std::vector<Constraint> randomConstraints(size_t count) {
  std::mt19937 random(count);
  const auto draw = [&]<typename T>(T& field) { field = static_cast<T>(random()); };
  std::vector<Constraint> all(count);
  for (Constraint& constraint : all) {
    draw(constraint.kind);
    draw(constraint.row);
    for (Term& term : constraint.terms) {
      draw(term.variable);
      for (float& offset : term.offsets)
        draw(offset);
      for (Coefficient& coefficient : term.coefficients) {
        draw(coefficient.tag);
        draw(coefficient.weight);
        draw(coefficient.scale);
      }
    }
  }
  return all;
}

constexpr size_t items = 250;

TEST(NestedStructs, PassByValueBetweenSmallArguments) {
  Constraint base = randomConstraints(1)[0];
  const std::vector<Constraint> before = randomConstraints(items);
  std::vector<Constraint> all = before;
  run(build(source), "by_value", {{items}}, int8_t{3}, base, int16_t{400}, all);
  base.kind = 403;
  for (size_t i = 0; i < items; ++i)
    ASSERT_TRUE(all[i] == blend(base, before[i], i)) << "at " << i;
}

TEST(NestedStructs, AreCopiedThroughEveryAddressSpace) {
  const std::vector<Constraint> base = randomConstraints(1);
  const std::vector<Constraint> before = randomConstraints(items);
  std::vector<Constraint> all = before;
  run(build(source), "through_local_memory", {{items}, {50}}, base, all);
  for (size_t i = 0; i < items; ++i)
    ASSERT_TRUE(all[i] == blend(base[0], before[i / 50 * 50 + 49 - i % 50], i)) << "at " << i;
}

} // namespace
} // namespace lanewise::test
