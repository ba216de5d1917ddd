#include "gc/barriers/card_table.h"

#include <array>
#include <utility>

namespace gc {

std::span<const uint32_t> CardTable::take_dirty(Range objects) {
  // Most cards are clean, so they are tested a cache line at a time.
  constexpr size_t kGroup = kCacheLineBytes;
  static constexpr std::array<uint8_t, kGroup> kAllClean{};
  taken_.clear();
  std::span<uint8_t> cards = cards_.entries(objects);
  for (size_t first = 0; first < cards.size(); first += kGroup) {
    std::span<uint8_t> group = cards.subspan(first, std::min(kGroup, cards.size() - first));
    if (group.size() == kGroup && std::memcmp(group.data(), kAllClean.data(), kGroup) == 0) continue;
    size_t count = taken_.size();
    taken_.resize(count + group.size());
    for (uint8_t& card : group) {
      taken_[count] = &card - cards_.by_block();
      count += std::exchange(card, CardMarker::kClean) == CardMarker::kDirty ? 1 : 0;
    }
    taken_.resize(count);
  }
  return taken_;
}

void CardTable::survey(Survey& survey, Range objects) const {
  for (Address card = objects.begin; card < objects.end && survey.wants_details(); card += kBlockBytes) {
    if (cards_.by_block()[block_of(card)] == CardMarker::kDirty) survey.dirty_card({card, card + kBlockBytes});
  }
}

}  // namespace gc
