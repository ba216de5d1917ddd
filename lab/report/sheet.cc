#include "lab/report/sheet.h"

#include <fmt/format.h>

#include <algorithm>

namespace lab {

void Sheet::add(Row row, Fields fields) {
  for (Field& field : fields) {
    if (rows.empty()) columns.push_back(std::move(field.column));
    row.cells.push_back(std::move(field.cell));
  }
  rows.push_back(std::move(row));
}

void Sheet::drop_empty_columns() {
  for (size_t i = columns.size(); i-- > name_columns;) {
    if (!std::ranges::all_of(rows, [&](const Row& row) { return row.cells[i].text.empty(); })) continue;
    columns.erase(columns.begin() + i);
    for (Row& row : rows) row.cells.erase(row.cells.begin() + i);
  }
}

std::string Sheet::text() const {
  Table table;
  for (const Row& row : rows) {
    Table::Row fields(columns.size());
    for (size_t i = 0; i < columns.size(); i++) fields[i] = {columns[i].name, row.cells[i].text, columns[i].is_number};
    table.add(std::move(fields));
  }
  return table.text();
}

std::string Sheet::markdown() const {
  std::string text;
  for (const Column& column : columns) text += fmt::format("| {} ", escape_markdown(column.name));
  text += "|\n|";
  for (const Column& column : columns) text += column.is_number ? "--:|" : "---|";
  for (const Row& row : rows) {
    text += '\n';
    for (const Cell& cell : row.cells) text += fmt::format("| {} ", escape_markdown(cell.text));
    text += '|';
  }
  return fmt::format("{}\n\n{}\n", text, escape_markdown(caption));
}

}  // namespace lab
