#pragma once

#include <cstdint>

namespace gc {

enum class LogLevel : uint8_t { trace, debug, info, warning, error, off };

}  // namespace gc
