// Lays a sheet out in a given width, in type of one readable size. Lengths are in TeX's points.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lab/report/sheet.h"

namespace lab {
namespace {

constexpr double kGap = 5;  ///< Between columns.
/// A longer `tabular` might not fit on a page.
constexpr size_t kMostLines = 50;
/// A line may break after these.
constexpr std::string_view kBreaks = " -=_/,";

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

/// No less than its width at 8 points in Computer Modern, which is wider than Times and Libertine.
double width_of(std::string_view text) {
  double width = 0;
  for (char c : text) {
    auto is_in = [&](std::string_view some) { return some.find(c) != std::string_view::npos; };
    if (!starts_character(c)) continue;
    if (is_in("fijlrst.,:;!'|()[]- ")) {
      width += is_in("rst()") ? 3.4 : 2.9;
    } else if (is_in("mMW%@") || c < 0) {
      width += 8.8;
    } else {
      width += std::isupper(c) != 0 || is_in("w=+<>#&") ? 7.1 : (std::isdigit(c) != 0 ? 4.3 : 4.8);
    }
  }
  return width;
}

/// The parts that stay on one line.
std::vector<std::string_view> pieces_of(std::string_view text) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, std::min(text.find_first_of(kBreaks), text.size() - 1) + 1));
    text.remove_prefix(pieces.back().size());
  }
  return pieces;
}

double widest_piece(std::string_view text) {
  double widest = 0;
  for (std::string_view piece : pieces_of(text)) widest = std::max(widest, width_of(piece));
  return widest;
}

std::string escaped(std::string_view text, std::string_view between_characters = "") {
  static const std::map<std::string_view, std::string_view> kCommands = {{"\\", R"(\textbackslash{})"},
                                                                         {"~", R"(\textasciitilde{})"},
                                                                         {"^", R"(\textasciicircum{})"},
                                                                         {"<", R"(\textless{})"},
                                                                         {">", R"(\textgreater{})"},
                                                                         {"|", R"(\textbar{})"},
                                                                         {"[", "{[}"},
                                                                         {"*", "{*}"},
                                                                         {"\"", R"(\texttt{"})"},
                                                                         {"±", R"($\pm$)"}};
  std::string result;
  while (!text.empty()) {
    std::string_view character(text.begin(), std::find_if(text.begin() + 1, text.end(), starts_character));
    text.remove_prefix(character.size());
    if (character.find_first_of("#$%&_{}") == 0) result += '\\';
    if (kCommands.contains(character)) character = kCommands.at(character);
    result += std::iscntrl(static_cast<unsigned char>(character[0])) != 0 ? " " : character;
    if (character == "-" && text.starts_with('-')) result += "{}";
    result += between_characters;
  }
  return result;
}

/// Text that is too wide goes on in further lines. `anchor` is the line that is level with the row: 't' or 'b'.
std::string fitted(std::string_view text, double width, bool is_right, char anchor) {
  if (width_of(text) <= width) return escaped(text);
  constexpr std::string_view kBreak = R"(\allowbreak{})";
  std::string lines;
  for (std::string_view piece : pieces_of(text)) {
    lines += escaped(piece, width_of(piece) > width ? kBreak : "");
    if (!piece.ends_with(' ')) lines += kBreak;
  }
  return fmt::format(R"(\parbox[{}]{{{:.1f}pt}}{{\ragged{}\strut {}\strut}})", anchor, width,
                     is_right ? "left" : "right", lines);
}

/// Errs on the high side.
size_t lines_of(std::string_view text, double width) {
  return width_of(text) <= width ? 1 : static_cast<size_t>(std::ceil(1.5 * width_of(text) / width));
}

/// The last of the columns that name a row begins each `tabular`. Those before it become headings between the rows.
class Layout {
 public:
  Layout(const Sheet& sheet, double width) : sheet_(sheet), width_(width), names_(sheet.name_columns - 1) {
    widths_.resize(sheet.columns.size());
    for (size_t i = names_; i < widths_.size(); i++) widths_[i] = needed_width(i, false);
    if (span_of(names_ + 1, widths_.size()) <= width) return;
    widths_[names_] = std::min(widths_[names_], 0.36 * width);
    for (size_t i = names_ + 1; i < widths_.size(); i++) {
      widths_[i] = std::min(needed_width(i, true), width - widths_[names_] - kGap);
    }
  }

  std::vector<std::string> tabulars() const {
    // Blocks of even size read better than full ones and a remainder.
    size_t most = widths_.size() - names_ - 1;
    while (most > 1 && blocks(most - 1).size() == blocks(most).size()) most--;
    std::vector<std::string> tabulars;
    const std::vector<std::vector<size_t>> all = blocks(most);
    for (const std::vector<size_t>& columns : all) {
      for (size_t row = 0; row < sheet_.rows.size();) tabulars.push_back(tabular(columns, row, all.size() > 1));
    }
    return tabulars;
  }

