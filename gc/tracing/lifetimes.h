#pragma once

#include "gc/tracing/compactor.h"

namespace gc {

/// Tells the journal what the last compaction found alive of `fresh`, the objects allocated since the one before.
/// They lay in the order of their birth, so an object's distance from the end was its age in allocated bytes.
inline void record_lifetimes(const Compactor& compactor, Range fresh, Journal& journal) {
  constexpr size_t kYoungestAge = 4096;
  if (fresh.empty()) return;
  Address end = block_start(block_of(fresh.end - 1));
  for (size_t younger = 0, age = kYoungestAge; fresh.begin + age <= end; younger = age, age *= 2) {
    journal.pause().cohorts.push_back({age, age - younger, compactor.packed_distance(end - age, end - younger)});
  }
}

}  // namespace gc
