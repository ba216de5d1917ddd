#pragma once

#include "lab/report/figures/looks.h"
#include "lab/report/figures/selection.h"

namespace lab {

/// With as many digits as a figure can use. It is empty unless the value is finite.
Table::Field value_field(std::string column, double value, int digits = 6);
/// The mean, and the margin as `column`_ci95.
Table::Row estimate_fields(const std::string& column, const Estimate& estimate);
/// The value, and its interval as `column`_low and `column`_high.
Table::Row interval_fields(const std::string& column, double value, double low, double high);
Table::Row operator+(Table::Row first, const Table::Row& second);

/// The tidy data of every figure, for every workload and heap.
class Datasets {
 public:
  /// One config in one scope. The columns that every figure has are kept once, here.
  struct Place {
    size_t scope;
    const Entry* entry;
    Table::Row fields;
  };

  struct Dataset {
    Table::Row columns{};
    std::set<size_t> scopes_with_values{};
    std::vector<size_t> places{};      ///< Of each row.
    std::vector<std::string> cells{};  ///< Row after row.
  };

  explicit Datasets(const Analysis& analysis);

  /// Adds a row, and a note that says which runs failed, or else `otherwise` if it has no value.
  void add(std::string_view figure, size_t place, Table::Row values, bool has_value = true,
           std::string_view otherwise = "not measured");
  size_t place_of(const Scope& scope, const Entry& entry) const;

  const std::vector<Place>& places() const { return places_; }
  const Look& look_of(const std::string& label) const { return looks_.at(label); }
  /// Null unless there is something to draw.
  const Dataset* find(std::string_view figure) const;
  /// A figure's CSV file. It is empty if there is nothing to draw.
  Table table(const FigureKind& figure, const Selection& selection) const;

  /// The configs that there are ratios to. The first is the report's own baseline.
  std::vector<std::string> baselines;

 private:
  const Analysis& analysis_;
  std::map<std::string, Look> looks_;
  std::vector<size_t> first_places_;  ///< By scope.
  std::vector<Place> places_;
  std::vector<std::string> failures_;  ///< By place.
  std::map<std::string, Dataset, std::less<>> datasets_;
};

}  // namespace lab
