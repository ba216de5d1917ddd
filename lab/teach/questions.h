#pragma once

#include <variant>

#include "lab/teach/snapshot.h"

namespace lab::teach {

/// What happened between a question and its `check` line.
struct Outcome {
  const Script& script;
  const Snapshot& before;
  const Snapshot& after;
  ObjectId subject;  ///< The object that the question names, if any.
  size_t pauses;
  size_t full_pauses;
};

/// The same, for one of the Java runs in between.
struct RunOutcome {
  std::string label;
  bool completed = false;
  size_t pauses = 0;
  std::vector<size_t> used_after_full;
};

/// Names of objects or runs, a number, or one word out of a few.
using Answer = std::variant<std::vector<std::string>, size_t, std::string>;

/// Something that a question may ask for. Its answer is never written in the file: it is read from the run.
struct Measure {
  std::string_view name;
  Answer (*of_objects)(const Outcome&) = nullptr;
  bool needs_object = false;
  bool (*holds_of_run)(const RunOutcome& run, std::span<const RunOutcome> all) = nullptr;

  bool is_of_runs() const { return holds_of_run != nullptr; }
};

/// Throws InputError.
const Measure& measure_named(const std::string& name);

}  // namespace lab::teach
