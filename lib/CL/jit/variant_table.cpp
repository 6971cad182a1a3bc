#include "CL/jit/variant_table.h"

#include "abi/variant_key.h"

#include <algorithm>

namespace lanewise::jit {

std::shared_ptr<Contest> VariantTable::find(const abi::Specialization& wanted) {
  ++now_;
  const auto own = std::ranges::find(entries_, wanted, &Entry::key);
  if (own == entries_.end())
    return nullptr;
  own->lastWanted = now_;
  return own->contest;
}

std::shared_ptr<Contest> VariantTable::nearest(const abi::Specialization& wanted) const {
  const Entry* best = nullptr;
  auto rank = [&](const Entry& entry) {
    return std::pair(abi::variantDistance(entry.key, wanted), now_ - entry.lastWanted);
  };
  for (const Entry& entry : entries_)
    if (const Variant* champion = entry.contest->champion();
        champion && abi::suits(champion->code.info.assumes, wanted) &&
        (!best || rank(entry) < rank(*best)))
      best = &entry;
  return best ? best->contest : nullptr;
}

bool VariantTable::admits(const abi::Specialization& key) {
  if (!isFull() || key == abi::Specialization())
    return true;
  candidates_.resize(capacity);
  auto candidate = std::ranges::find(candidates_, key, &Candidate::key);
  if (candidate == candidates_.end())
    candidate = std::ranges::min_element(candidates_, {}, &Candidate::lastWanted);
  if (candidate->key != key || candidate->since < victim()->lastWanted)
    *candidate = {.key = key, .since = now_};
  candidate->lastWanted = now_;
  if (++candidate->launches < uint64_t{1} << replacements_ / capacity)
    return false;
  *candidate = {};
  return true;
}

void VariantTable::add(const abi::Specialization& key, std::shared_ptr<Contest> contest) {
  if (isFull() && key != abi::Specialization()) {
    entries_.erase(victim());
    ++replacements_;
  }
  entries_.push_back({key, std::move(contest), now_});
}

bool VariantTable::isFull() const {
  return entries_.size() - std::ranges::count(entries_, abi::Specialization(), &Entry::key) ==
         capacity;
}

std::vector<VariantTable::Entry>::const_iterator VariantTable::victim() const {
  return std::ranges::min_element(entries_, {}, [](const Entry& entry) {
    return std::pair(entry.key == abi::Specialization(), entry.lastWanted);
  });
}

} // namespace lanewise::jit
