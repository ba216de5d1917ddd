#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "gc/config/input.h"

// When two names that a user may type are the same: keys, collectors, presets, workloads, lessons and choices.

namespace gc {

/// What counts of a name: not its letter case, and no underscore, hyphen or space. It is the same in every locale.
std::string essence_of_name(std::string_view name);

/// The item whose name is `word`, or else the first that differs from it only in what does not count, or null.
template <class Items, class NameOf = std::identity>
auto* find_named(const Items& items, std::string_view word, NameOf name_of = {}) {
  auto spelling = [&](const auto& item) { return std::string_view(std::invoke(name_of, item)); };
  auto essence = [&](const auto& item) { return essence_of_name(spelling(item)); };
  auto found = std::ranges::find(items, word, spelling);
  if (found == std::end(items)) found = std::ranges::find(items, essence_of_name(word), essence);
  return found == std::end(items) ? nullptr : &*found;
}

template <class Items, class NameOf = std::identity>
std::vector<std::string> names_of(const Items& items, NameOf name_of = {}) {
  std::vector<std::string> names;
  names.reserve(std::size(items));
  for (const auto& item : items) names.emplace_back(std::invoke(name_of, item));
  return names;
}

/// Like find_named, but throws an InputError that suggests the nearest name. `noun` says what the items are.
template <class Items, class NameOf = std::identity>
const auto& choose_named(std::string_view noun, const Items& items, std::string_view word, NameOf name_of = {}) {
  if (const auto* item = find_named(items, word, name_of)) return *item;
  throw InputError(unknown_choice(noun, word, names_of(items, name_of)));
}

/// Reads "true" or "false", in any letter case.
std::optional<bool> parse_truth(std::string_view word);

}  // namespace gc
