#include "lab/experiments/confirmation.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>

#include "lab/report/estimates.h"

namespace lab {
namespace {

using Runs = std::vector<Run>;

/// If fresh runs fail this many settings in turn, the bounds lie within the noise.
constexpr size_t kMostTests = 3;
/// The chance of a false lead anywhere in a report. It is small because it adds to that of the report's differences.
constexpr double kFalseLeadChance = 0.01;

/// A config in a heap, with the runs of the experiment or with fresh ones.
struct Candidate {
  Trial trial;
  Runs runs{};
  double value = kNotMeasured;
};

bool is_starved(const Candidate& candidate) {
  return std::ranges::any_of(candidate.runs, [](const Run& run) { return run.measured.starved; });
}

/// The search for the best setting of one workload and heap.
class Search {
 public:
  Search(const Goal& goal, int fresh_runs, double chance, const FreshRun& fresh_run, Confirmation& into)
      : goal_(goal), fresh_runs_(fresh_runs), chance_(chance), fresh_run_(fresh_run), into_(into) {}

  void choose_among(std::vector<Candidate> candidates) {
    const Conditions place = candidates[0].runs[0].conditions;
    const size_t count = candidates.size();
    was_starved_ = std::ranges::any_of(candidates, is_starved);
    const std::string first_miss = fmt::format("{} {}", name_of(candidates[0]), miss_of(candidates[0].runs));
    std::erase_if(candidates, [&](const Candidate& each) { return !miss_of(each.runs).empty(); });
    for (Candidate& each : candidates) each.value = goal_.least.of_runs(each.runs);
    std::ranges::sort(candidates, {}, [](const Candidate& each) { return std::pair(each.value, each.trial); });

    choice_ = {.workload = place.workload, .heap = spans_heaps() ? "" : place.heap, .config = ""};
    choice_.subject =
        "The goal for " + place.workload + (spans_heaps() || place.heap == "own" ? "" : " in " + place.heap);
    choice_.text = fmt::format("It is {}. Of {} settings, {} qualified.", goal_.text(), count, candidates.size());
    if (candidates.empty()) choice_.text += fmt::format(" For one, {}.", first_miss);
    Runs fresh;
    for (size_t i = 0; i < std::min(candidates.size(), kMostTests) && fresh.empty(); i++) {
      fresh = test(candidates[i], i + 1 < candidates.size() ? &candidates[i + 1] : nullptr);
    }
    if (fresh.empty()) choice_.text += " So no setting is named.";
    if (was_starved_ && needs_quiet()) {
      choice_.is_confirmed = false;
      choice_.text += " The machine was too busy for these times to be trusted.";
    }
    add_row(fresh);
    into_.choices.push_back(choice_);
  }

 private:
  bool spans_heaps() const { return goal_.least.of == Quantity::Of::heap; }

  std::vector<Quantity> quantities() const {
    std::vector<Quantity> all = {goal_.least};
    for (const Goal::Bound& bound : goal_.bounds) {
      if (bound.quantity.key != goal_.least.key) all.push_back(bound.quantity);
    }
    return all;
  }

  bool needs_quiet() const { return std::ranges::any_of(quantities(), &Quantity::needs_quiet); }

  std::string name_of(const Candidate& candidate) const {
    const Conditions& conditions = candidate.runs[0].conditions;
    return conditions.config + (spans_heaps() ? " in " + conditions.heap : "");
  }

  /// Why the runs do not meet the goal, or empty if they do.
  std::string miss_of(const Runs& runs) const {
    for (const Run& run : runs) {
      if (run.measured.outcome != Outcome::ok) return "had the outcome " + lab::name_of(run.measured.outcome);
    }
    if (std::isnan(goal_.least.of_runs(runs))) return "did not measure its " + goal_.least.name;
    for (const auto& [quantity, limit] : goal_.bounds) {
      const double value = quantity.of_runs(runs);
      if (std::isnan(value)) return "did not measure its " + quantity.name;
      if (value >= limit) return fmt::format("had a {} of {}", quantity.name, quantity.format(value));
    }
    return "";
  }

  /// They take turns to go first.
  void run_afresh(std::vector<Candidate>& pair) {
    for (int run = 1; run <= fresh_runs_; run++) {
      for (size_t turn = 0; turn < pair.size(); turn++) {
        Candidate& each = pair[(turn + run) % pair.size()];
        Trial trial = each.trial;
        trial.run = run;
        each.runs.push_back(into_.runs.emplace_back(fresh_run_(trial, pair[0].trial)));
      }
    }
    was_starved_ |= std::ranges::any_of(pair, is_starved);
  }

