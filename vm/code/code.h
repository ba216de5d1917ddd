#pragma once

#include <span>

#include "vm/classfile/class_file.h"
#include "vm/code/instruction.h"

namespace vm {

/// The translated method itself, or a call that was inlined into it.
struct Scope {
  Method* method;
  uint16_t parent;
  uint16_t call_bci;  ///< In the parent.
};

/// An instruction at which its frame may be seen: one that calls, collects or throws.
struct Site {
  uint32_t offset : 30;
  uint32_t is_call : 1;
  uint32_t has_long_map : 1;
  /// Its stack map, which has a bit for each register that holds a reference. For a long one, this is where a count of
  /// words and the words begin in the code's table.
  uint32_t map;
  uint16_t bci;
  uint16_t scope;
};

/// A place that is found by its position in the bytecode: a loop's header, or a profile instruction.
struct Landmark {
  static constexpr uint32_t loop(uint32_t position) { return position * 2; }
  static constexpr uint32_t profile(uint32_t position) { return position * 2 + 1; }
  uint32_t position() const { return key / 2; }

  uint32_t key;
  uint32_t offset;
};

/// A translated method, in one block of memory: this, its instructions, and its tables.
struct alignas(8) Code {
  /// No frame of these sizes fits, so a call of code that has one takes the slow path. That finds better code in place
  /// of stale code, and wakes code that a sweep has put to sleep.
  static constexpr uint32_t kStale = 1U << 31;
  static constexpr uint32_t kAsleep = kStale + 1;
  /// What a call runs until it has been linked.
  static Code unlinked;

  /// Also frees the earlier translations.
  static void destroy(Code* code);

  Instruction* entry() const { return reinterpret_cast<Instruction*>(const_cast<Code*>(this) + 1); }
  uint32_t offset_of(const Instruction* instruction) const {
    return reinterpret_cast<const char*>(instruction) - reinterpret_cast<const char*>(entry());
  }
  Method& method() const { return *scopes()[0].method; }
  /// Without the last tables, which are small.
  size_t bytes() const { return sizeof(Code) + maps_at; }

  std::span<const Scope> scopes() const { return table<Scope>(scopes_at, sites_at); }
  /// By rising offset.
  std::span<const Site> sites() const { return table<Site>(sites_at, landmarks_at); }
  std::span<const Landmark> landmarks() const { return table<Landmark>(landmarks_at, handlers_at); }
  /// With offsets in place of bytecode indexes.
  std::span<const ExceptionHandler> handlers() const { return table<ExceptionHandler>(handlers_at, maps_at); }

  const Site& site_of(const Instruction* instruction) const;
  std::span<const uint32_t> map_of(const Site& site) const {
    if (site.has_long_map == 0) return {&site.map, 1};
    const uint32_t* map = reinterpret_cast<const uint32_t*>(entry()->plus(maps_at)) + site.map;
    return {map + 1, *map};
  }
  /// Null if there is none.
  Instruction* find_landmark(uint32_t key) const;

  Code* earlier = nullptr;  ///< Frames may still be running it.
  /// Where each table begins, from the entry.
  uint32_t scopes_at = 0;
  uint32_t sites_at = 0;
  uint32_t landmarks_at = 0;
  uint32_t handlers_at = 0;
  uint32_t maps_at = 0;
  uint16_t registers = 0;
  uint16_t exception_register = 0;  ///< Where a handler finds its exception.
  bool optimized = false;
  /// These two are the sweeper's.
  bool is_running = false;
  bool is_swept = false;
  std::atomic<uint32_t> frame_bytes{kStale};

 private:
  template <class T>
  std::span<const T> table(uint32_t begin, uint32_t end) const {
    return {reinterpret_cast<const T*>(entry()->plus(begin)), reinterpret_cast<const T*>(entry()->plus(end))};
  }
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
