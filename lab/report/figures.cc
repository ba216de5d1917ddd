#include "lab/report/figures.h"

#include <fmt/format.h>

#include <array>

#include "gc/config/data_directory.h"
#include "gc/config/input.h"
#include "lab/files.h"
#include "workloads/process.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

constexpr auto kFigures = std::to_array<Figure>({
    {"change-wall", "Change in wall time",
     "Against the first folder. No difference was shown where an interval includes zero."},
    {"change-pause", "Change in total pause", "Against the first folder."},
    {"pauses", "Pause distribution", "The pauses of all runs together."},
    {"pause-percentiles", "Pause percentiles",
     "A curve ends at the longest pause. One that ends further right had more pauses."},
    {"throughput", "Throughput",
     "Barriers, lazy sweeping and concurrent work do not lower it; they show in wall and CPU time."},
    {"wall-time", "Wall time", "Of the whole process, or of its measured phase if it marks one."},
    {"cpu-time", "CPU time", "User and system time of all threads."},
    {"collector-cost", "Collector cost",
     "CPU time in pauses and in concurrent phases. HotSpot's log gives only the pauses', to 10 ms each."},
    {"sweep-wall", "Wall time across the sweep", "A line for each config that has the swept options."},
    {"sweep-pause", "Total pause across the sweep", "A line for each config that has the swept options."},
    {"trade-off", "Pauses against throughput",
     "Up and to the left is better. A line joins one config's heaps, and a larger mark is a larger heap."},
    {"overhead-wall", "Lower-bound overhead in wall time",
     "Wall time over the least time outside pauses of any config in any heap. The true overhead is at least this. "
     "HotSpot's configs are set only against each other."},
    {"overhead-cpu", "Lower-bound overhead in CPU time",
     "CPU time over the least CPU time outside collection of any config in any heap."},
    {"mmu", "Minimum mutator utilisation",
     "The least share of any window of this length that was left to the program."},
    {"bmu", "Bounded mutator utilisation",
     "The least share of any window of this length or longer that was left to the program."},
    {"latency", "Request latency",
     "From when a request was due until its end, so with the queue that a pause leaves behind."},
    {"service-time", "Request service time", "From a request's start to its end."},
    {"occupancy", "Heap occupancy",
     "The first run that ended well. Occupancy is known before and after each pause, and drawn straight in between."},
    {"phases", "Where pause time goes",
     "The three longest phases of each config, by kind of pause. The CSV file has them all."},
    {"lifetimes", "Object lifetimes",
     "Of the objects that mark-compact's collections met at each age, the share that was alive. An age counts the "
     "bytes "
     "allocated since birth. Few collections give a rough curve."},
    {"fragmentation", "Fragmentation", "The most free memory that lay between objects after any pause."},
    {"memory", "Memory",
     "The heap's limit includes any copy reserve. Metadata is side tables, such as bitmaps and cards. Resident memory "
     "includes the VM."},
});

}  // namespace

Plotter::Plotter() {
  // The python3 on PATH is often a user's own, without the system's packages.
  for (const char* python : {"/usr/bin/python3", "python3"}) {
    python_ = python;
    const char* probe = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('matplotlib'))";
    if (workloads::run_process({.words = {python_, "-c", probe}, .directory = "/"}).status == 0) return;
  }
  throw gc::InputError(
      "figures need Python 3 with matplotlib; install it with apt-get install python3-matplotlib, or give "
      "--no-figures");
}

std::vector<Figure> Plotter::draw(const std::map<std::string, Table>& data, const fs::path& folder) const {
  fs::create_directories(folder);
  workloads::Command plot{.words = {python_, "-B", gc::data_directory() / "scripts/plot.py"},
                          .errors = folder / "errors.txt",
                          .timeout_seconds = 3600};
  std::vector<Figure> figures;
  for (const Figure& figure : kFigures) {
    if (!data.contains(figure.name)) continue;
    figures.push_back(figure);
    plot.words.push_back(folder / fmt::format("{}.csv", figure.name));
    write_file(plot.words.back(), data.at(figure.name).csv());
  }
  if (workloads::run_process(plot).status != 0) {
    std::string reason =
        workloads::is_nearly_full(folder) ? " the disk is full" : "\n" + workloads::read_text(plot.errors);
    remove_figures(folder);
    throw std::runtime_error(fmt::format("cannot draw the figures in {}:{}", folder.string(), reason));
  }
  fs::remove(plot.errors);
  return figures;
}

void remove_figures(const fs::path& folder) {
  for (const Figure& figure : kFigures) {
    for (const char* format : {"csv", "svg", "pdf", "png"})
      fs::remove(folder / fmt::format("{}.{}", figure.name, format));
  }
}

}  // namespace lab
