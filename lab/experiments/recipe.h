#pragma once

#include "lab/experiments/inputs.h"
#include "lab/tools.h"

// The part of results.json from which the runs can be made again, on any machine, with no other file of the design.

namespace lab {

struct Recipe {
  /// The heap of a config that is given none, which depends on the machine's memory.
  struct DefaultHeap {
    size_t initial = 0;
    size_t max = 0;

    bool operator==(const DefaultHeap&) const = default;
  };

  std::map<std::string, FileDigests> files{};  ///< By workload.
  DefaultHeap default_heap{};
};

Recipe::DefaultHeap default_heap_here();

/// Gives Results::recipe_json, for results in `folder`.
std::string write_recipe(const Experiment& experiment, const Recipe& recipe, const std::filesystem::path& folder);

/// It is empty for format 1. Throws InputError.
Recipe read_recipe(const Results& results);

/// The experiment whose results are in `folder`. Throws InputError if a program is not to be found.
Experiment experiment_of(const std::filesystem::path& folder);

/// As "jdk was 17.0.2, and is 17.0.15": what sets a repeat here apart from the experiment's original.
std::vector<std::string> differences_from_original(const Experiment& experiment, const Tools& tools);

}  // namespace lab
