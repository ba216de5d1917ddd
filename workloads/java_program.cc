#include "workloads/java_program.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <set>

#include "gc/config/data_directory.h"
#include "workloads/process.h"

namespace workloads {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> find_jars(const Workload& workload) {
  std::vector<std::string> paths;
  for (const std::string& jar : workload.jars) {
    paths.push_back(fs::path("/usr/share/java") / jar);
    if (fs::exists(paths.back())) continue;
    throw gc::InputError(fmt::format("{} needs {}; install it with: apt-get install --no-install-recommends {}",
                                     workload.name, paths.back(), fmt::join(workload.packages, " ")));
  }
  return paths;
}

/// Changes whenever a source or a jar does.
size_t fingerprint(const fs::path& sources, const std::vector<std::string>& jars) {
  std::string inputs;
  for (const fs::path& source : std::set<fs::path>(fs::directory_iterator(sources), {})) inputs += read_text(source);
  for (const std::string& jar : jars) inputs += fmt::format("{} {}\n", jar, fs::file_size(jar));
  return std::hash<std::string>()(inputs);
}

/// Compiles beside `classes` and then renames, so that no other gclab sees half of them.
void compile(const fs::path& source, const std::vector<std::string>& jars, const fs::path& jdk,
             const fs::path& classes) {
  fs::path draft = fmt::format("{}.{}", classes.string(), getpid());
  fs::create_directories(draft);
  Command javac{
      .words = {jdk / "bin/javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-J-Xmx256m", "-proc:none",
                "-sourcepath", source.parent_path(), "-cp", fmt::to_string(fmt::join(jars, ":")), "-d", ".", source},
      .output = draft / "output.txt",
      .errors = draft / "errors.txt",
      .directory = draft};
  bool compiled = run_process(javac).status == 0;
  std::string errors = read_text(javac.output) + read_text(javac.errors);
  if (is_nearly_full(draft)) errors = fmt::format("the disk of {} is full", classes.parent_path().string());
  std::error_code another_was_first;
  if (compiled) fs::rename(draft, classes, another_was_first);
  fs::remove_all(draft);
  if (!compiled) {
    throw gc::InputError(
        fmt::format("cannot compile {} with the javac of openjdk-17-jdk-headless:\n{}", source.string(), errors));
  }
}

}  // namespace

fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return fs::path(cache) / "gclab";
  const char* home = std::getenv("HOME");
  if (home != nullptr && *home == '/') return fs::path(home) / ".cache/gclab";
  throw gc::InputError("set HOME or XDG_CACHE_HOME, so that there is a place for the cache of gclab");
}

fs::path compiled_classes(const fs::path& source, const fs::path& jdk) {
  size_t version = std::hash<std::string>()(read_text(source));
  fs::path classes = cache_folder() / fmt::format("{}-{:x}", source.stem().string(), version);
  if (!fs::exists(classes)) compile(source, {}, jdk, classes);
  return classes;
}

std::vector<std::string> java_arguments(const Workload& workload, int64_t seed, const fs::path& jdk) {
  if (workload.kind == Kind::java) return workload.arguments;
  std::vector<std::string> class_path = find_jars(workload);
  fs::path sources = gc::data_directory() / "workloads/java";
  fs::path source = sources / fs::path(workload.program + ".java").filename();
  fs::path classes = cache_folder() / fmt::format("{}-{:x}", source.stem().string(), fingerprint(sources, class_path));
  if (!fs::exists(classes)) compile(source, class_path, jdk, classes);
  class_path.insert(class_path.begin(), classes);

  std::vector<std::string> arguments = {"-cp", fmt::to_string(fmt::join(class_path, ":")), workload.program};
  arguments.insert(arguments.end(), workload.arguments.begin(), workload.arguments.end());
  for (const auto& [name, value] : workload.parameters) arguments.push_back(fmt::format("{}={}", name, value));
  arguments.push_back(fmt::format("seed={}", seed));
  return arguments;
}

std::string requests_flag(const fs::path& file) { return "-Dgclab.requests=" + file.string(); }

}  // namespace workloads
