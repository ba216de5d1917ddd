#pragma once

// The labs as students get them wrong. The option "mistake" chooses how.

#include <array>

#include "gc/config/option.h"

namespace gc {

constexpr auto kMistakes = std::to_array<std::string_view>(
    {"no-scan", "no-unmark", "no-sweep", "no-joining", "no-forwarding", "copy-too-late", "old-top", "no-clear",
     "first-slot-only", "no-barrier", "remember-all", "keep-set", "crash", "loop", "print"});
constexpr Option kMistake{
    .name = "mistake", .type = OptionType::choice, .help = "", .alias = "GCMistake", .choices = kMistakes};

template <class Lab>
class Careless : public Lab {
 public:
  using Lab::Lab;

 protected:
  bool makes(std::string_view mistake) const { return mistake_ == mistake; }

 private:
  std::string_view mistake_ = kMistakes[this->heap_.settings.integer(kMistake)];
};

}  // namespace gc
