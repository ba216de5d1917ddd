#pragma once

#include <cstdint>
#include <functional>

#include "gc/object/type_description.h"

namespace gc::check {

/// One thing that a trial did, by the numbers of its objects, where 0 is null. A fault's replay is made of these.
struct Event {
  enum class Kind : uint8_t {
    allocate,  ///< `object`, of `bytes` and `strength`, by mutator `number`.
    litter,    ///< `number` objects of `bytes` each.
    store,     ///< Slot `number` of `object` = `value`.
    refer,     ///< The referent of the new `object` = `value`.
    set_root,  ///< Root `number` = `value`.
    watch,     ///< Weak root `number` = `value`.
    collect_young,
    collect_all,
    collect_soft,
    start_cycle,
    step,  ///< Of `number` units.
    finish_cycle,
  };

  Kind kind;
  uint32_t object = 0;
  uint32_t value = 0;
  size_t number = 0;
  size_t bytes = 0;
  Strength strength = Strength::strong;
};

/// Is told before the collector has its turn, which may never end.
using Witness = std::function<void(const Event&)>;

}  // namespace gc::check
