#include "gc/check/trial.h"

#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <charconv>
#include <utility>

#include "gc/check/shadow_heap.h"
#include "gc/heap/heap_state.h"

namespace gc::check {
namespace {

using Kind = Operation::Kind;
constexpr size_t kPending = Roots<Ref>::kPending;
constexpr size_t kScratch = Roots<Ref>::kScratch;
constexpr size_t kOwners = Roots<Ref>::kOwners;
constexpr std::string_view kCause = "Check";

TypeDescription reference_layout(const char* name, Strength strength) {
  return {name, Shape::instance, 40, 0, {12, 16, 20}, strength, {.referent = 8, .timestamp = 24, .inactive = 20}};
}

/// Every layout that collectors treat differently.
enum Layout : uint8_t { kEmpty, kLink, kNode, kWide, kBytes, kArray, kSoft, kWeak, kFinal, kPhantom, kLayouts };

const TypeDescription& layout_of(size_t layout) {
  static const std::array<TypeDescription, kLayouts> kAll = {
      {{.name = "Empty", .instance_bytes = 8},
       {.name = "Link", .instance_bytes = 16, .ref_offsets = {8}},
       {.name = "Node", .instance_bytes = 24, .ref_offsets = {8, 12, 16}},
       {.name = "Wide", .instance_bytes = 720, .ref_offsets = {8, 252, 256, 700}},
       {.name = "byte[]", .shape = Shape::value_array},
       {.name = "Object[]", .shape = Shape::ref_array, .element_shift = 2},
       reference_layout("SoftReference", Strength::soft),
       reference_layout("WeakReference", Strength::weak),
       reference_layout("FinalReference", Strength::final),
       reference_layout("PhantomReference", Strength::phantom)}};
  return kAll[layout];
}

/// The host. Its mutators take turns on one thread, so they are always stopped when the collector needs them to be.
class Trial final : public Host {
 public:
  Trial(const Settings& settings, Omission omission, const Narrator& narrator, const Witness& witness)
      : heap_(*this, settings),
        state_(heap_.state()),
        shadow_(state_.context, *state_.collector),
        omission_(omission),
        narrator_(narrator),
        witness_(witness) {
    state_.stepper.leave_to_scheduler();
    state_.context.journal.use_clock(clock_ms_);
    for (size_t layout = 0; layout < kLayouts; layout++) types_[layout] = heap_.add_type(layout_of(layout));
    for (auto& mutator : mutators_) mutator.emplace(heap_);
  }

  void run(const Program& program) {
    for (Operation operation : program) {
      clock_ms_ += 0.1;
      operation_ = operation;
      operation.kind < Kind::step ? mutate() : drive_collector();
    }
    shadow_.compare(roots_);
  }

  void stop_mutators() override {}
  void resume_mutators() override {}
  void visit_roots(RootVisitor& visitor) override {
    announce_pause();
    visitor.visit(roots_.strong);
  }
  void visit_weak_roots(RootVisitor& visitor) override { visitor.visit(roots_.weak); }
  void heap_is_corrupt(std::string_view report) override { throw Fault(name_objects(report)); }

  /// Does what a JVM does: links the references into a list through the barrier, and unloads types.
  void finish_collection(Mutator& /*mutator*/, std::span<const Ref> cleared) override {
    std::string_view kind = state_.context.journal.pause().kind;
    announce_pause();
    ShadowHeap::Set allowed = kind == kFullPause ? shadow_.may_survive() : ShadowHeap::Set{};
    shadow_.follow_collection(cleared, roots_);
    for (Ref reference : cleared) {
      write(reference, ShadowHeap::kPendingLink, roots_.strong[kPending], shadow_.roots.strong[kPending]);
      set_root(kPending, reference, id_of(reference));
    }
    shadow_.compare(roots_);
    for (size_t i = 0; i < kOwners; i++) {
      if (owned_types_[i] != 0 && roots_.weak[i] == Ref::null) heap_.remove_type(std::exchange(owned_types_[i], 0));
    }
    if (kind != kFullPause) return;
    if (std::string left = shadow_.leftover(allowed); !left.empty()) throw Fault(left + " after a full collection");
  }

 private:
  template <class... Args>
  void say(fmt::format_string<Args...> format, Args&&... args) {
    if (narrator_) narrator_(fmt::format(format, std::forward<Args>(args)...));
  }

