#include "lab/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <utility>

namespace lab {
namespace {

/// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first.
std::string csv_field(const Table::Field& field) {
  std::string value = field.value;
  if (field.is_number) return value;
  if (value.find_first_of("=+-@'\t\r") == 0) value.insert(0, "'");
  if (value.find_first_of(",;\"\r\n\t") == std::string::npos) return value;
  return (std::ostringstream() << std::quoted(value, '"', '"')).str();
}

std::string csv_line(const Table::Row& row) {
  std::vector<std::string> fields(row.size());
  std::ranges::transform(row, fields.begin(), csv_field);
  return fmt::format("{}\n", fmt::join(fields, ","));
}

size_t code_points(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

Table::Row Table::header() const {
  Row header = rows_.at(0);
  for (Field& field : header) field.value = field.column;
  return header;
}

Table Table::without(std::string_view column) const {
  Table table = *this;
  for (Row& row : table.rows_) std::erase_if(row, [&](const Field& field) { return field.column == column; });
  return table;
}

std::string Table::csv_header() const { return csv_line(header()); }

std::string Table::csv_rows() const {
  std::string text;
  for (const Row& row : rows_) text += csv_line(row);
  return text;
}

std::string Table::text() const {
  std::vector<Row> lines = rows_;
  lines.insert(lines.begin(), header());
  std::vector<size_t> widths(lines[0].size());
  for (const Row& line : lines) {
    for (size_t i = 0; i < line.size(); i++) widths[i] = std::max(widths[i], code_points(line[i].value));
  }
  std::string text;
  for (const Row& line : lines) {
    for (size_t i = 0; i < line.size(); i++) {
      std::string padding(widths[i] - code_points(line[i].value), ' ');
      text += (line[i].is_number ? padding + line[i].value : line[i].value + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

Table::Field number_field(std::string column, size_t value) {
  return number_field(std::move(column), std::to_string(value));
}

Table::Field number_field(std::string column, double value, int decimals) {
  return number_field(std::move(column), std::isnan(value) ? "" : fmt::format("{:.{}f}", value, decimals));
}

std::string short_number(double value) {
  if (std::isnan(value)) return "";
  if (value == 0) return "0";
  return fmt::format("{:.{}f}", value, std::clamp(2 - static_cast<int>(std::floor(std::log10(std::abs(value)))), 0, 6));
}

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (char c : text) {
    if (std::string_view(R"(\`*_[]<>|#&~$!)").find(c) != std::string_view::npos) escaped += '\\';
    escaped += std::iscntrl(static_cast<unsigned char>(c)) != 0 ? ' ' : c;
  }
  return escaped;
}

std::vector<std::vector<std::string>> parse_csv(std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<std::vector<std::string>> records;
  std::vector<std::string> record;
  std::string field;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); i++) {
    char c = text[i];
    if (c == '"') {
      if (!quoted && i > 0 && text[i - 1] == '"') field += c;
      quoted = !quoted;
    } else if (quoted || (c != ',' && c != '\n' && c != '\r')) {
      field += c;
    } else if (c != '\r') {
      record.push_back(field.substr(field.starts_with('\'') ? 1 : 0));
      field.clear();
      if (c == '\n') records.push_back(std::exchange(record, {}));
    }
  }
  std::erase_if(records, [](const auto& fields) { return std::ranges::all_of(fields, &std::string::empty); });
  return records;
}

std::string escape_html(std::string_view text) {
  return boost::property_tree::xml_parser::encode_char_entities(std::string(text));
}

}  // namespace lab
