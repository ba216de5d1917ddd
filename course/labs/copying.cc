// Lab 2: Cheney's copying collector. Copy this file to a folder of your own, and write each function that calls
// not_written(). What you can use is in the header below, and docs/labs.md has the steps.

#include "course/labs/copying.h"

namespace gc {
namespace {

class LabCopying final : public CopyingLab {
 public:
  using CopyingLab::CopyingLab;

 private:
  /// Is called for each reference to an object in from-space, and returns its one copy. The first time, it makes that
  /// copy: see size_of(), allocate_copy(), std::memcpy() and forward(). ref_at() and address_of() convert between a Ref
  /// and an Address.
  Ref reach([[maybe_unused]] Ref object) override { not_written("reach"); }

  /// Calls scan() for each copy from `scan_pointer_` up to `to_->top()`. Scanning calls reach(), which moves that top.
  void scan_copies() override { not_written("scan_copies"); }

  /// Empties from-space with clear(), and has the two spaces change roles.
  void flip() override { not_written("flip"); }
};

const Registration<LabCopying> kLabCopying({.name = "lab-copying", .summary = "Lab 2: Cheney's copying collector"});

}  // namespace
}  // namespace gc
