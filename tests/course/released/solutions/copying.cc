// Lab 2: Cheney's copying collector, solved.

#include "course/labs/copying.h"

namespace gc {
namespace {

class SolvedCopying final : public CopyingLab {
 public:
  using CopyingLab::CopyingLab;

 private:
  Ref reach(Ref object) override {
    if (is_forwarded(object)) return forwardee(object);
    size_t bytes = size_of(object);
    Address place = allocate_copy(bytes);
    std::memcpy(place, address_of(object), bytes);
    forward(object, ref_at(place));
    return ref_at(place);
  }

  void scan_copies() override {
    while (scan_pointer_ < to_->top()) {
      Ref copy = ref_at(scan_pointer_);
      scan(copy);
      scan_pointer_ += size_of(copy);
    }
  }

  void flip() override {
    from_->clear();
    std::swap(from_, to_);
  }
};

const Registration<SolvedCopying> kSolvedCopying({.name = "solved-copying",
                                                  .summary = "Lab 2: Cheney's copying collector, solved"});

}  // namespace
}  // namespace gc
