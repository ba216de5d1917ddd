#include "course/labs/mark_sweep.h"

#include <csignal>
#include <cstdio>
#include <thread>

#include "careless.h"

namespace gc {
namespace {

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

const Registration<WrongMarkSweep> kWrong({.name = "wrong-mark-sweep", .summary = "", .options = {kMistake}});

}  // namespace
}  // namespace gc
