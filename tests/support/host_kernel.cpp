#include "support/host_kernel.h"

#include "support/programs.h"

#include <dlfcn.h>
#include <ucontext.h>

#include <algorithm>
#include <array>

namespace lanewise::test {
namespace {

using Size3 = std::array<uint64_t, 3>;

/// As in data/host_kernel.h.
struct Item {
  Size3 globalId, globalSize, globalOffset, localId, localSize, groupId;
  void (*pause)(int atBarrier);
};

struct Fiber {
  enum State : uint8_t { Ready, AtBarrier, Ended } state = Ready;
  Item item;
  ucontext_t context;
};

constexpr size_t stackBytes = 64 << 10;

ucontext_t scheduler;
Fiber* running = nullptr;
std::function<void()> body;

void pauseFiber(int atBarrier) {
  running->state = atBarrier ? Fiber::AtBarrier : Fiber::Ready;
  swapcontext(&running->context, &scheduler);
}

void startFiber() {
  body();
  running->state = Fiber::Ended;
}

Size3 padded(const std::vector<size_t>& sizes, uint64_t rest) {
  Size3 result{rest, rest, rest};
  std::ranges::copy(sizes, result.begin());
  return result;
}

void forEachIn(const Size3& size, const std::function<void(const Size3&)>& visit) {
  for (uint64_t index = 0; index < size[0] * size[1] * size[2]; ++index)
    visit({index % size[0], index / size[0] % size[1], index / size[0] / size[1]});
}

void runGroup(std::vector<Fiber>& fibers, Item** self) {
  static std::vector<char> stacks;
  stacks.resize(std::max(stacks.size(), fibers.size() * stackBytes));
  for (size_t index = 0; index < fibers.size(); ++index) {
    ucontext_t& context = fibers[index].context;
    getcontext(&context);
    context.uc_stack = {.ss_sp = &stacks[index * stackBytes], .ss_size = stackBytes};
    context.uc_link = &scheduler;
    makecontext(&context, startFiber, 0);
  }
  auto count = [&](Fiber::State state) { return std::ranges::count(fibers, state, &Fiber::state); };
  while (count(Fiber::Ended) != std::ssize(fibers)) {
    const Fiber::State due = count(Fiber::Ready) != 0 ? Fiber::Ready : Fiber::AtBarrier;
    // Backwards, since the driver goes forwards, and so a race would show.
    for (size_t index = fibers.size(); index-- > 0;) {
      if (fibers[index].state != due)
        continue;
      running = &fibers[index];
      *self = &running->item;
      swapcontext(&scheduler, &running->context);
    }
  }
}

} // namespace

HostKernel::HostKernel(const std::string& source) {
  const TemporaryFolder folder;
  const std::string library = folder.path() / "kernel.so";
  const Outcome outcome =
      runCommand({LANEWISE_LLVM_TOOLS "/clang", "-w", "-O0", "-fsigned-char", "-ffp-contract=off",
                  "-Xclang", "-ffloat16-excess-precision=none", "-fPIC", "-shared", "-nostartfiles",
                  "-include", std::string(dataFolder) + "host_kernel.h",
                  folder.write("kernel.c", source), "-lm", "-o", library});
  library_ = dlopen(library.c_str(), RTLD_NOW);
  if (!library_)
    throw std::runtime_error(outcome.errors + dlerror() + source);
}

HostKernel::~HostKernel() {
  dlclose(library_);
}

void HostKernel::run(const Range& range, const std::function<void(void*)>& call) const {
  body = [&, kernel = dlsym(library_, "random_kernel")] { call(kernel); };
  Item item{.globalSize = padded(range.global, 1),
            .globalOffset = padded(range.offset, 0),
            .pause = pauseFiber};
  const Size3 local = padded(range.local, 1);
  Size3 groups{};
  for (size_t d = 0; d < 3; ++d)
    groups[d] = (item.globalSize[d] + local[d] - 1) / local[d];
  forEachIn(groups, [&](const Size3& group) {
    item.groupId = group;
    for (size_t d = 0; d < 3; ++d)
      item.localSize[d] = std::min(local[d], item.globalSize[d] - group[d] * local[d]);
    std::vector<Fiber> fibers;
    forEachIn(item.localSize, [&](const Size3& id) {
      item.localId = id;
      for (size_t d = 0; d < 3; ++d)
        item.globalId[d] = item.globalOffset[d] + group[d] * local[d] + id[d];
      fibers.push_back({.item = item});
    });
    runGroup(fibers, static_cast<Item**>(dlsym(library_, "self")));
  });
}

} // namespace lanewise::test