  template <class... Args>
  void act(fmt::format_string<Args...> format, Args&&... args) {
    if (narrator_) say("mutator {}: {}", operation_.mutator, fmt::format(format, std::forward<Args>(args)...));
  }

  void record(const Event& event) {
    if (witness_) witness_(event);
  }

  /// Once for each pause, and as early as can be, so that one that crashes is in the story too.
  void announce_pause() {
    const Pause& pause = state_.context.journal.pause();
    if (pause.kind.empty() || pause.number < next_pause_) return;
    next_pause_ = pause.number + 1;
    say("collector: Pause {}", pause.kind);
    bool clears_soft = operation_.kind == Kind::collect_all && operation_.number % 2 != 0;
    if (pause.kind == kFullPause) record({clears_soft ? Event::Kind::collect_soft : Event::Kind::collect_all});
    if (pause.kind == state_.collector->young_pause_kind()) record({Event::Kind::collect_young});
  }

  static std::string name_of(Id id) { return id == 0 ? "null" : fmt::format("object {}", id); }

  /// The verifier knows objects only by their addresses.
  std::string name_objects(std::string_view report) const {
    std::string named;
    for (size_t at = 0; (at = report.find(" at 0x")) != std::string_view::npos;) {
      uintptr_t address = 0;
      size_t end = std::from_chars(report.data() + at + 6, report.end(), address, 16).ptr - report.data();
      Id id = shadow_.id_at(static_cast<Ref>(address / kWordBytes));
      std::string before(report.substr(0, at));
      boost::replace_last(before, "the object", "object");
      named += id == 0 ? std::string(report.substr(0, end)) : fmt::format("{} {}", before, id);
      report.remove_prefix(end);
    }
    return named + std::string(report);
  }

  Mutator& mutator() { return *mutators_[operation_.mutator]; }
  Ref root(size_t index) const { return roots_.strong[index]; }
  Id id_in(size_t index) const { return shadow_.roots.strong[index]; }
  ShadowHeap::Object& object_in(size_t index) { return shadow_[id_in(index)]; }

  void set_root(size_t index, Ref object, Id id) {
    record({.kind = Event::Kind::set_root, .value = id, .number = index});
    roots_.strong[index] = object;
    shadow_.roots.strong[index] = id;
    // So that no later operation writes to what is not that object.
    if (!shadow_.is_at(id, object)) shadow_.compare(roots_);
  }

  void mutate() {
    auto [kind, who, a, b, number] = operation_;
    switch (kind) {
      case Kind::allocate:
      case Kind::allocate_into:
        return allocate_and_link(a, kind == Kind::allocate);
      case Kind::litter:
        return litter();
      case Kind::store:
        return store(a, b);
      case Kind::erase:
        return store(a, kScratch);
      case Kind::load:
      case Kind::take:
        return load_into(a, b, kind == Kind::take);
      case Kind::drop:
        act("root {} = null", a);
        return set_root(a, Ref::null, 0);
      case Kind::copy_slots:
        return copy_slots(a, b);
      case Kind::refer:
        return refer(a, b);
      case Kind::get:
      case Kind::clear:
        return kind == Kind::get ? get_referent(a, b) : clear_referent(a);
      case Kind::take_pending:
        return take_pending(a);
      case Kind::watch:
        return watch(kOwners + number % (roots_.weak.size() - kOwners), a);
      case Kind::read_watched:
        return read_watched(a, number % roots_.weak.size());
      case Kind::define_type:
      case Kind::instantiate:
        return kind == Kind::define_type ? define_type(number % kOwners, a) : instantiate(a, number % kOwners);
      default:
        act("ends, and another starts");
        mutators_[who].emplace(heap_);
    }
  }

