#include "lab/csv_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <sstream>

#include "gc/config/input.h"

namespace lab {
namespace {

double parse_number(const CsvRecord& record, std::string_view column, const std::string& text) {
  double value = -1;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), value).ptr;
  if (end != text.data() + text.size() || !(value >= 0 && value < 1e18)) {
    record.fail(fmt::format(R"({} is "{}", and not a number like 12.5)", column, text));
  }
  return value;
}

}  // namespace

void CsvRecord::fail(std::string_view message) const { throw gc::InputError(fmt::format("{}: {}", place, message)); }

bool CsvRecord::has(std::string_view column) const { return std::ranges::find(header, column) != header.end(); }

const std::string& CsvRecord::text(std::string_view column) const {
  if (!has(column)) fail(fmt::format(R"(the first line has no column "{}" between commas)", column));
  if (fields.size() != header.size()) fail(fmt::format("it has {} fields, not {}", fields.size(), header.size()));
  return fields[std::ranges::find(header, column) - header.begin()];
}

double CsvRecord::number(std::string_view column, bool is_required) const {
  const std::string& field = text(column);
  return field.empty() && !is_required ? std::numeric_limits<double>::quiet_NaN() : parse_number(*this, column, field);
}

std::vector<double> CsvRecord::numbers(std::string_view column) const {
  std::vector<double> values;
  std::istringstream words(text(column));
  for (std::string word; words >> word;) values.push_back(parse_number(*this, column, word));
  return values;
}

}  // namespace lab
