// Lab 3: a generational write barrier, solved.

#include "course/labs/generational.h"

namespace gc {
namespace {

class SolvedGenerational final : public GenerationalLab {
 public:
  using GenerationalLab::GenerationalLab;

 private:
  void after_write(Mutator& /*mutator*/, Ref object, std::span<Ref> slots) override {
    if (!is_old(object)) return;
    for (Ref& slot : slots) {
      if (is_young(slot)) remember(slot);
    }
  }

  void trace_remembered_set(Tracer& tracer) override {
    for (Ref* slot : remembered_) tracer.trace_field(*slot);
    remembered_.clear();
  }
};

const Registration<SolvedGenerational> kSolvedGenerational({.name = "solved-generational",
                                                            .summary = "Lab 3: a generational write barrier, solved"});

}  // namespace
}  // namespace gc
