#pragma once

#include <gmock/gmock.h>

#include "gc/events/events.h"

namespace gc::testing {

/// Matches a Pause.
inline auto has_note(const std::string& text) {
  using ::testing::Field;
  return Field(&Pause::notes, ::testing::Contains(Field(&Note::text, ::testing::HasSubstr(text))));
}

}  // namespace gc::testing
