#pragma once

#include <span>

#include "vm/classfile/class_file.h"
#include "vm/interpreter/instruction.h"

namespace vm {

/// The translated method itself, or a call that was inlined into it.
struct Scope {
  Method* method;
  Bytes bytecode;
  uint16_t parent;
  uint16_t call_bci;  ///< In the parent.
};

/// An instruction at which its frame may be seen: one that calls, collects or throws.
struct Site {
  uint32_t offset;
  uint32_t map;  ///< Where its stack map begins: a count of words, then a bit for each register that holds a reference.
  /// Where it is in the outermost method, whose subroutines have been expanded.
  uint32_t position;
  uint16_t bci;
  uint16_t scope;
};

/// The position of the locking and unlocking that a synchronized method implies, which no handler covers.
constexpr uint32_t kNoPosition = UINT32_MAX;

/// A place that is found by position: a loop's header, or a profile instruction.
struct Landmark {
  static constexpr uint32_t loop(uint32_t position) { return position * 2; }
  static constexpr uint32_t profile(uint32_t position) { return position * 2 + 1; }

  uint32_t key;
  uint32_t offset;
};

/// A translated method, in one block of memory: this, its instructions, and its tables.
struct alignas(8) Code {
  /// No frame of this size fits, so a call of code that has it takes the slow path, which finds better code.
  static constexpr uint32_t kStale = 1U << 31;

  /// What a call runs until it has been linked.
  static Code unlinked;
  /// Also frees the earlier translations.
  static void destroy(Code* code);

  Instruction* entry() const { return reinterpret_cast<Instruction*>(const_cast<Code*>(this) + 1); }
  Method& method() const { return *scopes[0].method; }
  const Site& site_of(const Instruction* instruction) const;
  std::span<const uint32_t> map_of(const Site& site) const { return {maps + site.map + 1, maps[site.map]}; }
  /// Null if there is none.
  Instruction* find_landmark(uint32_t key) const;

  std::span<const Site> sites{};  ///< By rising offset.
  std::span<const Landmark> landmarks{};
  std::span<const ExceptionHandler> handlers{};  ///< From positions to offsets.
  const Scope* scopes = nullptr;
  const uint32_t* maps = nullptr;
  Code* earlier = nullptr;  ///< Frames may still be running it.
  bool optimized = false;
  uint16_t exception_register = 0;  ///< Where a handler finds its exception.
  uint32_t registers = 0;
  std::atomic<uint32_t> frame_bytes{kStale};
};

/// What lies below a frame's registers. It takes the place of the caller's arguments, so a frame ends where the next
/// begins. A call from C++ is a frame without code.
struct Frame {
  static constexpr size_t kSlots = 3;

  static Frame& of(Slot* fp) { return reinterpret_cast<Frame*>(fp)[-1]; }

  Slot* caller;
  Instruction* call;
  Code* code;
};

}  // namespace vm
