#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace lab::teach {

/// Runs a scenario, given as the lines of its file (docs/teaching.md), and writes the page that steps through it.
///
///     title Seed 12 on my-collector
///     collector my-collector              a preset or a config file, then flags or OPTION=VALUE
///     heap 64k
///     new 7 size=32 slots=2               a root holds it; a name is up to 8 letters and digits
///     new 12 in=7                         7 holds it, and no root does
///     new W weak=12                       or soft=, final=, phantom=
///     link 7 12 slot=1                    also: unlink 7 12, hold 12, drop 7
///     collect                             also: collect young, collect soft, cycle, step 3, finish
///     say Any remark.
///
/// The collector runs in a child process, so a crash or an endless loop is the last step of the page, as a lost object
/// or a stale reference is. Returns that fault, or "" if there was none. Throws InputError, as it does past 200
/// named objects or 2,000 lines.
std::string write_replay(const std::vector<std::string>& lines, const std::filesystem::path& page);

}  // namespace lab::teach
