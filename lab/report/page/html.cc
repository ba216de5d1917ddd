#include "lab/report/page/html.h"

#include <fmt/format.h>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>

#include "lab/report/figures/kinds.h"
#include "workloads/process.h"

namespace lab {
namespace {

/// Print keeps a table of no more rows than this on one sheet.
constexpr size_t kShortTable = 24;

std::string head_html(const Sheet& sheet) {
  std::vector<std::string> names(sheet.name_columns);
  for (size_t i = 0; i < names.size(); i++) names[i] = escape_html(sheet.columns[i].name);
  std::string html = fmt::format(R"(<tr><th scope="col"><button>{}</button></th>)", fmt::join(names, " · "));
  for (const Sheet::Column& column : std::span(sheet.columns).subspan(sheet.name_columns)) {
    html +=
        fmt::format(R"(<th scope="col"{}{}{}><button>{}</button></th>)", column.is_number ? R"( class="number")" : "",
                    tag("ratios", column.ratio_of ? ratios_figure(*column.ratio_of) : ""), tag("config", column.config),
                    escape_html(column.name));
  }
  return html + "</tr>";
}

std::string cell_html(const Sheet::Column& column, const Sheet::Cell& cell) {
  constexpr std::array kMarks = {"", " reference", " shown", " not-shown", " failed"};
  return fmt::format(R"(<td class="{}{}"{}{}{}>{}</td>)", column.is_number ? "number" : "text",
                     kMarks[static_cast<size_t>(cell.mark)],
                     tag("key", std::isnan(cell.key) ? "" : fmt::format("{:.7g}", cell.key)),
                     tag("detail", cell.detail), tag("config", column.config), escape_html(cell.text));
}

/// The columns that name a row become one, so that it can stay in view on a narrow screen.
std::string row_html(const Sheet& sheet, const Sheet::Row& row) {
  std::string place;
  for (size_t i = 0; i + 1 < sheet.name_columns; i++) place += escape_html(row.cells[i].text) + " · ";
  std::string html = fmt::format(R"(<tr{}{}{}><th scope="row"><div>{}{}</div></th>)", tag("config", row.config),
                                 tag("workload", row.workload), tag("heap", row.heap),
                                 place.empty() ? "" : R"(<span class="place">)" + place + "</span>",
                                 escape_html(row.cells[sheet.name_columns - 1].text));
  for (size_t i = sheet.name_columns; i < row.cells.size(); i++) html += cell_html(sheet.columns[i], row.cells[i]);
  return html + "</tr>\n";
}

}  // namespace

std::string sheet_html(const Sheet& sheet, std::string_view links_html, std::optional<size_t> scope) {
  std::string rows;
  for (const Sheet::Row& row : sheet.rows) rows += row_html(sheet, row);
  return fmt::format(R"(<div class="sheet{}{}"><p><span class="caption">{}</span> {}</p>
<div class="scrolls" tabindex="0"><table{}><thead>{}</thead><tbody>
{}</tbody></table></div></div>
)",
                     scope ? " ranked" : "", sheet.rows.size() <= kShortTable ? " short" : "",
                     escape_html(sheet.caption), links_html, tag("scope", scope ? fmt::to_string(*scope) : ""),
                     head_html(sheet), rows);
}

std::string deferred(std::string_view html) { return fmt::format("<noscript>{}</noscript>", html); }

std::string fold(std::string_view summary_html, std::string_view html, bool is_open, std::string_view tags_html) {
  return fmt::format("<details{}{}><summary>{}</summary>\n{}</details>\n", is_open ? " open" : "", tags_html,
                     summary_html, is_open ? std::string(html) : deferred(html));
}

std::string tag(std::string_view kind, std::string_view name) {
  return name.empty() ? "" : fmt::format(R"( data-{}="{}")", kind, escape_html(name));
}

std::string data_url(const std::filesystem::path& file) {
  const std::string bytes = workloads::read_text(file);
  using namespace boost::archive::iterators;
  using Base64 = base64_from_binary<transform_width<std::string::const_iterator, 6, 8>>;
  return "data:application/octet-stream;base64," + std::string(Base64(bytes.begin()), Base64(bytes.end())) +
         std::string((3 - bytes.size() % 3) % 3, '=');
}

}  // namespace lab
