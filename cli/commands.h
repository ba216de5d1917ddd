#pragma once

#include <string>
#include <vector>

// Each takes the words after its name, and returns the exit status. A mistake of the user's is an InputError.

namespace cli {

using Words = std::vector<std::string>;

int teach_command(const Words& words);
int run_command(const Words& words);
int compare_command(const Words& words);
int report_command(const Words& words);
int check_command(const Words& words);
int list_command(const Words& words);

}  // namespace cli
