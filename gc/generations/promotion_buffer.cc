#include "gc/generations/promotion_buffer.h"

#include <cstring>

namespace gc {

Address PromotionBuffer::refill(Range& free, size_t bytes) {
  // A worker that is by itself can always give back, and so leaves no gaps. Otherwise a gap is under 2% of a buffer.
  constexpr size_t kShare = 64;
  if (!give_back(free) && free.size() > buffer_bytes_ / kShare) return claim(bytes, bytes).begin;
  retire(free);
  free = claim(bytes, std::max(bytes, buffer_bytes_));
  return bump(free, bytes);
}

void PromotionBuffer::retire(Range& free) {
  if (give_back(free)) return;
  // Zeros read as filler objects, which a card's scan steps over.
  std::memset(free.begin, 0, free.size());
  for (Address word = align_up(free.begin, kBlockBytes); starts_ && word < free.end; word += kBlockBytes) {
    starts_.record(word, kWordBytes);
  }
  filled_bytes_ -= free.size();
  free = {};
}

Range PromotionBuffer::claim(size_t least, size_t most) {
  Range claimed = source_.claim(least, most);
  if (claimed.empty()) too_large_ = least;
  // Page faults cost less in bulk than one by one.
  if (untouched_ != nullptr && claimed.end > untouched_ && claimed.size() > kPageBytes) populate(claimed);
  filled_bytes_ += claimed.size();
  return claimed;
}

bool PromotionBuffer::give_back(Range& free) {
  if (!free.empty() && !source_.take_back(free)) return false;
  filled_bytes_ -= free.size();
  free = {};
  return true;
}

}  // namespace gc
