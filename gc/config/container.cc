#include "gc/config/container.h"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <fstream>
#include <string>
#include <vector>

namespace gc {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

Words split(const std::string& text, char separator) {
  Words words;
  boost::split(words, text, [=](char c) { return c == separator; });
  return words;
}

/// A file that is missing, or that says "max" or -1, sets no limit.
void tighten(ContainerLimits& limits, const fs::path& group) {
  for (const char* file : {"memory.max", "memory.limit_in_bytes"}) {
    if (int64_t bytes = 0; std::ifstream(group / file) >> bytes && bytes > 0) {
      limits.memory_bytes = std::min<size_t>(limits.memory_bytes, bytes);
    }
  }
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) limits.processors = std::min<size_t>(limits.processors, (quota - 1) / period + 1);
}

/// The process's group in the hierarchy of this controller; version 2 has one hierarchy, whose controller is "".
fs::path own_group(const fs::path& root, const std::string& controller) {
  std::ifstream groups(root / "proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, group)) {
    if (std::ranges::count(split(controllers, ','), controller) != 0) return group;
  }
  return "/";
}

}  // namespace

ContainerLimits ContainerLimits::read(const fs::path& root) {
  ContainerLimits limits;
  // The group `shown` is at `folder`. A container's mount shows only its own part of the hierarchy.
  auto read_mount = [&](const fs::path& shown, fs::path folder, const std::string& controller) {
    tighten(limits, folder);
    for (const fs::path& child : own_group(root, controller).lexically_relative(shown)) {
      if (child == "." || child == "..") break;
      tighten(limits, folder /= child);
    }
  };
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    if (line.find(" - cgroup") == std::string::npos) continue;
    // ID, parent, device, root, mount point, ... "-", type, source, options.
    Words fields = split(line, ' ');
    if (fields.size() < 9) continue;
    fs::path folder = root / fs::path(fields[4]).relative_path();
    if (fields[fields.size() - 3] == "cgroup2") read_mount(fields[3], folder, "");
    for (const std::string& option : split(fields.back(), ',')) {
      if (option == "memory" || option == "cpu") read_mount(fields[3], folder, option);
    }
  }
  return limits;
}

}  // namespace gc