  void drive_collector() {
    switch (operation_.kind) {
      case Kind::step:
        if (state_.collector->has_work()) {
          say("collector: a step of {} units", operation_.number);
          record({.kind = Event::Kind::step, .number = operation_.number});
        }
        state_.stepper.step(mutator(), operation_.number);
        return;
      case Kind::pause:
        state_.stepper.pause(mutator());
        return;
      case Kind::start_cycle:
        if (state_.collector->request_cycle(kCause)) {
          say("collector: a cycle is requested");
          record({Event::Kind::start_cycle});
        }
        state_.stepper.pause(mutator());
        return;
      case Kind::collect_some:
        if (state_.collector->has_young_generation() || operation_.number % 4 == 0) collect_some();
        return;
      case Kind::collect_all:
        return heap_.collect(mutator(), kCause, operation_.number % 2 != 0);
      case Kind::verify:
        say("checker: verifies the heap");
        shadow_.compare(roots_);
        if (std::string fault = heap_.verify(mutator()); !fault.empty()) throw Fault(name_objects(fault));
        return;
      case Kind::reuse:
        return reuse();
      default:
        settle();
    }
  }

  void collect_some() {
    if (state_.collector->ever_collects()) state_.policy.collect_some(mutator(), kCause);
  }

  void finish_cycle() {
    constexpr size_t kUnits = 1000;
    if (state_.collector->has_work() || state_.collector->wanted_pause()) record({Event::Kind::finish_cycle});
    size_t cycles = state_.context.journal.cycles_ended();
    while (cycles == state_.context.journal.cycles_ended()) {
      if (!state_.stepper.pause(mutator()) && !state_.stepper.step(mutator(), kUnits)) return;
    }
  }

  /// One cycle that starts after an object's death must find it, unless young garbage keeps old garbage alive until
  /// it is promoted.
  void settle() {
    finish_cycle();
    bool has_young = state_.collector->has_young_generation();
    for (unsigned rounds = has_young ? 2 * Header::kMaxAge : 1; state_.collector->request_cycle(kCause);) {
      say("checker: lets a whole cycle run");
      ShadowHeap::Set allowed = shadow_.may_survive();
      if (has_young) collect_some();
      finish_cycle();
      std::string left = shadow_.leftover(allowed);
      if (left.empty()) return;
      if (--rounds == 0) throw Fault(left + " after a complete cycle");
    }
  }

  /// A collector that frees nothing, or never joins what it frees, loses no object. It fails here.
  void reuse() {
    if (!state_.collector->ever_collects()) return;
    say("checker: drops all roots");
    // Finalizable objects outlast the first collection.
    for (int twice = 0; twice < 2; twice++) {
      for (size_t i = 0; i < roots_.strong.size(); i++) set_root(i, Ref::null, 0);
      heap_.collect(mutator(), kCause, true);
    }
    size_t room = heap_.usage().max;
    for (size_t bytes : {room / 256, room / 4}) {
      size_t count = 2 * room / bytes;
      say("checker: allocates {} objects of {} bytes as garbage", count, align_down(bytes));
      record({.kind = Event::Kind::litter, .number = count, .bytes = align_down(bytes)});
      for (size_t i = 0; i < count; i++) {
        if (mutator().allocate_array(types_[kBytes], align_down(bytes) - kArrayDataOffset, 0) != Ref::null) continue;
        throw Fault(fmt::format(
            "there was no room for {} bytes in a heap of {} with nothing alive, so {}", align_down(bytes), room,
            heap_.usage().used > room / 2 ? "garbage is not freed"
                                          : "free memory is lost, or is not joined with its free neighbours"));
      }
    }
  }

  /// Returns false if memory has run out.
  bool allocate(size_t into, ShadowHeap::Object object) {
    const TypeDescription& layout = *object.layout;
    Ref place = layout.shape == Shape::instance
                    ? mutator().allocate(object.type, layout.instance_bytes)
                    : mutator().allocate_array(object.type, object.length, layout.element_shift);
    if (place == Ref::null) return false;
    Id id = shadow_.adopt(place, object);
    record({.kind = Event::Kind::allocate,
            .object = id,
            .number = operation_.mutator,
            .bytes = heap_.size_of(place),
            .strength = layout.strength});
    set_root(into, place, id);
    act("{}object {}, a new {}{}", into == kScratch ? "" : fmt::format("root {} = ", into), id, layout.name,
        layout.shape == Shape::instance ? "" : fmt::format(" of length {}", object.length));
    return true;
  }

  /// Most objects are small. A few span several cards, and a very few are large for the heap.
  ShadowHeap::Object choose_object() const {
    constexpr std::array kCommon = {kEmpty, kLink, kLink, kNode, kNode, kNode, kNode, kWide, kBytes, kArray, kArray};
    size_t number = operation_.number;
    Layout layout = kCommon[number % kCommon.size()];
    number /= kCommon.size();
    size_t longest = number % 128 == 0 ? 20'000 : number % 8 == 0 ? 700 : 6;
    if (layout == kArray) longest = std::min<size_t>(longest, 3000);
    return {types_[layout], &layout_of(layout), static_cast<uint32_t>(number * 7919 / 8 % longest)};
  }