 private:
  /// If `wraps`, headers and words may take several lines. Numbers never do.
  double needed_width(size_t column, bool wraps) const {
    auto needed = [&](const std::string& text) {
      constexpr double kTooShortToWrap = 26;
      return wraps && width_of(text) > kTooShortToWrap ? std::max(widest_piece(text), width_of(text) / 3)
                                                       : width_of(text);
    };
    double width = needed(sheet_.columns[column].name);
    for (const Sheet::Row& row : sheet_.rows) {
      const Sheet::Cell& cell = row.cells[column];
      width = std::max(width, std::isnan(cell.key) ? needed(cell.text) : width_of(cell.text));
    }
    return width;
  }

  /// Of the names, and the columns from `first` up to `end`.
  double span_of(size_t first, size_t end) const {
    return std::accumulate(widths_.begin() + first, widths_.begin() + end, widths_[names_] + kGap * (end - first));
  }

  /// The columns of each `tabular`: the names, and as many as fit, up to `most`.
  std::vector<std::vector<size_t>> blocks(size_t most) const {
    std::vector<std::vector<size_t>> blocks;
    for (size_t i = names_ + 1; i < widths_.size(); i++) {
      if (blocks.empty() || blocks.back().size() > most || span_of(blocks.back()[1], i + 1) > width_) {
        blocks.push_back({names_});
      }
      blocks.back().push_back(i);
    }
    return blocks;
  }

  std::string line(const std::vector<size_t>& columns, char anchor, auto text_of, size_t& lines) const {
    std::vector<std::string> cells;
    size_t tallest = 1;
    for (size_t i : columns) {
      cells.push_back(fitted(text_of(i), widths_[i], sheet_.columns[i].is_number, anchor));
      tallest = std::max(tallest, lines_of(text_of(i), widths_[i]));
    }
    lines += tallest;
    return fmt::format("{} \\\\\n", fmt::join(cells, " & "));
  }

  std::string heading_of(const Sheet::Row& row) const {
    std::vector<std::string> parts(names_);
    for (size_t i = 0; i < names_; i++) parts[i] = fmt::format("{} {}", sheet_.columns[i].name, row.cells[i].text);
    return fmt::to_string(fmt::join(parts, ", "));
  }

  /// Takes rows from `row` on, and moves it past them. Blocks that are stacked fill the width, and so line up.
  std::string tabular(const std::vector<size_t>& columns, size_t& row, bool is_stacked) const {
    std::string text = is_stacked ? fmt::format(R"(\begin{{tabular*}}{{{:.1f}pt}}{{@{{\extracolsep{{\fill}}}})", width_)
                                  : R"(\begin{tabular}{@{})";
    for (size_t i : columns) text += sheet_.columns[i].is_number ? 'r' : 'l';
    size_t lines = 0;
    text +=
        "@{}}\n\\hline\n" + line(columns, 'b', [&](size_t i) { return sheet_.columns[i].name; }, lines) + "\\hline\n";
    std::string heading;
    do {
      const Sheet::Row& each = sheet_.rows[row];
      if (std::string own = heading_of(each); own != heading) {
        heading = own;
        text += fmt::format("\\multicolumn{{{}}}{{@{{}}l@{{}}}}{{\\itshape {}}} \\\\\n", columns.size(),
                            fitted(heading, 0.85 * width_, false, 't'));
        lines += lines_of(heading, 0.85 * width_);
      }
      text += line(columns, 't', [&](size_t i) { return each.cells[i].text; }, lines);
    } while (++row < sheet_.rows.size() && lines < kMostLines);
    return text + "\\hline\n\\end{tabular" + (is_stacked ? "*}" : "}");
  }

  const Sheet& sheet_;
  const double width_;
  const size_t names_;  ///< The column that is repeated.
  std::vector<double> widths_;
};

}  // namespace

std::string Sheet::latex(double width) const {
  // Between paragraphs, a page may break between its parts. Anywhere else, as in \resizebox, it is one box.
  return fmt::format(
      "% {}. {}\n"
      "\\ifvmode\\bgroup\\else\\vbox\\bgroup\\hsize={:.1f}pt\\fi\n"
      "\\fontsize{{8}}{{9.5}}\\selectfont\\setlength{{\\tabcolsep}}{{{}pt}}\\parindent=0pt\n"
      "{}\\par\\egroup%\n",
      escaped(title), escaped(caption), width, kGap / 2,
      fmt::join(Layout(*this, width).tabulars(), "\\par\\medskip\n"));
}

}  // namespace lab
