#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace gc {

/// What a pause does. A collector may have kinds of its own: logs and tools go by the role, and only show the name.
struct PauseKind {
  enum class Role : uint8_t {
    none,
    partial,    ///< It collects a part of the heap.
    full,       ///< It collects all of it.
    cycle,      ///< It is a step of a concurrent cycle.
    stall,      ///< One mutator waits for memory, while the others run on.
    safepoint,  ///< The host has stopped the mutators for an operation of its own.
  };

  std::string_view name{};
  Role role = Role::none;

  explicit operator bool() const { return role != Role::none; }
  bool operator==(const PauseKind&) const = default;
};

inline constexpr PauseKind kYoungPause{"Young", PauseKind::Role::partial};
inline constexpr PauseKind kFullPause{"Full", PauseKind::Role::full};
inline constexpr PauseKind kInitialMarkPause{"Initial Mark", PauseKind::Role::cycle};
inline constexpr PauseKind kRemarkPause{"Remark", PauseKind::Role::cycle};
inline constexpr PauseKind kCleanupPause{"Cleanup", PauseKind::Role::cycle};
inline constexpr PauseKind kStallPause{"Stall", PauseKind::Role::stall};
inline constexpr PauseKind kSafepointPause{"Safepoint", PauseKind::Role::safepoint};

/// Why a pause or a cycle is wanted. Decisions go by the trigger. The text is for logs, and may be empty.
struct Cause {
  enum class Trigger : uint8_t { other, allocation, system_gc };

  Cause() = default;
  Cause(const char* text) : text(text) {}
  Cause(std::string text) : text(std::move(text)) {}
  Cause(std::string_view text, Trigger trigger = Trigger::other) : text(text), trigger(trigger) {}

  static Cause allocation_failure() { return {"Allocation Failure", Trigger::allocation}; }
  /// The program has asked, and options may have the request ignored or made a cycle.
  static Cause system_gc() { return {"System.gc()", Trigger::system_gc}; }

  bool is_allocation() const { return trigger == Trigger::allocation; }

  std::string text;
  Trigger trigger = Trigger::other;
};

}  // namespace gc