  void allocate_and_link(size_t a, bool takes_root) {
    if (!allocate(kScratch, choose_object())) return;
    if (takes_root) {
      if (id_in(a) != 0) store(kScratch, a);
      act("root {} = object {}", a, id_in(kScratch));
      set_root(a, root(kScratch), id_in(kScratch));
    } else {
      store(a, kScratch);
    }
    set_root(kScratch, Ref::null, 0);
  }

  void litter() {
    size_t count = 1 + operation_.number % 64;
    auto length = static_cast<uint32_t>(8 << (operation_.number / 64 % 8));
    act("allocates {} byte[] of length {} as garbage", count, length);
    record({.kind = Event::Kind::litter, .number = count, .bytes = array_bytes(length, 0)});
    for (size_t i = 0; i < count; i++) mutator().allocate_array(types_[kBytes], length, 0);
  }

  /// Runs `change` on some slots, within the barrier.
  void with_barrier(Ref holder, std::span<Ref> slots, auto change) {
    if (omission_ != Omission::before_write) mutator().before_write(holder, slots);
    change();
    if (omission_ != Omission::after_write) mutator().after_write(holder, slots);
  }

  void write(Ref holder, Ref& slot, Ref value) {
    if (omission_ != Omission::none) return with_barrier(holder, {&slot, 1}, [&] { store_raw(slot, value); });
    gc::with_barrier(heap_.barrier_kind(), [&](auto barrier) { barrier.store(mutator(), holder, slot, value); });
  }

  void write(Ref holder, size_t index, Ref value, Id id) {
    record({Event::Kind::store, id_of(holder), id, index});
    write(holder, shadow_.slot_of(holder, index), value);
    shadow_[id_of(holder)].slots[index] = id;
  }

  Ref read_weak(Ref& slot) { return omission_ == Omission::weak_read ? load(slot) : mutator().load_weak(slot); }

  /// One that the program may use, if there is any. A long array has few in use, so that loads find what was stored.
  std::optional<size_t> choose_slot(const ShadowHeap::Object& holder) const {
    if (holder.slots.empty()) return {};
    if (holder.layout->strength != Strength::strong) return 0;
    size_t choices = std::min<size_t>(holder.slots.size(), 6);
    return choices == 1 ? 0 : operation_.number % choices * (holder.slots.size() - 1) / (choices - 1);
  }

  void store(size_t holder, size_t value) {
    std::optional<size_t> index = choose_slot(object_in(holder));
    if (!index) return;
    act("slot {} of object {} = {}", *index, id_in(holder), name_of(id_in(value)));
    write(root(holder), *index, root(value), id_in(value));
  }

  void load_into(size_t into, size_t holder, bool erases) {
    std::optional<size_t> index = choose_slot(object_in(holder));
    Id id = index ? object_in(holder).slots[*index] : 0;
    if (!index || id == 0) return;
    act("root {} = object {}, from slot {} of object {}", into, id, *index, id_in(holder));
    Ref object = load(shadow_.slot_of(root(holder), *index));
    if (erases) store(holder, kScratch);
    set_root(into, object, id);
  }

  void copy_slots(size_t target, size_t source) {
    ShadowHeap::Object& to = object_in(target);
    ShadowHeap::Object from = object_in(source);
    if (to.type != types_[kArray] || from.type != types_[kArray] || to.length == 0) return;
    size_t first = operation_.number % to.length;
    size_t count = std::min<size_t>(to.length - first, from.length);
    act("copies {} slots of object {} to object {}, from its slot {} on", count, id_in(source), id_in(target), first);
    for (size_t i = 0; i < count; i++) {
      if (to.slots[first + i] != from.slots[i]) record({Event::Kind::store, id_in(target), from.slots[i], first + i});
    }
    std::span<Ref> slots(elements_of<Ref>(root(target)) + first, count);
    with_barrier(root(target), slots,
                 [&] { std::memmove(slots.data(), elements_of<Ref>(root(source)), slots.size_bytes()); });
    std::copy_n(from.slots.data(), count, to.slots.data() + first);
  }

