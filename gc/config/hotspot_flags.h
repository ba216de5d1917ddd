#pragma once

#include <limits>
#include <map>

#include "gc/config/flag.h"

// What HotSpot knows of each flag, from hotspot_flags.txt, whose head explains the marks.

namespace gc {

/// It holds every signed and every unsigned number of 64 bits.
using FlagNumber = long double;

struct HotSpotFlag {
  Flag flag;                ///< At its default.
  std::string_view type{};  ///< As in "uintx". Empty for one that has no value to read back.
  std::string_view kind = "product";
  std::string_view reason{};  ///< Why it does nothing, unless gclab implements it.
  FlagNumber min = -std::numeric_limits<FlagNumber>::infinity();
  FlagNumber max = std::numeric_limits<FlagNumber>::infinity();
  std::vector<std::string_view> marks{};

  bool is(std::string_view mark) const;
  bool is_in_range(FlagNumber number) const { return number >= min && number <= max; }
  /// Reads a value as Flag::parse does, and checks its range.
  FlagValue parse(std::string_view text, std::string_view place) const;
};

/// By name. The first call reads the file. Empty in a program that only links the collectors.
const std::map<std::string_view, HotSpotFlag>& hotspot_flags();
const HotSpotFlag* find_hotspot_flag(std::string_view name);

/// Reads a whole number as HotSpot does: decimal or after 0x, with an optional sign, and k, m, g or t.
std::optional<FlagNumber> parse_whole_number(std::string_view text);

}  // namespace gc
