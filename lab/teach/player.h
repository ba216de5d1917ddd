#pragma once

#include "lab/teach/script.h"

namespace lab::teach {

/// What a Recorder wrote.
struct Recording {
  std::vector<std::string> lines;
  std::string fault;  ///< If the collector crashed or hung, a sentence that says so.
};

/// Plays a scenario on one of its collectors. That happens in a child process, since it may be a student's.
Recording play(const Script& script, const Side& side);

}  // namespace lab::teach