  Ref& referent_in(size_t index) { return field<Ref>(root(index), object_in(index).layout->reference.referent); }

  void refer(size_t into, size_t referent) {
    size_t layout = kSoft + operation_.number % 4;
    if (id_in(referent) == 0 || !allocate(kScratch, {types_[layout], &layout_of(layout)})) return;
    act("root {} = object {}, whose referent is object {}", into, id_in(kScratch), id_in(referent));
    record({Event::Kind::refer, id_in(kScratch), id_in(referent)});
    write(root(kScratch), referent_in(kScratch), root(referent));
    object_in(kScratch).referent = id_in(referent);
    set_root(into, root(kScratch), id_in(kScratch));
    set_root(kScratch, Ref::null, 0);
  }

  /// As in Java, a final reference shows its referent only once it has been handed over, and a phantom one never.
  void get_referent(size_t into, size_t holder) {
    const ShadowHeap::Object& reference = object_in(holder);
    if (reference.referent == 0 || reference.layout->strength == Strength::phantom) return;
    if (reference.layout->strength == Strength::final && reference.slots[ShadowHeap::kInactive] == 0) return;
    act("root {} = object {}, the referent of object {}", into, reference.referent, id_in(holder));
    field<int64_t>(root(holder), reference.layout->reference.timestamp) = heap_.soft_clock();
    set_root(into, read_weak(referent_in(holder)), reference.referent);
  }

  void clear_referent(size_t holder) {
    if (std::exchange(object_in(holder).referent, 0) == 0) return;
    act("clears the referent of object {}", id_in(holder));
    write(root(holder), referent_in(holder), Ref::null);
  }

  void take_pending(size_t into) {
    if (id_in(kPending) == 0) return;
    act("root {} = object {}, which was handed over", into, id_in(kPending));
    set_root(into, root(kPending), id_in(kPending));
    constexpr size_t kLink = ShadowHeap::kPendingLink;
    set_root(kPending, load(shadow_.slot_of(root(into), kLink)), object_in(into).slots[kLink]);
    write(root(into), kLink, Ref::null, 0);
  }

  void watch(size_t weak_root, size_t object) {
    act("weak root {} = {}", weak_root, name_of(id_in(object)));
    record({.kind = Event::Kind::watch, .value = id_in(object), .number = weak_root});
    roots_.weak[weak_root] = root(object);
    shadow_.roots.weak[weak_root] = id_in(object);
  }

  void read_watched(size_t into, size_t weak_root) {
    Id id = shadow_.roots.weak[weak_root];
    if (id == 0) return;
    act("root {} = object {}, from weak root {}", into, id, weak_root);
    set_root(into, read_weak(roots_.weak[weak_root]), id);
  }

  void define_type(size_t index, size_t owner) {
    if (owned_types_[index] != 0 || id_in(owner) == 0) return;
    act("defines a type that object {} owns", id_in(owner));
    owned_types_[index] = heap_.add_type(layout_of(kNode));
    heap_.set_owner(owned_types_[index], root(owner));
    watch(index, owner);
  }

  void instantiate(size_t into, size_t index) {
    if (owned_types_[index] == 0) return;
    read_watched(into, index);
    Id owner = id_in(into);
    if (allocate(into, {.type = owned_types_[index], .layout = &layout_of(kNode), .owner = owner})) {
      act("(the type of object {} is owned by object {})", id_in(into), owner);
    }
  }

  double clock_ms_ = 0;
  Heap heap_;
  Heap::State& state_;
  ShadowHeap shadow_;
  Omission omission_;
  const Narrator& narrator_;
  const Witness& witness_;
  size_t next_pause_ = 0;
  std::array<std::optional<Mutator>, kMutators> mutators_;
  std::array<TypeId, kLayouts> types_{};
  std::array<TypeId, kOwners> owned_types_{};
  Roots<Ref> roots_;
  Operation operation_{};
};

}  // namespace

std::string run_trial(const Settings& settings, const Program& program, Omission omission, const Narrator& narrator,
                      const Witness& witness) {
  try {
    Trial(settings, omission, narrator, witness).run(program);
    return "";
  } catch (const Fault& fault) {
    return fault.what();
  }
}

}  // namespace gc::check
