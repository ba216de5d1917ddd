#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "gc/config/settings.h"
#include "vm/launcher/launcher.h"

namespace vm {
std::string jdk_version(const std::filesystem::path& home) {
  constexpr std::string_view kKey = "JAVA_VERSION=\"";
  std::ifstream release(home / "release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with(kKey)) return line.substr(kKey.size(), line.rfind('"') - kKey.size());
  }
  return {};
}

std::filesystem::path find_jdk() {
  auto is_17 = [](std::string_view version) { return version.substr(0, version.find('.')) == "17"; };
  const char* chosen = std::getenv("GCLAB_JDK");
  const char* java_home = std::getenv("JAVA_HOME");
  std::filesystem::path home = GCLAB_JDK;
  if (chosen != nullptr) {
    home = chosen;
  } else if (java_home != nullptr && is_17(jdk_version(java_home))) {
    home = java_home;
  }
  std::string version = jdk_version(home);
  if (is_17(version)) return std::filesystem::canonical(home);
  throw gc::InputError(fmt::format(
      "{} is {}, and gclab runs the class library of OpenJDK 17: install openjdk-17-jdk-headless, or set GCLAB_JDK to "
      "the folder of an OpenJDK 17",
      home.string(), version.empty() ? "not a JDK" : "JDK " + version));
}

}  // namespace vm
