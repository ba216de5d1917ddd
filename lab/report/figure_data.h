#pragma once

#include "lab/report/selection.h"

namespace lab {

/// Every value that figures show, as a tidy table for each, by the figure's name. A config with nothing to show has
/// one row, whose "note" says why. A figure in which no config has anything is left out.
std::map<std::string, Table> figure_data(const Selection& selection);

}  // namespace lab
