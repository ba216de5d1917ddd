#include "gc/barriers/cards.h"

#include <bit>

namespace gc {
namespace {

constexpr size_t kGroupBytes = kCardsPerGroup * kBlockBytes;

/// Calls `visit` with the index of each dirty byte from `first` and before `end`. Most are clean, so it reads eight at
/// a time.
void for_each_dirty(const uint8_t* bytes, size_t first, size_t end, auto visit) {
  static_assert(kCleanCard == 0 && kDirtyCard == 1);
  for (size_t word = align_down(first, sizeof(uint64_t)); word < end; word += sizeof(uint64_t)) {
    for (uint64_t bits = *reinterpret_cast<const uint64_t*>(bytes + word); bits != 0; bits &= bits - 1) {
      if (size_t index = word + std::countr_zero(bits) / 8; index >= first && index < end) visit(index);
    }
  }
}

size_t group_of(Address address) { return block_of(address) / kCardsPerGroup; }

}  // namespace

Cards::Cards(Range heap, SideTables& tables, std::string_view name) : table_({nullptr, heap.end}) {
  tables.declare(name, heap.size() / kBlockBytes);
}

void Cards::dirty(Range range) {
  for (size_t card = block_of(range.begin); block_start(card) < range.end; card++) dirty_card(by_block(), card);
}

std::vector<Range> Cards::dirty_groups(Range range) const {
  std::vector<Range> groups;
  for_each_dirty(by_block(), group_of(range.begin), group_of(align_up(range.end, kGroupBytes)), [&](size_t group) {
    Address begin = block_start(group * kCardsPerGroup);
    groups.push_back({std::max(begin, range.begin), std::min(begin + kGroupBytes, range.end)});
  });
  return groups;
}

void Cards::list_dirty(Range range, std::vector<uint32_t>& cards) const {
  for (Range group : dirty_groups(range)) {
    for_each_dirty(by_block(), block_of(group.begin), block_of(align_up(group.end, kBlockBytes)),
                   [&](size_t card) { cards.push_back(card); });
  }
}

void Cards::clean_all(Range range) {
  for (Range group : dirty_groups(range)) {
    clean(group);
    clean_summary(group);
  }
}

}  // namespace gc
