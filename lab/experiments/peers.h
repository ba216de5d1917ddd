#pragma once

#include "lab/experiments/contender.h"
#include "lab/tools.h"

namespace lab {

/// Gives each of HotSpot's configs huge pages and pre-touching where all of gclab's have them, and its best header
/// layout, so that a difference speaks of the collectors. A config whose own flags settle one of these keeps its
/// choice.
std::vector<Contender> as_peers(std::vector<Contender> contenders, const Tools& tools);

}  // namespace lab
