#pragma once

#include <stdexcept>
#include <string>

namespace gc {

/// Stands in a skeleton for the code that a student is to write.
[[noreturn]] inline void not_written(const std::string& function) {
  throw std::logic_error(function + "() is not written yet");
}

}  // namespace gc
