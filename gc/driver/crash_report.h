#pragma once

#include <string>

namespace gc {

class Heap;
class Mutator;

/// Says where the program was. `requester` has stopped the world, or is null. It runs on the faulting thread,
/// and may fault in turn.
using ProgramDescriber = std::string (*)(const Mutator* requester);

/// While one exists, a fatal signal first prints what the heap was doing to standard error, and notes it in the log.
/// A signal that the process handles already, as under a sanitizer, is left alone. There may be one at a time.
class CrashReport {
 public:
  explicit CrashReport(Heap& heap, ProgramDescriber describe_program = nullptr);
  ~CrashReport();
  CrashReport(const CrashReport&) = delete;
  CrashReport& operator=(const CrashReport&) = delete;
};

}  // namespace gc
