#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace vm {

/// Reads a class file of one of the boot loader's modules from --patch-module's paths or the JDK's image, or, if
/// `module` is empty, from -Xbootclasspath/a. Never collects.
std::optional<std::vector<uint8_t>> read_boot_class(std::string_view module, std::string_view name);

/// Java code reads the other modules' classes from a mapping of the image, each once. This lets go of those pages,
/// which stay in the system's file cache.
void release_image_pages();

}  // namespace vm
