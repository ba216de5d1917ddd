#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cmath>
#include <cstring>
#include <fstream>

#include "lab/report/findings.h"
#include "lab/report/words.h"
#include "workloads/process.h"

namespace lab {
namespace {

/// What a program printed may be any bytes.
std::string printable(const Words& lines) {
  std::string text = boost::locale::conv::utf_to_utf<char>(fmt::to_string(fmt::join(lines, "\n")));
  std::ranges::replace_if(text, [](unsigned char c) { return std::iscntrl(c) != 0 && c != '\n'; }, ' ');
  return text;
}

std::string exit_sentence(const Measurement& run) {
  if (std::isnan(run.exit_status)) return "";
  const int status = static_cast<int>(std::min(run.exit_status, 1e9));
  if (status == 0 && run.outcome == Outcome::crash)
    return "Its exit status was 0, but it left no statistics or log to read.";
  const char* signal = sigabbrev_np(status - workloads::ProcessResult::kSignalled);
  if (status <= workloads::ProcessResult::kSignalled || signal == nullptr)
    return fmt::format("Its exit status was {}.", status);
  return fmt::format("Its exit status was {}, which is the signal SIG{}.", status, signal);
}

std::string limit_sentence(const Run& run, const Results& results) {
  double seconds = std::isnan(run.measured.timeout_seconds) ? results.timeout_seconds : run.measured.timeout_seconds;
  if (std::isnan(seconds)) return "It was killed at the time limit, timeout_seconds.";
  return fmt::format("It was killed at the time limit of {:g} s, which timeout_seconds sets.", seconds);
}

/// A run of the same workload and folder whose output differs: one that is right, if any is.
const Run* counterpart_of(const Run& run, const Results& results) {
  const Run* found = nullptr;
  for (const Run& other : results.runs) {
    if (other.conditions.workload != run.conditions.workload || other.conditions.source != run.conditions.source ||
        other.measured.output_digest == run.measured.output_digest) {
      continue;
    }
    if (other.measured.outcome == Outcome::ok) return &other;
    if (found == nullptr && other.measured.outcome == Outcome::wrong_output) found = &other;
  }
  return found;
}

/// The part of a line around the first byte that differs.
std::string around(const std::optional<std::string>& line, size_t at) {
  constexpr size_t kEachSide = 80;
  if (!line) return "(the output has ended)";
  size_t from = at - std::min(at, kEachSide);
  return (from > 0 ? "..." : "") + line->substr(from, 2 * kEachSide) +
         (line->size() > from + 2 * kEachSide ? "..." : "");
}

std::optional<std::string> next_line(std::istream& in) {
  std::string line;
  return std::getline(in, line) ? std::optional(line) : std::nullopt;
}

void explain_output(Failure& failure, const Run& run, const Run& other) {
  const bool is_right = other.measured.outcome == Outcome::ok;
  if (!is_right)
    failure.text += R"( No output had a majority; if it should vary, give the workload "check_output": false.)";
  std::ifstream own_output(run.place / kOutputFile);
  std::ifstream other_output(other.place / kOutputFile);
  if (!own_output || !other_output) {
    failure.text += " The outputs' files are gone, so what differed is not known.";
    return;
  }
  for (size_t number = 1; own_output || other_output; number++) {
    const auto own = next_line(own_output);
    const auto expected = next_line(other_output);
    if (own == expected) continue;
    size_t at = own && expected ? std::ranges::mismatch(*own, *expected).in1 - own->begin() : 0;
    failure.text += fmt::format(" Line {} is the first that differs from run {} of {}.", number, other.number,
                                other.conditions.label());
    failure.excerpt =
        printable({"this run:  " + around(own, at), (is_right ? "expected:  " : "the other: ") + around(expected, at)});
    return;
  }
  failure.text += " It differs only in the line end after its last line.";
}

void explain(Failure& failure, const Run& run, const Results& results) {
  failure.folder = (std::filesystem::path(run.conditions.source) / run.folder).string();
  failure.text = fmt::format("{} {} on {}, in {} of {}.", failure.config, failure_verb(failure.outcome), failure.where,
                             failure.count, counted(failure.runs, "run"));
  if (failure.outcome == Outcome::wrong_output) {
    if (const Run* other = counterpart_of(run, results)) explain_output(failure, run, *other);
    return;
  }
  failure.excerpt = printable(last_errors(run.place));
  failure.text = sentences(
      {failure.text, failure.outcome == Outcome::timeout ? limit_sentence(run, results) : exit_sentence(run.measured),
       failure.excerpt.empty() ? "" : "These are the last lines of its standard error."});
}

}  // namespace

std::string_view failure_verb(Outcome outcome) {
  constexpr std::array kVerbs = {"ended well", "ran out of memory", "ran out of time", "crashed",
                                 "printed the wrong output"};
  return kVerbs[static_cast<size_t>(outcome)];
}

std::vector<Failure> failures_of(const Analysis& analysis) {
  std::vector<Failure> failures;
  // A wrong output or a crash is a fault, and comes first. To run out of a small heap is expected.
  for (Outcome outcome : {Outcome::wrong_output, Outcome::crash, Outcome::timeout, Outcome::out_of_memory}) {
    for (const Group& group : analysis.groups()) {
      for (const Summary& summary : group.summaries) {
        auto first = std::ranges::find(summary.failed, outcome, [](const Run* run) { return run->measured.outcome; });
        if (first == summary.failed.end()) continue;
        failures.push_back({summary.conditions.label(), group.workload, group.heap, group.title(), outcome,
                            summary.outcomes[static_cast<size_t>(outcome)],
                            summary.completed.size() + summary.failed.size()});
        explain(failures.back(), **first, analysis.results());
      }
    }
  }
  return failures;
}

}  // namespace lab
