#include "lab/report/figures/plotter.h"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <nlohmann/json.hpp>

#include "gc/config/names.h"
#include "lab/files.h"
#include "lab/report/figures/kinds.h"
#include "lab/report/figures/scripts.h"
#include "lab/scratch.h"
#include "workloads/process.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

/// The system's, since the one on PATH may be a user's own of any age.
const char* node() { return fs::exists("/usr/bin/node") ? "/usr/bin/node" : "node"; }

/// The longest that the file's name starts with, so that a copy like pauses-2.csv can be drawn too.
std::string_view figure_named_by(const fs::path& file) {
  std::string_view found;
  for (const FigureKind& figure : kFigures) {
    if (file.filename().string().starts_with(figure.name) && figure.name.size() > found.size()) found = figure.name;
  }
  if (!found.empty()) return found;
  throw gc::InputError(
      fmt::format("{} is named for no figure: {}", file.string(),
                  gc::unknown_choice("figure", file.stem().string(), gc::names_of(kFigures, &FigureKind::name))));
}

Json job_of(const fs::path& file, const std::string& csv) {
  const std::string_view figure = figure_named_by(file);
  const auto records = parse_csv(csv + "\n");
  if (!records.empty() && std::ranges::count(records[0], "config") == 0) {
    throw gc::InputError(file.string() +
                         R"(: the first line has no column "config" between commas; save it as CSV in UTF-8)");
  }
  Json rows = Json::array();
  for (size_t i = 1; i < records.size(); i++) {
    if (records[i].size() != records[0].size()) {
      throw gc::InputError(fmt::format("{}, row {}: it has {} fields, not {}", file.string(), i + 1, records[i].size(),
                                       records[0].size()));
    }
    rows.push_back(records[i]);
  }
  if (rows.empty()) throw gc::InputError(file.string() + " has no rows");
  return {{"name", figure}, {"source", file.string()}, {"columns", records[0]}, {"records", std::move(rows)}};
}

/// A failure here is no mistake of the user's.
void write_script(const fs::path& file, const Json& jobs, double width) try {
  write_file(file, fmt::format("{}{}{}writeFigures({}, {}, require);\n", charts_script(), vega_script(),
                               web_file("charts/files.js"), script_literal(jobs), width));
} catch (const gc::InputError& error) {
  throw std::runtime_error(fmt::format("cannot draw the figures: {}", error.what()));
}

}  // namespace

double parse_width(std::string_view text) {
  // A pt is TeX's, which is what \the\columnwidth prints.
  static const std::map<std::string, double> kUnits = {
      {"in", 72}, {"cm", 72 / 2.54}, {"mm", 72 / 25.4}, {"pt", 72 / 72.27}};
  const std::string clean = boost::to_lower_copy(boost::erase_all_copy(std::string(text), " "), std::locale::classic());
  double count = 0;
  auto unit = kUnits.find(std::from_chars(clean.data(), clean.data() + clean.size(), count).ptr);
  if (unit == kUnits.end()) {
    throw gc::InputError(fmt::format(R"(--width: "{}" is not a length like 3.33in, 8.5cm, 85mm or 241pt)", text));
  }
  const double points = count * unit->second;
  if (!(points >= 2 * 72 && points <= 40 * 72))
    throw gc::InputError(fmt::format("--width: {} is not from 2in to 40in", text));
  return points;
}

Plotter::Plotter(double width) : width_(width) {
  require_vega();
  for (auto [program, package] : {std::pair{node(), "nodejs"}, {"rsvg-convert", "librsvg2-bin"}}) {
    if (workloads::run_process({.words = {program, "--version"}, .directory = "/"}).status == 0) continue;
    throw gc::InputError(
        fmt::format("figures need {}; install it with apt-get install {}, or give --no-figures", program, package));
  }
}

FileTexts Plotter::draw(const FileTexts& tables) const {
  constexpr int kFaultInData = 2;
  Json jobs = Json::array();
  for (const auto& [file, csv] : tables) jobs.push_back(job_of(file, csv));
  const Scratch scratch;
  write_script(scratch.path / "draw.cjs", jobs, width_);
  const workloads::Command command{.words = {node(), "draw.cjs"},
                                   .errors = scratch.path / "errors.txt",
                                   .directory = scratch.path,
                                   .timeout_seconds = 3600};
  if (int status = workloads::run_process(command).status; status != 0) {
    const std::string errors = workloads::read_text(command.errors);
    if (status == kFaultInData) throw gc::InputError(errors);
    throw std::runtime_error("cannot draw the figures: " +
                             (workloads::is_nearly_full(scratch.path)
                                  ? "the disk of " + scratch.path.parent_path().string() + " is full"
                                  : errors));
  }
  FileTexts pictures;
  for (size_t job = 0; const auto& [file, csv] : tables) {
    for (const char* format : kPictureFormats) {
      pictures[fs::path(file).replace_extension(format)] =
          workloads::read_text(scratch.path / fmt::format("{}{}", job, format));
    }
    job++;
  }
  return pictures;
}

void plot(const std::vector<fs::path>& files, double width) {
  FileTexts tables;
  for (const fs::path& file : files) {
    if (!fs::is_regular_file(file) || !boost::iequals(file.extension().string(), ".csv")) {
      throw gc::InputError(file.string() + " is not a CSV file; name one from a report's figures/");
    }
    tables[file] = workloads::read_text(file);
  }
  for (const auto& [file, picture] : Plotter(width).draw(tables)) {
    write_file(file, picture);
    fmt::print("{}\n", file.string());
  }
}

}  // namespace lab
