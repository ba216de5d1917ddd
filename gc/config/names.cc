#include "gc/config/names.h"

#include <locale>

namespace gc {

std::string essence_of_name(std::string_view name) {
  std::string essence;
  for (char letter : name) {
    // The JDK sets the process's locale, and in a Turkish one, I is not the capital of i.
    if (letter != '_' && letter != '-' && letter != ' ') essence += std::tolower(letter, std::locale::classic());
  }
  return essence;
}

std::optional<bool> parse_truth(std::string_view word) {
  std::string essence = essence_of_name(word);
  return essence == "true" || essence == "false" ? std::optional(essence == "true") : std::nullopt;
}

}  // namespace gc
