#pragma once

#include <filesystem>

#include "gc/check/checker.h"

// What `gclab check` gives a student and a teacher, besides its text.

namespace lab {

/// The page that replays a failure.
struct Replay {
  std::filesystem::path page;
  bool shows_fault = false;
};

/// Runs a failure's operations as a scenario, and writes its page. That is a likeness: a scenario has no type owners
/// and no list of references that were handed over, and it lays objects out in its own way. Throws InputError.
Replay replay(const gc::check::Plan& plan, const gc::check::Failure& failure, const std::filesystem::path& page);

/// The verdict, as JSON.
std::string grade(const gc::check::Plan& plan, const std::optional<gc::check::Failure>& failure,
                  const std::optional<Replay>& replay);

}  // namespace lab
