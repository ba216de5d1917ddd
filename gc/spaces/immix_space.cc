#include "gc/spaces/immix_space.h"

#include <cstring>
#include <tuple>
#include <utility>

namespace gc {
namespace {

/// A bit for each of the eight lines whose marks begin at `words`, which is set if it has any.
uint64_t lines_of(const uint64_t* words) {
  static_assert(BlockSpace::kLineBytes == 16 * kWordBytes);
  using Marks [[gnu::vector_size(16)]] = uint16_t;
  using Flags [[gnu::vector_size(8)]] = int8_t;
  constexpr uint64_t kOwnBitOfEachByte = 0x8040'2010'0804'0201;
  constexpr uint64_t kSumBytes = 0x0101'0101'0101'0101;
  Marks marks;
  std::memcpy(&marks, words, sizeof(marks));
  auto flags = std::bit_cast<uint64_t>(__builtin_convertvector(marks != 0, Flags));
  return (flags & kOwnBitOfEachByte) * kSumBytes >> 56;
}

}  // namespace

BlockUse marked_lines(const MarkTable& marks, Range block) {
  constexpr size_t kLinesPerWord = kBlockBytes / BlockSpace::kLineBytes;
  BlockUse use{.live_bytes = count_marks(marks, block) * kWordBytes};
  if (use.live_bytes == 0) return use;
  std::span<const uint64_t> words = marks.entries(block);
  for (size_t line = 0; line < words.size() * kLinesPerWord; line += 8) {
    use.lines.words[line / 64] |= lines_of(&words[line / kLinesPerWord]) << (line % 64);
  }
  return use;
}

size_t ImmixSpace::bytes_without_headroom(size_t heap_bytes, double headroom_percent) {
  auto headroom = static_cast<size_t>(static_cast<double>(heap_bytes) * (headroom_percent / 100));
  return align_down(heap_bytes - headroom, block_bytes_for(heap_bytes));
}

ImmixSpace::ImmixSpace(HeapContext& heap, Range range, size_t capacity)
    : BlockSpace(heap, range, capacity),
      marks_(range, heap.tables, "marks"),
      fates_(reinterpret_cast<uintptr_t>(range.end) / block_bytes() + 1) {
  heap.tables.declare("blocks", range.size() / block_bytes() * sizeof(Fate));
  prepare_table(marks_.memory_of(range));
}

Fates ImmixSpace::fates() const { return {fates_.as<Fate>(), block_shift() - std::countr_zero(kWordBytes)}; }

MarkBits ImmixSpace::start_marking() {
  marks_.clear(used_range());
  return marks();
}

void ImmixSpace::start_whole_trace() {
  start_marking();
  for_each_block([&](Range memory, const Block& block) {
    Fate fate = block.is_candidate ? Fate::evacuate : Fate::mark;
    // A large object may reach into the chosen run from outside it.
    if (block.had_large_object) fate = chosen_run_.empty() ? Fate::mark : Fate::either;
    fates().set(ref_at(memory.begin), block.pins != 0 ? Fate::mark : fate);
  });
}

void ImmixSpace::start_young_trace() {
  for (Address begin : new_blocks()) {
    const Block& fresh = block(begin);
    bool moves = fresh.state == State::young && fresh.pins == 0 && !fresh.had_large_object;
    fates().set(ref_at(begin), moves ? Fate::evacuate : Fate::mark);
  }
}

BlockUse ImmixSpace::end_trace(Range block) const {
  bool is_evacuated = fates().of(ref_at(block.begin)) == Fate::evacuate;
  fates().set(ref_at(block.begin), Fate::skip);
  return is_evacuated ? BlockUse{} : marked_lines(marks_, block);
}

void ImmixSpace::sweep_whole() {
  chosen_run_ = {};
  sweep([this](Range block) { return end_trace(block); });
}

std::vector<Address> ImmixSpace::sweep_young() {
  std::vector<Address> with_survivors;
  sweep_new([&](Range memory) {
    BlockUse use = end_trace(memory);
    if (use.live_bytes > block(memory.begin).live_bytes) with_survivors.push_back(memory.begin);
    return use;
  });
  return with_survivors;
}

/// Copies fill a block but for one object, so to three quarters at least.
size_t ImmixSpace::sure_fill() const { return block_bytes() * 3 / 4; }

/// The blocks that are worth evacuating, the one with the most to gain first.
std::vector<Address> ImmixSpace::rank_blocks(auto gain_of) const {
  std::vector<Address> ranked;
  for_each_block([&](Range memory, const Block& block) {
    if (block.live_bytes <= sure_fill() && !block.had_large_object) ranked.push_back(memory.begin);
  });
  std::ranges::sort(ranked, std::greater(), [&](Address begin) { return gain_of(block(begin)); });
  return ranked;
}

std::vector<Address> ImmixSpace::emptiest_blocks() const {
  return rank_blocks([this](const Block& block) { return block_bytes() - block.live_bytes; });
}

/// If room ran out, each candidate would keep a few objects, none would become free, and the headroom would be gone.
void ImmixSpace::choose_first(std::span<const Address> ranked, size_t room_bytes, size_t most_hole_bytes) {
  size_t blocks = room_bytes / block_bytes();
  size_t room = (blocks - blocks / kBlocksPerHelper) * sure_fill();
  size_t hole_bytes = 0;
  for (Address begin : ranked) {
    if (block(begin).live_bytes > room || hole_bytes > most_hole_bytes) break;
    room -= block(begin).live_bytes;
    hole_bytes += block(begin).hole_bytes;
    set_candidate(begin, true);
  }
}

void ImmixSpace::choose_emptiest(size_t room_bytes) { choose_first(emptiest_blocks(), room_bytes, SIZE_MAX); }

void ImmixSpace::choose_to_fill_holes() {
  // Many a hole is too short for the object whose turn it is.
  constexpr size_t kHoleBytesPerByte = 2;
  size_t live_bytes = 0;
  for (Address begin : emptiest_blocks()) {
    live_bytes += block(begin).live_bytes;
    if (live_bytes * kHoleBytesPerByte + block(begin).hole_bytes > unused_hole_bytes()) break;
    set_candidate(begin, true);
  }
}

void ImmixSpace::choose_for_next_collection(size_t wanted_bytes, size_t useless_hole_bytes) {
  constexpr size_t kShare = 4;
  // Allocation cannot use the dead part of a line in use, and wastes about a line at the end of each hole.
  auto wasted_bytes = [this](const Block& block) {
    return block_bytes() - block.hole_bytes - block.live_bytes + block.holes * kLineBytes;
  };
  size_t free_bytes = capacity() - std::min(line_bytes(), capacity());
  choose_first(rank_blocks(wasted_bytes), headroom_bytes(), useless_hole_bytes + free_bytes / kShare);
  if (has_room_for(wanted_bytes)) return;
  for_each_block([this](Range memory, const Block& /*block*/) { set_candidate(memory.begin, false); });
}

void ImmixSpace::choose_run(size_t bytes) {
  // A large object may find no place to go, so a run that may have one is the last resort. Least likely to move is one
  // that fills whole blocks, and reaches into their neighbours.
  auto is_filled = [this](Address begin) {
    return range().contains(begin) && block(begin).had_large_object && block(begin).live_bytes == block_bytes();
  };
  auto cost_of = [&](Address begin) -> size_t {
    if (!block(begin).had_large_object) return block(begin).live_bytes;
    bool may_be_longer = is_filled(begin - block_bytes()) || is_filled(begin) || is_filled(begin + block_bytes());
    return block(begin).live_bytes + range().size() * (may_be_longer ? bytes / block_bytes() + 2 : 1);
  };
  size_t run_bytes = align_up(bytes, block_bytes());
  size_t least_cost = SIZE_MAX;
  size_t cost = 0;
  for (Address end = range().begin + block_bytes(); end <= range().end; end += block_bytes()) {
    cost += cost_of(end - block_bytes());
    if (end < range().begin + run_bytes) continue;
    if (cost < least_cost) std::tie(least_cost, chosen_run_) = std::pair(cost, Range{end - run_bytes, end});
    cost -= cost_of(end - run_bytes);
  }
  for (Address begin = chosen_run_.begin; begin < chosen_run_.end; begin += block_bytes()) {
    set_candidate(begin, block(begin).state != State::free);
  }
}

Range ImmixSpace::allocation_around(Ref object) const {
  if (!used_range().contains(object)) return {};
  return is_new(object) || marks().is_marked(object) ? Range{address_of(object), used_range().end} : Range{};
}

}  // namespace gc
