#pragma once

#include "lab/report/analysis.h"

// What a report says, in plain sentences. Each figure in them is in a table, under the same name.

namespace lab {

struct Finding {
  std::string subject;
  std::string text;
};

/// Which config is best in one respect, by how much, and whether that is shown.
struct Verdict {
  /// It is `shown` if the best is shown to beat every other.
  enum class Status : uint8_t { shown, not_shown, unranked };

  std::string topic;
  Metric metric;
  Status status = Status::unranked;
  std::string best{};  ///< The label of the least, if it is ranked.
  std::string headline{};
  std::string text{};
};

/// The runs of one config, workload and heap that failed in one way, explained by the first of them.
struct Failure {
  std::string config;
  std::string workload;
  std::string heap;
  std::string where;  ///< The title of its group.
  Outcome outcome;
  size_t count;
  size_t runs;
  std::string text{};
  std::string excerpt{};  ///< Lines of its standard error, or of its output.
  std::string folder{};
};

struct Findings {
  std::vector<Finding> alerts;  ///< What must be read before anything else.
  std::string scope;            ///< What the verdicts are of.
  std::vector<Verdict> verdicts;
  std::vector<Finding> answers;  ///< To a goal, about minimum heaps, and between folders.
  std::vector<Finding> warnings;
  std::vector<Failure> failures;
};

/// Throws InputError.
Findings findings_of(const Analysis& analysis);

/// For time, CPU, pauses, latency and memory, as far as they were measured.
std::vector<Verdict> verdicts_of(const Analysis& analysis, const Scope& scope);
std::string scope_sentence(const Scope& scope);

/// Why the results may not carry a conclusion.
std::vector<Finding> warnings_of(const Analysis& analysis);
/// Whether it ran on a JIT compiler that had not finished its work.
bool is_cold_jit(const Summary& summary);

/// As in "ran out of memory".
std::string_view failure_verb(Outcome outcome);
std::vector<Failure> failures_of(const Analysis& analysis);

/// The configs that fail in a later folder where they did not in the first, if there are any.
std::optional<Finding> regression_of(const Analysis& analysis);
/// For each later folder, what changed, or why nothing can be compared.
std::vector<Finding> folder_findings(const Analysis& analysis);

std::vector<std::string> method_notes(const Analysis& analysis);

}  // namespace lab
