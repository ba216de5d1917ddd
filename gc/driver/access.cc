// A mutator's reads and writes of references, beyond the fast paths.

#include "gc/driver/heap_state.h"
#include "gc/heap/watcher.h"
#include "gc/object/slots.h"

namespace gc {

[[gnu::always_inline]] inline void Mutator::timed(size_t slots, auto work) {
  constexpr size_t kManySlots = 1024;
  MutatorCosts& costs = heap_.state().context.journal.costs;
  if (slots >= kManySlots) return costs.time(MutatorCost::barrier, work);
  costs.sample<509>(MutatorCost::barrier, slow_path_calls_, work);
}

[[gnu::always_inline]] inline Ref Mutator::load_unwatched(const Slot& slot, Ref stored) {
  if (!load_check_.applies_to(stored)) return stored;
  if (watcher_ != nullptr) watcher_->counts.slow_loads++;
  Ref value = Ref::null;
  timed(1, [&] { value = slow_paths_->load(slot.place_, stored); });
  return value;
}

Ref Mutator::load_slowly(const Slot& slot, Ref stored) {
  if (watcher_ == nullptr) return load_unwatched(slot, stored);
  watcher_->counts.loads++;
  Ref value = load_unwatched(slot, stored);
  if (watcher_->hears_accesses) watcher_->on_load(slot.place_, value);
  return value;
}

void Mutator::keep_alive(Ref object) {
  if (object == Ref::null) return;
  if (watcher_ != nullptr) watcher_->counts.kept_alive++;
  timed(1, [&] { slow_paths_->keep_alive(object); });
}

void Mutator::store_slowly(Ref object, Slot& slot, Ref value) {
  // An extra generic barrier brings every store here. The collector hears only of those that its own fast path sends.
  bool is_extra = extra_kind_ == BarrierKind::generic && !own_.needs_slow_path(kind_, object, slot.place_);
  if (is_extra && watcher_ != nullptr) {
    store_counted(object, slot, value, watcher_->counts.stores);
    if (watcher_->hears_accesses) watcher_->on_store(object, slot.place_, value);
    return;
  }
  SlowPaths& paths = is_extra ? *extra_slow_paths_ : *slow_paths_;
  timed(1, [&]() __attribute__((always_inline)) {
    paths.before_write(object, {&slot.place_, 1});
    slot.set(kind_ == BarrierKind::load ? stored_form(value) : value);
    paths.after_write(object, {&slot.place_, 1});
  });
  own_.record(kind_, slot.place_, value);
  extra_.record(extra_kind_, slot.place_, value);
  if (watcher_ == nullptr) return;
  watcher_->counts.stores++;
  watcher_->counts.slow_stores++;
  if (watcher_->hears_accesses) watcher_->on_store(object, slot.place_, value);
}

bool Mutator::has_slow_path(Ref object, std::span<Ref> slots) const {
  if (slots.empty()) return false;
  if (kind_ == BarrierKind::field_log) return own_.log_bits.is_any_unlogged(slots);
  return own_.needs_slow_path(kind_, object, slots.front());
}

void Mutator::before_write(Ref object, std::span<Ref> slots) {
  bool is_slow = has_slow_path(object, slots);
  if (is_slow) timed(slots.size(), [&] { slow_paths_->before_write(object, slots); });
  if (watcher_ == nullptr) return;
  watcher_->counts.stores += slots.size();
  watcher_->counts.slow_stores += is_slow ? slots.size() : 0;
}

void Mutator::after_write(Ref object, std::span<Ref> slots) {
  finish_write(object, slots);
  if (watcher_ == nullptr || !watcher_->hears_accesses) return;
  for (Ref& slot : slots) watcher_->on_store(object, slot, load_raw(slot));
}

void Mutator::finish_write(Ref object, std::span<Ref> slots) {
  if (own_.is_marking || kind_ == BarrierKind::generic) {
    timed(slots.size(), [&] { slow_paths_->after_write(object, slots); });
  }
  record_all(own_, kind_, slots);
  if (extra_kind_ != BarrierKind::none) record_all(extra_, extra_kind_, slots);
}

[[gnu::always_inline]] inline void Mutator::record_all(const FastPaths& paths, BarrierKind kind, std::span<Ref> slots) {
  if (kind == BarrierKind::region) {
    RegionMarker marker = paths.regions;
    // Neighbours tend to be on one card and to point into one region, which need be recorded only once.
    size_t last = SIZE_MAX;
    for (Ref& slot : slots) {
      Ref value = load_raw(slot);
      size_t card_and_region = block_of(&slot) << 32 | static_cast<size_t>(value) >> marker.shift;
      if (std::exchange(last, card_and_region) != card_and_region) marker.record(slot, value);
    }
  } else if (kind == BarrierKind::card) {
    for (size_t i = 0; i < slots.size(); i++) {
      if (load_raw(slots[i]) < paths.cards.watched) continue;
      dirty_card(paths.cards.cards, block_of(&slots[i]));
      // The rest of the card needs no look.
      i += (~reinterpret_cast<uintptr_t>(&slots[i]) % kBlockBytes) / sizeof(Ref);
    }
  }
}

Ref Mutator::exchange(Ref object, Slot& slot, Ref value) {
  for (Ref expected = load(slot);;) {
    Ref found = compare_exchange(object, slot, expected, value);
    if (found == std::exchange(expected, found)) return found;
  }
}

/// The comparison is of what a load gives, since the slot may hold another form of the same object, as a stale copy is.
Ref Mutator::compare_exchange(Ref object, Slot& slot, Ref expected, Ref value) {
  before_write(object, {&slot.place_, 1});
  for (Ref stored = slot.get();;) {
    Ref found = own_.load_check.applies_to(stored) ? load_slowly(slot, stored) : stored;
    if (found != expected) return found;
    if (std::atomic_ref(slot.place_).compare_exchange_strong(stored, stored_form(value))) break;
  }
  after_write(object, {&slot.place_, 1});
  return expected;
}

/// Each reference is moved whole, since other threads may be reading it.
void Mutator::copy(Ref object, std::span<Slot> slots, Slot* from) {
  auto move_each = [=](auto read) {
    if (from < slots.data()) {
      for (size_t i = slots.size(); i-- > 0;) slots[i].set(read(from[i]));
    } else {
      for (size_t i = 0; i < slots.size(); i++) slots[i].set(read(from[i]));
    }
  };
  std::span<Ref> places = Slot::places_of(slots);
  if (watcher_ != nullptr && watcher_->hears_accesses) watcher_->on_copy(object, places, reinterpret_cast<Ref*>(from));
  bool is_slow = has_slow_path(object, places);
  if (is_slow) timed(slots.size(), [&] { slow_paths_->before_write(object, places); });
  if (kind_ == BarrierKind::load && (load_check_.is_on || own_.is_marking)) {
    move_each([this](const Slot& slot) { return stored_form(load_unwatched(slot, slot.get())); });
  } else {
    move_each(load_unchecked);
  }
  finish_write(object, places);
  if (watcher_ == nullptr) return;
  watcher_->counts.copies++;
  watcher_->counts.slow_copies += is_slow ? 1 : 0;
  watcher_->counts.copied_slots += slots.size();
}

void Mutator::copy_fields(Ref clone, Ref original) {
  const Type& type = heap_.state().context.types.of(original);
  auto next_reference = type.description->ref_offsets.begin();
  for (size_t offset = kHeaderBytes; offset < type.instance_bytes;) {
    auto is_reference = [&](size_t at) {
      return next_reference != type.description->ref_offsets.end() && *next_reference == at;
    };
    if (is_reference(offset)) {
      store(clone, field<Slot>(clone, offset), load(field<Slot>(original, offset)));
      ++next_reference;
      offset += sizeof(Ref);
    } else if (offset % kWordBytes != 0 || is_reference(offset + sizeof(Ref))) {
      field<uint32_t>(clone, offset) =
          std::atomic_ref(field<uint32_t>(original, offset)).load(std::memory_order_relaxed);
      offset += sizeof(Ref);
    } else {
      field<uint64_t>(clone, offset) =
          std::atomic_ref(field<uint64_t>(original, offset)).load(std::memory_order_relaxed);
      offset += kWordBytes;
    }
  }
}

}  // namespace gc
