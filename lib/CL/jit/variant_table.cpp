#include "CL/jit/variant_table.h"

#include "abi/variant_key.h"

#include <algorithm>
#include <tuple>

namespace lanewise::jit {

void VariantTable::start(const abi::Specialization& key, Variant variant) {
  add(key)->fill(std::move(variant));
}

VariantTable::Choice VariantTable::choose(const abi::Specialization& wanted) {
  ++now_;
  std::erase_if(entries_, [](const Entry& entry) { return entry.slot->isOrphan(); });
  Choice choice;
  const auto own = std::ranges::find(entries_, wanted, &Entry::key);
  const bool isKnown = own != entries_.end();
  if (isKnown)
    own->lastWanted = now_;
  const Entry& chosen = isKnown && own->isReady() ? *own : nearest(wanted);
  choice.variant = {chosen.slot, &chosen.slot->variant()};

  if (entries_.size() > capacity && entries_.back().slot->state() != VariantSlot::State::Pending)
    entries_.erase(victim());
  // The default key asks for no variant in particular.
  if (!isKnown && wanted != abi::Specialization() && admits(wanted))
    choice.toCompile = add(wanted);
  return choice;
}

std::shared_ptr<VariantSlot> VariantTable::add(const abi::Specialization& key) {
  entries_.push_back({key, std::make_shared<VariantSlot>(), now_});
  return entries_.back().slot;
}

const VariantTable::Entry& VariantTable::nearest(const abi::Specialization& wanted) const {
  return *std::ranges::min_element(entries_, {}, [&](const Entry& entry) {
    return std::tuple(!entry.isReady(), abi::variantDistance(entry.key, wanted),
                      now_ - entry.lastWanted);
  });
}

/// The entry that was wanted longest ago, unless it is the only one that can run.
std::vector<VariantTable::Entry>::const_iterator VariantTable::victim() const {
  const bool hasSpare = std::ranges::count_if(entries_, &Entry::isReady) > 1;
  return std::ranges::min_element(entries_, {}, [&](const Entry& entry) {
    return std::pair(entry.isReady() && !hasSpare, entry.lastWanted);
  });
}

/// Notes a launch whose key has no entry, and says whether it should get one.
bool VariantTable::admits(const abi::Specialization& key) {
  if (entries_.size() < capacity)
    return true;
  candidates_.resize(capacity);
  auto candidate = std::ranges::find(candidates_, key, &Candidate::key);
  if (candidate == candidates_.end())
    candidate = std::ranges::min_element(candidates_, {}, &Candidate::lastWanted);
  if (candidate->key != key || candidate->since < victim()->lastWanted)
    *candidate = {.key = key, .since = now_};
  candidate->lastWanted = now_;
  const uint64_t needed = uint64_t{1} << replacements_ / capacity;
  if (++candidate->launches < needed || entries_.size() > capacity)
    return false;
  *candidate = {};
  ++replacements_;
  return true;
}

} // namespace lanewise::jit
