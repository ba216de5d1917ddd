// What a reader can choose on the page, and the data that each choice needs.

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "lab/report/figures/scripts.h"
#include "lab/report/page/html.h"
#include "lab/report/page/page.h"

namespace lab {
namespace {

using Json = nlohmann::ordered_json;
using Words = std::vector<std::string>;

/// `none` is the text of the choice that names nothing.
std::string select_html(const char* label, const char* name, std::string_view none, const Words& options,
                        const Words& given) {
  if (options.size() < 2) return "";
  std::string html =
      fmt::format(R"(<label>{} <select name="{}"><option value="">{}</option>)", label, name, escape_html(none));
  for (const std::string& option : options) {
    html += fmt::format(R"(<option value="{0}"{1}>{0}</option>)", escape_html(option),
                        given == Words{option} ? " selected" : "");
  }
  return html + "</select></label>\n";
}

std::string configs_html(const PageParts& parts) {
  std::string boxes;
  for (const std::string& label : parts.analysis.labels()) {
    boxes += fmt::format(R"(<label><input type="checkbox" value="{0}" style="accent-color: {1}" checked>{0}</label>)",
                         escape_html(label), parts.data.look_of(label).colour);
  }
  return fmt::format(R"(<details id="configs"{}><summary>Configs: <span></span></summary><div>{}
<button type="button" data-checks="all">All</button><button type="button" data-checks="none">None</button></div></details>
)",
                     parts.analysis.labels().size() < 2 ? " hidden" : "", boxes);
}

/// With no name chosen, the page shows all, or those that the command named if they are several.
Words filter_for(const std::string& chosen, const Words& given) {
  if (!chosen.empty()) return {chosen};
  return given.size() > 1 ? given : Words{};
}

/// Many views have the same scopes, so each list of them is written once, in `lists`, and named by its number.
Json views_json(const PageParts& parts, Json& lists) {
  std::map<std::vector<size_t>, size_t> numbers;
  Filter choices = all_names(parts.analysis);
  for (Words* names : {&choices.workloads, &choices.heaps}) {
    if (names->size() < 2) names->clear();
    names->insert(names->begin(), "");
  }
  Json views = Json::array();
  for (const std::string& workload : choices.workloads) {
    for (const std::string& heap : choices.heaps) {
      const Filter filter{filter_for(workload, parts.filter.workloads), filter_for(heap, parts.filter.heaps)};
      const Selection selection = select(parts.analysis, filter);
      Json reach;
      for (size_t i = 0; i < kReachNames.size(); i++) {
        auto [known, is_new] = numbers.try_emplace(selection.scopes[i], lists.size());
        if (is_new) lists.push_back(known->first);
        reach[kReachNames[i]] = known->second;
      }
      const bool is_partial = selection.is_partial || filter.workloads.size() > 1 || filter.heaps.size() > 1;
      views.push_back({{"workload", workload}, {"heap", heap}, {"reach", reach}, {"isPartial", is_partial}});
    }
  }
  return views;
}

Json places_json(const Datasets& data) {
  Json places = Json::array();
  for (const Datasets::Place& place : data.places()) {
    Json row;
    for (const Table::Field& field : place.fields) row[field.column] = field.value;
    places.push_back({{"scope", place.scope}, {"row", row}});
  }
  return places;
}

/// Written as text, because a tree of a million values would take many times the room.
std::string dataset_json(const Datasets::Dataset& dataset) {
  std::string rows;
  auto cell = dataset.cells.begin();
  for (size_t place : dataset.places) {
    rows += fmt::format("{}[{}", rows.empty() ? "" : ",", place);
    for (const Table::Field& column : dataset.columns) {
      rows += ',';
      rows += cell->empty() ? R"("")" : column.is_number ? *cell : script_literal(*cell);
      ++cell;
    }
    rows += ']';
  }
  Words columns(dataset.columns.size());
  std::ranges::transform(dataset.columns, columns.begin(), &Table::Field::column);
  return fmt::format(R"({{"columns":{},"rows":[{}]}})", script_literal(columns), rows);
}

std::string block(std::string_view name, std::string_view json) {
  return fmt::format("<script type=\"application/json\" id=\"data-{}\">{}</script>\n", name, json);
}

}  // namespace

std::string choices_html(const PageParts& parts) {
  const Filter all = all_names(parts.analysis);
  const std::string& baseline = parts.analysis.baseline();
  Words baselines;
  std::ranges::copy_if(parts.analysis.labels(), std::back_inserter(baselines),
                       [&](const std::string& label) { return std::ranges::count(parts.data.baselines, label) > 0; });
  return select_html("Workload", "workload", "All", all.workloads, parts.filter.workloads) +
         select_html("Heap", "heap", "All", all.heaps, parts.filter.heaps) +
         select_html("Baseline", "baseline", baseline.empty() ? "The best" : "As given: " + baseline, baselines, {}) +
         configs_html(parts);
}

std::string data_html(const PageParts& parts) {
  std::string html;
  Json figures = Json::object();
  for (const FigureKind& figure : kFigures) {
    const Datasets::Dataset* dataset = parts.data.find(figure.name);
    if (dataset == nullptr) continue;
    html += block(figure.name, dataset_json(*dataset));
    if (!parts.has_figures) continue;
    figures[std::string(figure.name)] = {{"reach", kReachNames[static_cast<size_t>(figure.reach)]},
                                         {"scopes", dataset->scopes_with_values}};
    if (auto pdf = parts.folder / fmt::format("figures/{}.pdf", figure.name); std::filesystem::exists(pdf)) {
      html += block(pdf.filename().string(), script_literal(data_url(pdf)));
    }
  }
  Json lists = Json::array();
  const Json views = views_json(parts, lists);
  return html +
         block("report", script_literal({{"views", views},
                                         {"lists", lists},
                                         {"places", places_json(parts.data)},
                                         {"figures", figures},
                                         {"baseline", parts.data.baselines.empty() ? "" : parts.data.baselines[0]},
                                         {"width", parts.figure_width}}));
}

}  // namespace lab
