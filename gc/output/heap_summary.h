#pragma once

#include <string>
#include <vector>

namespace gc {

class Collector;
class HeapContext;

/// The lines that HotSpot prints under "Heap": each generation and space, with its addresses.
/// The world must be stopped.
std::vector<std::string> summarise_heap(const HeapContext& heap, const Collector& collector);

}  // namespace gc
