#pragma once

#include <optional>

#include "lab/report/metrics.h"

namespace lab {

/// A table for people, defined once for the page, the terminal, Markdown and LaTeX.
struct Sheet {
  struct Column {
    std::string name;
    bool is_number = false;
    std::optional<Metric> ratio_of{};  ///< Set if its cells are ratios in this metric to the baseline.
    std::string config{};              ///< Set if it is of one config.
  };

  enum class Mark : uint8_t { none, reference, shown, not_shown, failed };

  struct Cell {
    std::string text{};
    double key = kNotMeasured;  ///< What a column of numbers is sorted by.
    std::string detail{};       ///< More than fits, such as the interval.
    Mark mark = Mark::none;     ///< The text tells it too, so no style is needed.
  };

  struct Row {
    std::vector<Cell> cells{};
    std::string config{};  ///< What it is of, so that it can be filtered. Each may be empty.
    std::string workload{};
    std::string heap{};
  };

  std::string name;  ///< Of its files in tables/.
  std::string title;
  std::string caption;
  std::vector<Column> columns{};
  size_t name_columns = 1;  ///< How many of the first columns name the row.
  std::vector<Row> rows{};

  /// A cell with its column.
  struct Field {
    Column column;
    Cell cell;
  };
  using Fields = std::vector<Field>;

  /// Every row has the same columns. `row` has only its tags.
  void add(Row row, Fields fields);
  void drop_empty_columns();

  std::string text() const;
  std::string markdown() const;
  /// Needs no package. The width is in points of 1/72 inch; columns that do not fit go on in a further `tabular` below.
  std::string latex(double width) const;
};

}  // namespace lab
