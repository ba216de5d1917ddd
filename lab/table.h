#pragma once

#include <string>
#include <vector>

namespace lab {

/// Rows of named fields, which can be written as CSV or for a terminal. Text stays text in each.
class Table {
 public:
  struct Field {
    std::string column;
    std::string value;
    bool is_number = false;
  };
  using Row = std::vector<Field>;

  /// Every row has the same columns.
  void add(Row row) { rows_.push_back(std::move(row)); }
  bool empty() const { return rows_.empty(); }
  size_t size() const { return rows_.size(); }
  Table without(std::string_view column) const;

  std::string csv_header() const;
  std::string csv_rows() const;
  std::string csv() const { return csv_header() + csv_rows(); }
  std::string text() const;

 private:
  Row header() const;

  std::vector<Row> rows_;
};

inline Table::Field text_field(std::string column, std::string value) { return {std::move(column), std::move(value)}; }
inline Table::Field number_field(std::string column, std::string value) {
  return {std::move(column), std::move(value), true};
}
Table::Field number_field(std::string column, size_t value);
/// NaN, which stands for "not measured" throughout lab, gives an empty field.
Table::Field number_field(std::string column, double value, int decimals);

/// Three significant digits, or all that stand before the point: for people.
std::string short_number(double value);

std::string escape_html(std::string_view text);
std::string escape_markdown(std::string_view text);

/// The records of what Table::csv wrote. A last one that no line end closes was cut short, and is left out.
std::vector<std::vector<std::string>> parse_csv(std::string_view text);

}  // namespace lab
