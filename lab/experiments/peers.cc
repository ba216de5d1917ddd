#include "lab/experiments/peers.h"

#include <algorithm>

#include "lab/experiments/runner.h"

namespace lab {
namespace {

using Kind = Contender::Kind;
using Words = std::vector<std::string>;

/// The first in which compact headers are no experiment (JEP 519).
constexpr int kJdkWithCompactHeaders = 25;

bool is_on_in_all_of_gclab(const std::vector<Contender>& contenders, std::string_view flag) {
  bool has_one = false;
  for (const Contender& contender : contenders) {
    if (contender.kind != Kind::gclab) continue;
    const gc::Config& config = contender.config;
    auto option = std::ranges::find(config.collector->options, flag, &gc::Option::alias);
    if (option == config.collector->options.end()) return false;
    auto given = config.options.find(option->name);
    if ((given != config.options.end() ? given->second : option->standard) == 0) return false;
    has_one = true;
  }
  return has_one;
}

/// Turns the first of `related` on, unless the contender's own flags have any of them.
void turn_on(Contender& contender, const Words& related) {
  for (const std::string& flag : contender.flags) {
    if (std::ranges::any_of(related, [&](const std::string& name) { return flag.find(name) != std::string::npos; }))
      return;
  }
  contender.flags.insert(contender.flags.begin(), "-XX:+" + related[0]);
}

}  // namespace

std::vector<Contender> as_peers(std::vector<Contender> contenders, const Tools& tools) {
  const bool has_huge_pages = is_on_in_all_of_gclab(contenders, "UseTransparentHugePages");
  const bool pre_touches = is_on_in_all_of_gclab(contenders, "AlwaysPreTouch");
  for (Contender& contender : contenders) {
    if (contender.kind != Kind::hotspot) continue;
    if (has_huge_pages) turn_on(contender, {"UseTransparentHugePages", "UseLargePages", "UseHugeTLBFS", "UseSHM"});
    if (pre_touches) turn_on(contender, {"AlwaysPreTouch"});
    if (std::stoi("0" + jdk_version(jdk_of(contender, tools))) >= kJdkWithCompactHeaders) {
      turn_on(contender, {"UseCompactObjectHeaders", "UseCompressedClassPointers", "LockingMode"});
    }
  }
  return contenders;
}

}  // namespace lab
