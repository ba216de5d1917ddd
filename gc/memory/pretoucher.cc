#include "gc/memory/pretoucher.h"

#include <algorithm>

namespace gc {
namespace {

constexpr ptrdiff_t kTouchedPerAllocated = 2;
constexpr ptrdiff_t kLeastAtOnce = 64 << 10;
constexpr ptrdiff_t kMostAtOnce = 256 << 10;

}  // namespace

void Pretoucher::expect(std::vector<Range> pages, size_t free_bytes) {
  pages_ = std::move(pages);
  std::erase_if(pages_, [this](Range range) { return range.empty() || huge_.contains(range.begin); });
  ptrdiff_t bytes = 0;
  for (Range range : pages_) bytes += range.end - range.begin;
  // Done a little early, since threads have buffers that they have yet to report.
  due_bytes_ = bytes + kMostAtOnce - kTouchedPerAllocated * static_cast<ptrdiff_t>(free_bytes);
  is_done_ = pages_.empty();
}

void Pretoucher::keep_pace(size_t bytes) {
  if (is_done_ || (due_bytes_ += kTouchedPerAllocated * static_cast<ptrdiff_t>(bytes)) < kLeastAtOnce) return;
  std::unique_lock alone(mutex_, std::try_to_lock);
  if (!alone) return;
  ptrdiff_t now = std::clamp(due_bytes_.load(), kLeastAtOnce, kMostAtOnce);
  due_bytes_ -= now;
  costs_.time(MutatorCost::pretouch, [&] { touch(now); });
}

void Pretoucher::touch(size_t bytes) {
  while (bytes != 0 && !pages_.empty()) {
    Range& rest = pages_.back();
    Range piece{rest.begin, rest.begin + std::min(bytes, rest.size())};
    populate(piece);
    bytes -= piece.size();
    rest.begin = piece.end;
    if (rest.empty()) pages_.pop_back();
  }
  is_done_ = pages_.empty();
}

}  // namespace gc
