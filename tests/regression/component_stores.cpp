// A store to some components of a vector leaves the others to whoever else writes them.
#include "support/programs.h"

namespace lanewise::test {
namespace {

/// Has the work-items of a group run one of `stores` each, on `(*v)`, in each kind of memory.
void expectComponents(const std::string& type, const std::vector<std::string>& stores,
                      const std::vector<int>& expected) {
  std::string choice;
  for (size_t item = 0; item < stores.size(); ++item)
    choice += "if (l == " + std::to_string(item) + ") " + stores[item] + "; else ";
  const std::string declarations = "typedef " + type + R"( T;
      kernel void k(global T* own, global int* out) {
        local T shared;
        const int l = get_local_id(0);)";
  for (const char* pointer :
       {"global T* v = own", "volatile global T* v = own", "local T* v = &shared", "T* v = own"}) {
    std::string source = declarations;
    source.append(pointer)
        .append(R"(;
        *v = 0;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);)")
        .append(choice)
        .append(R"(;
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        out[l] = (*v)[l];
      })");
    for (const Program& program :
         {build(source, "-cl-std=CL3.0"), build(programFromModule(toSpirv(source)))}) {
      std::vector<int> out(expected.size());
      run(program, "k", {{out.size()}, {out.size()}}, std::vector<double>(32), out);
      EXPECT_EQ(out, expected) << source;
    }
  }
}

TEST(Store, ToOneComponentWritesNoOther) {
  expectComponents("uint4", {"v->x = 1", "v->y += 2", "v->s2 = 3", "v->w++"}, {1, 2, 3, 1});
  expectComponents("uchar3", {"v->x = 1", "v->y = 2", "v->z = 3"}, {1, 2, 3});
  expectComponents("float4", {4, "(*v)[l] = l + 1"}, {1, 2, 3, 4});
  expectComponents("long3", {3, "(*v)[l] += l + 1"}, {1, 2, 3});
}

TEST(Store, ToSeveralComponentsWritesNoOther) {
  expectComponents("short4", {"v->wx = (short2)(4, 1)", "v->yz = 2"}, {1, 2, 2, 4});
  expectComponents("double8", {"v->even = 1", "v->odd.hi = 2", "v->lo.odd.x = 3"},
                   {1, 3, 1, 0, 1, 2, 1, 2});
  expectComponents("int3", {"v->lo = (int2)(1, 2)", "v->hi = (int2)(3, 9)"}, {1, 2, 3});
  expectComponents("char4", {"v->xyz = (char3)(1, 2, 3)", "v->w = 4"}, {1, 2, 3, 4});
}

} // namespace
} // namespace lanewise::test
