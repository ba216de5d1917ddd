#include "lab/figures.h"

#include <fmt/format.h>

#include "gc/config/data_directory.h"
#include "gc/config/input.h"
#include "lab/files.h"
#include "workloads/process.h"

namespace lab {

namespace fs = std::filesystem;

Plotter::Plotter() {
  // The python3 on PATH is often a user's own, without the system's packages.
  for (const char* python : {"/usr/bin/python3", "python3"}) {
    python_ = python;
    const char* probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('matplotlib'))";
    if (workloads::run_process({.words = {python_, "-c", probe}, .directory = "/"}).status == 0) return;
  }
  throw gc::InputError("figures need Python 3 with matplotlib; install it with: apt-get install python3-matplotlib");
}

std::vector<std::vector<fs::path>> Plotter::draw(const std::vector<std::span<const Summary>>& workloads,
                                                 const fs::path& folder) const {
  fs::create_directories(folder);
  workloads::Command plot{.words = {python_, gc::data_directory() / "scripts/plot.py"},
                          .errors = folder / "errors.txt",
                          .timeout_seconds = 24 * 3600};
  std::vector<std::string> stems;
  for (std::span<const Summary> summaries : workloads) {
    stems.push_back(folder / fmt::format("{}-{}", stems.size() + 1, slug(summaries[0].conditions.workload)));
    plot.words.push_back(stems.back() + ".csv");
    write_file(plot.words.back(), full_table(summaries).csv());
  }
  if (workloads::run_process(plot).status != 0) {
    throw std::runtime_error("cannot draw the figures:\n" + workloads::read_text(plot.errors));
  }
  fs::remove(plot.errors);

  std::vector<std::vector<fs::path>> figures;
  for (const std::string& stem : stems) {
    figures.emplace_back();
    for (const char* kind : {"pauses", "throughput", "latency"}) {
      fs::path figure = fmt::format("{}-{}.svg", stem, kind);
      if (fs::exists(figure)) figures.back().push_back(figure);
    }
  }
  return figures;
}

}  // namespace lab
