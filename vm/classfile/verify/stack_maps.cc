#include "vm/classfile/verify/stack_maps.h"

#include <array>

namespace vm::verify {
namespace {

/// The first tag of each kind of frame.
enum FrameTag : uint8_t {
  kOneStackItem = 64,
  kReserved = 128,
  kOneStackItemExtended = 247,
  kSameExtended = 251,
  kFull = 255,
};

constexpr std::array kPlainTypes = {Type::top,    Type::integer, Type::float32,           Type::double64,
                                    Type::long64, Type::null,    Type::uninitialized_this};
constexpr uint8_t kObjectTag = 7;
constexpr uint8_t kUninitializedTag = 8;

}  // namespace

void StackMaps::read(std::span<const Type> arguments) {
  frames_.clear();
  frame_numbers_.clear();
  std::optional<Bytes> table = file_.attribute(code_.body().attributes, "StackMapTable");
  if (!table || table->empty()) return;
  frame_numbers_.resize(code_.length());
  links_.assign(1, {});
  Frame frame;
  for (Type argument : arguments) frame.locals = with(frame.locals, argument);
  ByteReader in(*table, "StackMapTable format error: access beyond the end of attribute");
  for (int count = in.u16(); count > 0; --count) {
    uint32_t distance = read_frame(in, frame);
    frame.bci += frames_.empty() ? distance : distance + 1;
    code_.require(code_.starts_instruction(frame.bci), "StackMapTable error: bad offset");
    frames_.push_back(frame);
    frame_numbers_[frame.bci] = static_cast<uint16_t>(frames_.size());
  }
  if (!in.rest().empty()) malformed("wrong attribute size");
}

uint32_t StackMaps::read_frame(ByteReader& in, Frame& frame) {
  uint16_t max_locals = code_.body().max_locals;
  uint16_t max_stack = code_.body().max_stack;
  uint8_t tag = in.u8();
  if (tag >= kReserved && tag < kOneStackItemExtended) malformed("reserved frame type");
  uint32_t distance = tag < kReserved ? tag % kOneStackItem : in.u16();
  frame.stack = {};
  if (tag < kOneStackItem) return distance;
  if (tag <= kOneStackItemExtended) {
    frame.stack = read_slots(in, {}, 1, max_stack);
  } else if (tag <= kSameExtended) {
    frame.locals = chop(frame.locals, kSameExtended - tag);
  } else if (tag < kFull) {
    frame.locals = read_slots(in, frame.locals, tag - kSameExtended, max_locals);
  } else {
    frame.locals = read_slots(in, {}, in.u16(), max_locals);
    frame.stack = read_slots(in, {}, in.u16(), max_stack);
  }
  return distance;
}

StackMaps::Slots StackMaps::with(Slots slots, Type type) {
  links_.push_back({type, slots.last, type == Type::uninitialized_this || links_[slots.last].has_uninitialized_this});
  return {static_cast<uint32_t>(links_.size() - 1), slots.count + 1};
}

StackMaps::Slots StackMaps::chop(Slots slots, int count) const {
  for (; count > 0; --count) {
    if (slots.count == 0) malformed("bad chop");
    if (is_second_half(links_[slots.last].type)) slots = without_last(slots);
    slots = without_last(slots);
  }
  return slots;
}

StackMaps::Slots StackMaps::read_slots(ByteReader& in, Slots slots, int count, uint16_t limit) {
  for (; count > 0; --count) {
    Type type = read_type(in);
    slots = with(slots, type);
    if (takes_two_slots(type)) slots = with(slots, second_half(type));
  }
  if (slots.count > limit) malformed("bad type array size");
  return slots;
}

Type StackMaps::read_type(ByteReader& in) {
  uint8_t tag = in.u8();
  if (tag < kPlainTypes.size()) return kPlainTypes[tag];
  if (tag != kObjectTag && tag != kUninitializedTag) malformed("bad verification type");
  uint16_t operand = in.u16();
  if (tag == kObjectTag) {
    if (file_.tag(operand) != Tag::class_name) malformed("bad class index");
    return types_.of_class_constant(operand);
  }
  if (!code_.starts_instruction(operand) || Bytecode{code_.body().bytecode[operand]} != Bytecode::new_) {
    malformed("bad offset for Uninitialized");
  }
  return uninitialized(operand);
}

void StackMaps::malformed(std::string_view fault) const {
  code_.malformed(fmt::format("StackMapTable format error: {}", fault));
}

}  // namespace vm::verify
