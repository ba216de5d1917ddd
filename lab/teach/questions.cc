#include "lab/teach/questions.h"

#include "gc/config/names.h"

namespace lab::teach {
namespace {

using Life = ObjectState::Life;
using Kind = gc::Area::Kind;
using Runs = std::span<const RunOutcome>;

/// The objects that pass `kTest(before, after)`.
template <auto kTest>
Answer objects(const Outcome& outcome) {
  std::vector<std::string> names;
  auto passes = [&](ObjectId id) { return kTest(outcome.before.objects[id], outcome.after.objects[id]); };
  for (ObjectId id : outcome.after.select(outcome.script, passes)) names.push_back(outcome.script.objects[id].name);
  return names;
}

using State = const ObjectState&;

bool is_freed(State before, State after) { return before.life <= Life::alive && after.life > Life::alive; }
bool is_kept(State /*before*/, State after) { return after.is_alive(); }
bool is_moved(State before, State after) {
  return before.is_alive() && after.is_alive() && before.place != after.place;
}
bool is_cleared(State before, State after) { return !before.is_notified && after.is_notified; }
bool is_grey(State /*before*/, State after) { return after.colour == Colour::grey; }
bool is_black(State /*before*/, State after) { return after.colour == Colour::black; }
bool is_lost(State /*before*/, State after) { return after.life == Life::lost; }

Answer promoted(const Outcome& outcome) {
  auto is_old = [](const Snapshot& shot, ObjectId id) {
    const AreaState* area = shot.area_at(shot.objects[id].place);
    return shot.objects[id].is_alive() && area != nullptr && area->kind == Kind::old;
  };
  std::vector<std::string> names;
  auto passes = [&](ObjectId id) { return is_old(outcome.after, id) && !is_old(outcome.before, id); };
  for (ObjectId id : outcome.after.select(outcome.script, passes)) names.push_back(outcome.script.objects[id].name);
  return names;
}

State subject(const Outcome& outcome) { return outcome.after.objects[outcome.subject]; }

/// A number that only a live object has.
Answer if_alive(const Outcome& outcome, size_t number) {
  return subject(outcome).is_alive() ? Answer(number) : Answer("none");
}

Answer space(const Outcome& outcome) {
  const AreaState* area = outcome.after.area_at(subject(outcome).place);
  return subject(outcome).is_alive() && area != nullptr ? area->name : "none";
}

/// What is left after full collections has doubled since the first of them.
bool leaks(const RunOutcome& run, Runs /*all*/) {
  return !run.used_after_full.empty() && run.used_after_full.back() >= 2 * run.used_after_full.front();
}

bool has_fewest_pauses(const RunOutcome& run, Runs all) {
  return std::ranges::all_of(all, [&](const RunOutcome& other) { return run.pauses <= other.pauses; });
}

const std::vector<Measure> kMeasures = {
    {"freed", objects<is_freed>},
    {"kept", objects<is_kept>},
    {"moved", objects<is_moved>},
    {"cleared", objects<is_cleared>},
    {"grey", objects<is_grey>},
    {"black", objects<is_black>},
    {"lost", objects<is_lost>},
    {"promoted", promoted},
    {"pauses", [](const Outcome& outcome) { return Answer(outcome.pauses); }},
    {"full-pauses", [](const Outcome& outcome) { return Answer(outcome.full_pauses); }},
    {"dirty-cards", [](const Outcome& outcome) { return Answer(outcome.after.dirty_cards.size()); }},
    {"remembered", [](const Outcome& outcome) { return Answer(outcome.after.remembered.size()); }},
    {"age", [](const Outcome& outcome) { return if_alive(outcome, subject(outcome).age); }, true},
    {"count", [](const Outcome& outcome) { return if_alive(outcome, subject(outcome).count.value_or(0)); }, true},
    {"offset", [](const Outcome& outcome) { return if_alive(outcome, subject(outcome).place); }, true},
    {"space", space, true},
    {"fits", [](const Outcome& outcome) { return Answer(subject(outcome).life >= Life::alive ? "yes" : "no"); }, true},
    {.name = "failing-runs", .holds_of_run = [](const RunOutcome& run, Runs) { return !run.completed; }},
    {.name = "full-runs", .holds_of_run = [](const RunOutcome& run, Runs) { return !run.used_after_full.empty(); }},
    {.name = "leaking-runs", .holds_of_run = leaks},
    {.name = "fewest-pauses", .holds_of_run = has_fewest_pauses},
};

}  // namespace

const Measure& measure_named(const std::string& name) {
  return gc::choose_named("question", kMeasures, name, &Measure::name);
}

}  // namespace lab::teach
