#pragma once

#include <string>
#include <vector>

namespace lab {

/// One record of a CSV file, by the names of its columns. What reads a field throws InputError.
struct CsvRecord {
  const std::vector<std::string>& header;
  const std::vector<std::string>& fields;
  std::string place;  ///< Begins each error.

  [[noreturn]] void fail(std::string_view message) const;
  bool has(std::string_view column) const;
  const std::string& text(std::string_view column) const;
  /// NaN for an empty field, unless it is required.
  double number(std::string_view column, bool is_required = false) const;
  /// Numbers between spaces.
  std::vector<double> numbers(std::string_view column) const;
};

}  // namespace lab
