#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace gc {

/// A mistake in what the user gave. The message is complete: it names the place and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads "64m", "64 MB" or "67108864". Throws InputError, naming `what`.
size_t parse_size(std::string_view text, std::string_view what);

/// The choice that is spelt most like `word`.
std::string nearest_choice(std::string_view word, const std::vector<std::string>& choices);

/// Everything that a Heap is made from: a config, overridden by flags, and where its log and statistics go.
class Settings {
 public:
  /// Whether this is one of the heap's flags: -Xms, -Xmx, -Xmn, -Xlog, -verbose:gc, -XX:GCConfig, -XX:GCStats,
  /// -XX:GCStress, or the HotSpot alias of any collector's option.
  static bool is_flag(std::string_view flag);
  /// The names of those flags without their values, as "-Xmx" and "-XX:GCConfig", to suggest for a mistyped one.
  static std::vector<std::string> flag_names();

  /// Throws InputError. A flag that the chosen collector has no use for gets one line on standard error.
  static Settings from_flags(const std::vector<std::string>& flags);

  /// Adds a fact about the run, such as the seed or the JDK, to the statistics.
  void add_provenance(const std::string& key, const std::string& value);

 private:
  struct Values;
  std::shared_ptr<Values> values_;
};

}  // namespace gc
