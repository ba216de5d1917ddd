#include "gc/barriers/card_table.h"

namespace gc {

std::span<const uint32_t> CardTable::take_dirty(Range objects) {
  taken_.clear();
  cards_.list_dirty(objects, taken_);
  cards_.clean_all(objects);
  return taken_;
}

void CardTable::survey(Survey& survey, Range objects) const {
  for (Address card = objects.begin; card < objects.end && survey.wants_details(); card += kBlockBytes) {
    if (cards_.is_dirty(block_of(card))) survey.dirty_card({card, card + kBlockBytes});
  }
}

}  // namespace gc