  /// Returns the leader's fresh runs if they meet the goal.
  Runs test(const Candidate& leader, const Candidate* rival) {
    std::vector<Candidate> pair = {{leader.trial}};
    if (rival != nullptr) pair.push_back({rival->trial});
    run_afresh(pair);
    const Runs& fresh = pair[0].runs;
    if (const std::string miss = miss_of(fresh); !miss.empty()) {
      choice_.text += fmt::format(" {} led, but in fresh runs it {}.", name_of(leader), miss);
      return {};
    }
    const bool has_rival = rival != nullptr && miss_of(pair[1].runs).empty();
    const int lead = has_rival ? lead_of(fresh, pair[1].runs) : 0;
    choice_.config = fresh[0].conditions.config;
    choice_.heap = fresh[0].conditions.heap;
    choice_.is_confirmed = lead >= 0 && !(was_starved_ && needs_quiet());
    is_lead_shown_ = lead > 0 && choice_.is_confirmed;
    const char* verdict = has_rival && lead == 0 ? "confirm that it qualifies" : "confirm it";
    choice_.text += fmt::format(" The best was {}. Fresh runs ({}) {}: {}.", name_of(leader), fresh.size(),
                                choice_.is_confirmed ? verdict : "do not confirm it", figures_of(fresh));
    if (has_rival) choice_.text += rival_sentence(pair[1], lead);
    return fresh;
  }

  std::string rival_sentence(const Candidate& rival, int lead) const {
    const char* verdict = lead > 0 ? "which was shown to be more" : "which was shown to be less";
    if (lead == 0 || (was_starved_ && needs_quiet())) verdict = "and no difference was shown";
    return fmt::format(" Beside them the next best, {}, had {}, {}.", name_of(rival),
                       figure_of(goal_.least, rival.runs), verdict);
  }

  /// 1 if the leader is shown to be better, and -1 if the rival is: by a t test of the logarithms, paired by round.
  int lead_of(const Runs& leader, const Runs& rival) const {
    std::vector<double> logarithms(leader.size());
    for (size_t i = 0; i < leader.size(); i++) {
      logarithms[i] = std::log(goal_.least.of_runs({&rival[i], 1}) / goal_.least.of_runs({&leader[i], 1}));
    }
    const Estimate gap = estimate(logarithms);
    if (gap.count < 2) return 0;
    const double t =
        boost::math::quantile(boost::math::students_t(static_cast<double>(gap.count - 1)), 1 - chance_ / 2);
    if (!(std::abs(gap.mean) > t * gap.standard_error)) return 0;
    return gap.mean > 0 ? 1 : -1;
  }

  static std::string figure_of(const Quantity& quantity, const Runs& runs) {
    std::string text = quantity.format(quantity.of_runs(runs));
    if (quantity.of != Quantity::Of::mean || runs.size() < 2) return text;
    std::vector<double> values;
    for (const Run& run : runs) values.push_back(run.measured.*quantity.figure);
    const std::string mean = text.substr(0, text.find(' '));
    const size_t decimals = mean.size() - std::min(mean.find('.'), mean.size() - 1) - 1;
    return fmt::format("{} ± {:.{}f}{}", mean, estimate(values).margin / (quantity.is_size() ? kMegabyte : 1), decimals,
                       text.substr(mean.size()));
  }

  std::string figures_of(const Runs& runs) const {
    std::vector<std::string> parts;
    for (const Quantity& quantity : quantities()) parts.push_back(quantity.name + " " + figure_of(quantity, runs));
    return fmt::to_string(fmt::join(parts, ", "));
  }

  void add_row(const Runs& fresh) {
    Table::Row row = {text_field("workload", choice_.workload), text_field("heap", choice_.heap),
                      text_field("config", choice_.config),
                      text_field("confirmed", choice_.is_confirmed ? "true" : "false"),
                      text_field("lead_shown", is_lead_shown_ ? "true" : "false")};
    for (const Quantity& quantity : quantities()) {
      row.push_back(number_field(quantity.key, fresh.empty() ? kNotMeasured : quantity.of_runs(fresh),
                                 quantity.is_size() ? 0 : 4));
    }
    into_.table.add(row);
  }

  const Goal& goal_;
  const int fresh_runs_;
  const double chance_;
  const FreshRun& fresh_run_;
  Confirmation& into_;
  Choice choice_;
  bool is_lead_shown_ = false;
  bool was_starved_ = false;
};

}  // namespace

int fresh_runs_of(const Experiment& experiment) {
  constexpr int kLeast = 3;
  return experiment.goal && experiment.goal->runs != 0 ? experiment.goal->runs : std::max(experiment.runs, kLeast);
}

Confirmation confirm(const Experiment& experiment, const Goal& goal, const std::map<Trial, Run>& runs,
                     const FreshRun& fresh_run) {
  std::map<std::pair<size_t, size_t>, std::vector<Candidate>> groups;
  for (const auto& [trial, run] : runs) {
    // A goal about the heap chooses among all heaps.
    std::vector<Candidate>& group = groups[{trial.workload, goal.least.of == Quantity::Of::heap ? 0 : trial.heap}];
    if (trial.run == 1) group.push_back({trial});
    group.back().runs.push_back(run);
  }
  Confirmation confirmation;
  const double chance = kFalseLeadChance / static_cast<double>(groups.size());
  for (auto& [place, candidates] : groups) {
    Search(goal, fresh_runs_of(experiment), chance, fresh_run, confirmation).choose_among(std::move(candidates));
  }
  return confirmation;
}

}  // namespace lab
