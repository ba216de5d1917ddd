#pragma once

#include "vm/classfile/verify/method_code.h"
#include "vm/classfile/verify/types.h"

namespace vm::verify {

/// The frames that a method declares in its StackMapTable (JVMS 4.7.4).
class StackMaps {
 public:
  /// A list of slots, known by its last. A frame shares the locals that it keeps from the frame before, so the table
  /// takes memory in proportion to the attribute.
  struct Slots {
    uint32_t last = 0;
    uint32_t count = 0;
  };
  struct Frame {
    uint32_t bci = 0;
    Slots locals;
    Slots stack;
  };

  StackMaps(const ClassFile& file, const MethodCode& code, Types& types) : file_(file), code_(code), types_(types) {}

  /// Reads the table of the method that is open, whose locals begin as `arguments`.
  void read(std::span<const Type> arguments);

  /// Null if no frame is declared there.
  const Frame* at(uint32_t bci) const {
    return bci < frame_numbers_.size() && frame_numbers_[bci] != 0 ? &frames_[frame_numbers_[bci] - 1] : nullptr;
  }
  bool has_uninitialized_this(const Frame& frame) const { return links_[frame.locals.last].has_uninitialized_this; }
  /// Calls `use` with the position and type of each slot, from the last.
  template <class Use>
  void for_each(Slots slots, Use use) const {
    for (; slots.count > 0; slots = without_last(slots)) use(slots.count - 1, links_[slots.last].type);
  }

 private:
  struct Link {
    Type type;
    uint32_t previous;
    bool has_uninitialized_this;  ///< Here or earlier in the list.
  };

  Slots without_last(Slots slots) const { return {links_[slots.last].previous, slots.count - 1}; }
  Slots with(Slots slots, Type type);
  Slots chop(Slots slots, int count) const;
  Slots read_slots(ByteReader& in, Slots slots, int count, uint16_t limit);
  Type read_type(ByteReader& in);
  /// Turns `frame` into the next, and returns the distance to it.
  uint32_t read_frame(ByteReader& in, Frame& frame);
  [[noreturn]] void malformed(std::string_view fault) const;

  const ClassFile& file_;
  const MethodCode& code_;
  Types& types_;
  std::vector<Link> links_;
  std::vector<Frame> frames_;
  std::vector<uint16_t> frame_numbers_;  ///< By bci, counting from 1.
};

}  // namespace vm::verify
