#include "lab/teach/narrator.h"

#include <fmt/format.h>

#include <cmath>

#include "gc/heap/collector.h"

namespace lab::teach {
namespace {

using Life = ObjectState::Life;
using Kind = gc::Area::Kind;
using State = const ObjectState&;
using Ids = std::vector<ObjectId>;
using fmt::format;

const char* pick(const Ids& ids, const char* one, const char* many) { return ids.size() == 1 ? one : many; }

std::string amount(size_t count, std::string_view noun) {
  return format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string size(size_t bytes) {
  return bytes < 1024 ? format("{} bytes", bytes)
                      : format("{:g} KB", std::round(static_cast<double>(bytes) / 102.4) / 10);
}

/// The clauses that are not empty, as one sentence. A clause starts with a name or with a word that takes a capital.
std::string sentence(std::vector<std::string> clauses) {
  std::erase(clauses, "");
  if (clauses.empty()) return "";
  for (std::string& clause : std::span(clauses).subspan(1)) {
    for (std::string_view word : {"The ", "No ", "Nothing ", "Its "}) {
      if (clause.starts_with(word)) clause[0] = static_cast<char>(std::tolower(clause[0]));
    }
  }
  return format("{}.", fmt::join(clauses, "; "));
}

bool turned_grey(State before, State after) { return before.colour != Colour::grey && after.colour == Colour::grey; }
bool turned_black(State before, State after) { return before.colour != Colour::black && after.colour == Colour::black; }
bool died(State before, State after) { return before.is_alive() && !after.is_alive(); }

}  // namespace

std::string Narrator::names(const Ids& ids) const {
  constexpr size_t kMaxNames = 8;
  std::vector<std::string> words;
  for (ObjectId id : std::span(ids).first(std::min(ids.size(), kMaxNames))) words.push_back(name(id));
  if (ids.size() > kMaxNames) words.push_back(format("{} more", ids.size() - kMaxNames));
  if (words.size() == 1) return words[0];
  return format("{} and {}", fmt::join(words.begin(), words.end() - 1, ", "), words.back());
}

Ids Narrator::changed(Test test) const {
  return after_.select(script_, [&](ObjectId id) { return test(before_.objects[id], after_.objects[id]); });
}

std::string Narrator::area_of(ObjectId id) const {
  const AreaState* area = after_.area_at(after_.objects[id].place);
  return area == nullptr || area->kind == Kind::free ? "free memory" : area->name;
}

std::string Narrator::why_reached(ObjectId id) const {
  if (after_.objects[id].is_root) return "held by a root";
  Ids holders = before_.select(script_, [&](ObjectId holder) {
    State state = before_.objects[holder];
    bool refers =
        std::ranges::count(state.slots, id) != 0 || (script_.objects[holder].referent == id && !state.is_notified);
    return refers && state.is_alive() && (state.colour == Colour::black || state.colour == Colour::none);
  });
  return holders.empty() ? "next in the queue" : "reached from " + name(holders[0]);
}

/// For an object that a trace has just marked or copied.
std::string Narrator::reached(ObjectId id) const {
  State object = after_.objects[id];
  std::string deed = "marked black";
  if (object.place != before_.objects[id].place) {
    const AreaState* from = before_.area_at(before_.objects[id].place);
    const AreaState* to = after_.area_at(object.place);
    bool promoted = from != nullptr && to != nullptr && from->kind != Kind::old && to->kind == Kind::old;
    std::string age = object.age > 0 ? format(" at age {}", object.age) : "";
    deed = format("{} to {}{} and leaves a forwarding pointer", promoted ? "promoted" : "copied", area_of(id), age);
  }
  Ids grey = changed(turned_grey);
  return sentence(
      {format("{}, {}, is {}", name(id), why_reached(id), deed),
       grey.empty() ? "" : format("it refers to {}, which {} grey", names(grey), pick(grey, "turns", "turn"))});
}

std::string Narrator::trace_started() const {
  if (changed([](State before, State after) {
        return before.colour == Colour::none && after.colour == Colour::white;
      }).empty()) {
    return "";
  }
  Ids exempt = changed([](State /*before*/, State after) { return after.is_alive() && after.colour == Colour::none; });
  if (exempt.empty())
    return sentence({"The trace begins with every object white, as none has been reached yet", cards()});
  return sentence(
      {format("The trace begins, and takes {} for alive, being outside the part that it collects", names(exempt)),
       cards()});
}

std::string Narrator::root_visited(ObjectId id) const {
  State before = before_.objects[id];
  State after = after_.objects[id];
  if (turned_black(before, after)) return reached(id);
  if (turned_grey(before, after))
    return format("A root holds {}, so it turns grey: reached, but not yet scanned.", name(id));
  return "";
}

std::string Narrator::edge_followed(ObjectId id) const {
  if (name(id).empty()) return "";
  if (turned_black(before_.objects[id], after_.objects[id])) return reached(id);
  if (after_.objects[id].old_place) {
    return format("{} was copied before, so this reference just takes its new address from the forwarding pointer.",
                  name(id));
  }
  return format("{} is black already, so it is not scanned again: that is why a trace ends, cycles or not.", name(id));
}

std::string Narrator::why_queued(ObjectId id) const {
  for (ObjectId holder = 0; holder < after_.objects.size(); holder++) {
    State state = after_.objects[holder];
    const Declaration& declared = script_.objects[holder];
    if (!state.is_alive()) continue;
    if (state.colour == Colour::none && std::ranges::count(state.slots, id) != 0) {
      return format("{} is not traced, but a card or a remembered set says that it refers to {}", name(holder),
                    name(id));
    }
    if (declared.referent != id || state.colour == Colour::white) continue;
    if (declared.strength == gc::Strength::soft) return format("{} is soft and memory is not short", name(holder));
    if (declared.strength == gc::Strength::final) return format("{} must be whole when its finalizer runs", name(id));
  }
  return after_.objects[id].is_root ? "The roots are scanned" : "The collector finds another reference";
}

std::string Narrator::marks() const {
  Ids black =
      changed([](State before, State after) { return before.colour != Colour::none && turned_black(before, after); });
  Ids grey = changed(turned_grey);
  std::string turn = grey.empty() ? "" : format("{} {} grey", names(grey), pick(grey, "turns", "turn"));
  if (black.empty()) return grey.empty() ? "" : format("{}, so {}", why_queued(grey[0]), turn);
  return format("The collector scans {}, which {} black{}", names(black), pick(black, "turns", "turn"),
                grey.empty() ? "" : format(", and finds {}, now grey", names(grey)));
}

std::string Narrator::references() const {
  Ids notified = changed([](State before, State after) { return !before.is_notified && after.is_notified; });
  std::erase_if(notified, [&](ObjectId id) { return script_.objects[id].strength == gc::Strength::final; });
  if (notified.empty()) return "";
  Ids referents;
  for (ObjectId id : notified) {
    if (std::ranges::count(referents, script_.objects[id].referent) == 0)
      referents.push_back(script_.objects[id].referent);
  }
  return format("Nothing stronger reaches {}, so {} {} cleared", names(referents), names(notified),
                pick(notified, "is", "are"));
}

std::string Narrator::counts() const {
  constexpr size_t kMaxListed = 4;
  Ids ids =
      changed([](State before, State after) { return before.count && after.count && before.count != after.count; });
  if (ids.empty() || after_.queues.contains(kWorkQueue)) return "";
  std::vector<std::string> changes;
  for (ObjectId id : ids) changes.push_back(format("{} to {}", name(id), *after_.objects[id].count));
  std::string list = ids.size() > kMaxListed ? names(ids) : fmt::to_string(fmt::join(changes, ", "));
  return after_.objects[ids[0]].count > before_.objects[ids[0]].count
             ? "The roots, and the references stored since the last pause, are counted, which raises " + list
             : "The old roots, overwritten references and those in dead objects are taken off, which lowers " + list;
}

std::string Narrator::deaths() const {
  Ids dead = changed(died);
  if (dead.empty()) return "";
  if (State first = before_.objects[dead[0]]; first.colour == Colour::none && first.count) {
    return format("No counted reference to {} is left, so {} dead", names(dead), pick(dead, "it is", "they are"));
  }
  return format("The trace never reached {}, so {} garbage", names(dead), pick(dead, "it is", "they are"));
}

std::string Narrator::moves() const {
  Ids planned = changed([](State before, State after) { return !before.new_place && after.new_place; });
  if (!planned.empty()) {
    return format("The new address of each survivor follows from the live bytes below it, so {} will move",
                  names(planned));
  }
  Ids moved = changed(
      [](State before, State after) { return before.is_alive() && after.is_alive() && before.place != after.place; });
  if (moved.empty()) return "";
  return format("{} {} down to the new address, which closes the gap below", names(moved),
                pick(moved, "slides", "slide"));
}

std::string Narrator::reclaimed() const {
  auto is_reclaimed = [](State before, State after) {
    return before.life == Life::garbage && after.life == Life::freed;
  };
  Ids freed = changed(is_reclaimed);
  if (!freed.empty()) return format("The memory of {} is reclaimed", names(freed));
  size_t count = 0;
  for (ObjectId id = 0; id < after_.objects.size(); id++)
    count += is_reclaimed(before_.objects[id], after_.objects[id]);
  return count == 0 ? "" : format("The memory of {} is reclaimed", amount(count, "dead object"));
}

std::string Narrator::cards() const {
  size_t before = before_.dirty_cards.size();
  size_t after = after_.dirty_cards.size();
  if (after_.remembered.size() > before_.remembered.size()) {
    Ids holders;
    for (Remembered entry : after_.remembered) {
      bool is_new = !std::ranges::binary_search(before_.remembered, entry);
      if (is_new && std::ranges::count(holders, entry.holder) == 0) holders.push_back(entry.holder);
    }
    return format("The remembered sets learn of the references in {}, so that no pause has to search for them",
                  names(holders));
  }
  if (after > before) return "The collector dirties a card, since a reference on it matters to the next pause";
  return after < before ? format("The collector takes {} to scan, and cleans {}", amount(before - after, "dirty card"),
                                 before - after == 1 ? "it" : "them")
                        : "";
}

std::string Narrator::collector_worked() const {
  std::string moved = moves();
  std::string freed = moved.empty() ? reclaimed() : "";
  if (!freed.empty()) freed += ", now that the program can never use it again";
  std::string text = sentence({references(), marks(), counts(), deaths(), moved, freed});
  return text.empty() ? sentence({cards()}) : text;
}

std::string Narrator::barrier() const {
  auto log_of = [](const Snapshot& shot) {
    return shot.queues.contains(kBarrierLog) ? shot.queues.at(kBarrierLog) : Ids{};
  };
  if (Ids log = log_of(after_); log.size() > log_of(before_).size()) {
    return format("The barrier logs {}, so that the marker will visit it", name(log.back()));
  }
  if (after_.dirty_cards.size() > before_.dirty_cards.size()) {
    return "The barrier dirties the slot's card, so that the collector will look at it";
  }
  if (after_.queues != before_.queues) return "The barrier logs the slot, and no count changes yet";
  return after_.queues.contains(kWorkQueue) ? "The marker is not told" : "";
}

std::string Narrator::stored(const std::string& deed) const { return sentence({deed, barrier()}); }

std::string Narrator::allocated(ObjectId id, ObjectId holder) const {
  const Declaration& declared = script_.objects[id];
  State object = after_.objects[id];
  if (!object.is_alive()) {
    return format("There is no room for the {} of {} in one piece, so Java would throw OutOfMemoryError.",
                  size(declared.bytes), name(id));
  }
  std::string where = "in " + area_of(id);
  const AreaState* area = after_.area_at(object.place);
  const AreaState* area_before = before_.area_at(object.place);
  for (const auto& [thread, buffer] : after_.buffers) {
    if (!buffer.contains(object.place)) continue;
    where = before_.buffers.contains(thread) && before_.buffers.at(thread) == buffer
                ? format("in thread {}'s own buffer, with no lock", thread)
                : format("at the start of a new buffer that thread {} takes from {}", thread, area_of(id));
  }
  if (area != nullptr && area->cell_bytes != 0 && area->cell_bytes < area->extent.bytes) {
    bool is_new = area_before == nullptr || area_before->cell_bytes == 0;
    where = is_new                       ? "in a new span, cut into cells of its size"
            : area_before->keeps_garbage ? "in a span that is swept for it now"
                                         : "in the first cell of the free list";
  }
  static const std::array<const char*, 5> kStrengths = {"", "soft", "weak", "final", "phantom"};
  std::string what =
      declared.referent == kNoObject
          ? size(declared.bytes)
          : format("a {} reference to {}", kStrengths[static_cast<size_t>(declared.strength)], name(declared.referent));
  return sentence({format("{} ({}) is allocated {}{}, and {}", name(id), what, where,
                          object.colour == Colour::black ? ", black since marking is under way" : "",
                          holder == kNoObject ? "a root holds it" : name(holder) + " refers to it"),
                   reclaimed(), object.colour == Colour::none ? barrier() : ""});
}

std::string Narrator::garbage_allocated(size_t count) const {
  return sentence(
      {format("The program allocates {} and keeps none", amount(count, "short-lived object")), reclaimed()});
}

std::string Narrator::pause_started(const gc::Pause& pause, ObjectId waiting) const {
  static const std::map<std::string_view, std::string_view> kPurposes = {
      {gc::kYoungPause.name, "a young collection"},
      {gc::kFullPause.name, "a collection of the whole heap"},
      {gc::kInitialMarkPause.name, "the initial mark, as its roots must hold still to be read"},
      {gc::kRemarkPause.name, "the remark, as marking can only end while nothing changes"}};
  auto known = kPurposes.find(pause.kind.name);
  std::string purpose = known != kPurposes.end() ? std::string(known->second) : format("a {} pause", pause.kind.name);
  bool counts = std::ranges::any_of(after_.objects, [](State object) { return object.count.has_value(); });
  if (counts) purpose = "a collection, as the counts are only brought up to date in a pause";
  if (waiting == kNoObject) return format("The program stops for {}.", purpose);
  return format("There is no room for {}, so the program stops for {}.",
                name(waiting).empty() ? "the next object" : name(waiting), purpose);
}

std::string Narrator::pause_ended(const gc::Pause& pause, size_t used_after) const {
  size_t used_before = gc::total_usage(pause.before).used;
  Ids unswept = after_.select(script_, [&](ObjectId id) { return after_.objects[id].life == Life::garbage; });
  return sentence(
      {references(), counts(), deaths(), reclaimed(),
       used_after == used_before
           ? format("The pause ends, with {} still in use", size(used_after))
           : format("The pause ends with {} in use, from {} before", size(used_after), size(used_before)),
       unswept.empty() || used_after == used_before
           ? ""
           : format("{} {} in memory until that is needed", names(unswept), pick(unswept, "stays", "stay"))});
}

}  // namespace lab::teach
