#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

// Reading the words that users type, in files and in flags.

namespace gc {

/// A mistake in what the user gave. The message is complete: it names the place and the remedy.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reads "64m", "64 MB" or "67108864". Throws InputError, naming `what`.
size_t parse_size(std::string_view text, std::string_view what);

/// Writes a size in the largest unit that divides it, as parse_size reads it: "64m".
std::string format_size(size_t bytes);

/// The choice that is spelt most like `word`.
std::string nearest_choice(std::string_view word, const std::vector<std::string>& choices);

/// As in `unknown key "hep"; did you mean "heap"?`, followed by all the choices if they are few.
std::string unknown_choice(std::string_view noun, std::string_view word, const std::vector<std::string>& choices);

/// Tells the user, on standard error, of input that is accepted but has no effect or another one than it asks for.
void warn(std::string_view message);

}  // namespace gc
