#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace vm {

/// Reads a class file of one of the boot loader's modules from --patch-module's paths or the JDK's image, or, if
/// `module` is empty, from -Xbootclasspath/a. Never collects.
std::optional<std::vector<uint8_t>> read_boot_class(std::string_view module, std::string_view name);

}  // namespace vm
