#include "course/labs/generational.h"

#include "careless.h"

namespace gc {
namespace {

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

const Registration<WrongGenerational> kWrong({.name = "wrong-generational", .summary = "", .options = {kMistake}});

}  // namespace
}  // namespace gc
