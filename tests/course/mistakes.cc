// The labs as students get them wrong. The option "mistake" chooses how.

#include <csignal>
#include <cstdio>
#include <thread>

#include "course/labs/copying.h"
#include "course/labs/generational.h"
#include "course/labs/mark_sweep.h"

namespace gc {
namespace {

constexpr auto kMistakes = std::to_array<std::string_view>(
    {"no-scan", "no-unmark", "no-sweep", "no-joining", "no-forwarding", "copy-too-late", "old-top", "no-clear",
     "first-slot-only", "no-barrier", "remember-all", "keep-set", "crash", "loop", "print"});
constexpr Option kMistake{
    .name = "mistake", .type = OptionType::choice, .help = "", .alias = "GCMistake", .choices = kMistakes};

template <class Lab>
class Careless : public Lab {
 public:
  using Lab::Lab;

 protected:
  bool makes(std::string_view mistake) const { return mistake_ == mistake; }

 private:
  std::string_view mistake_ = kMistakes[this->heap_.settings.integer(kMistake)];
};

class WrongMarkSweep final : public Careless<MarkSweepLab> {
 public:
  using Careless::Careless;

 private:
  Address take_from_free_list(size_t bytes) override {
    auto fit = std::ranges::find_if(free_list_, [&](auto chunk) { return chunk.second >= bytes; });
    if (fit == free_list_.end()) return nullptr;
    auto chunk = free_list_.extract(fit);
    if (chunk.mapped() > bytes) free_list_[chunk.key() + bytes] = chunk.mapped() - bytes;
    return chunk.key();
  }

  Ref reach(Ref object) override {
    if (!is_marked(object) && !makes("no-scan")) scan_later(object);
    mark(object);
    return object;
  }

  void sweep() override {
    if (makes("crash")) std::raise(SIGSEGV);
    if (makes("print")) std::puts("sweeping");
    while (makes("loop")) std::this_thread::sleep_for(std::chrono::seconds(1));
    for (Ref object : all_objects()) {
      if (!is_marked(object) && !makes("no-sweep")) free_object(object);
      if (!makes("no-unmark")) unmark(object);
    }
  }

  /// It never joins chunks, which is the mistake that is left if it makes no other.
  void add_to_free_list(Address start, size_t bytes) override { free_list_[start] = bytes; }
};

class WrongCopying final : public Careless<CopyingLab> {
 public:
  using Careless::Careless;

 private:
  Ref reach(Ref object) override {
    if (!is_forwarded(object)) {
      size_t bytes = size_of(object);
      Ref copy = ref_at(allocate_copy(bytes));
      if (makes("copy-too-late")) forward(object, copy);
      std::memcpy(address_of(copy), address_of(object), bytes);
      if (makes("no-forwarding")) return copy;
      forward(object, copy);
    }
    return forwardee(object);
  }

  void scan_copies() override {
    for (Address top = to_->top(); scan_pointer_ < top; top = makes("old-top") ? top : to_->top()) {
      scan(ref_at(std::exchange(scan_pointer_, scan_pointer_ + size_of(ref_at(scan_pointer_)))));
    }
  }

  void flip() override {
    std::swap(from_, to_);
    if (!makes("no-clear")) to_->clear();
  }
};

class WrongGenerational final : public Careless<GenerationalLab> {
 public:
  using Careless::Careless;

 private:
  void after_write(Mutator& /*mutator*/, Ref object, std::span<Ref> slots) override {
    for (Ref& slot : makes("first-slot-only") ? slots.first(std::min<size_t>(1, slots.size())) : slots) {
      if ((is_old(object) && !makes("no-barrier")) || makes("remember-all")) remember(slot);
    }
  }

  void trace_remembered_set(Tracer& tracer) override {
    for (Ref* slot : makes("keep-set") ? remembered_ : std::exchange(remembered_, {})) tracer.trace_field(*slot);
  }
};

const Registration<WrongMarkSweep> kMarkSweep({.name = "wrong-mark-sweep", .summary = "", .options = {kMistake}});
const Registration<WrongCopying> kCopying({.name = "wrong-copying", .summary = "", .options = {kMistake}});
const Registration<WrongGenerational> kBarrier({.name = "wrong-generational", .summary = "", .options = {kMistake}});

}  // namespace
}  // namespace gc
