#include "vm/classfile/inner_classes.h"

#include <algorithm>
#include <unordered_map>

namespace vm {
namespace {

enum class Irregularity : uint8_t { none, cycle, conflict, repeat };

/// For each entry, whether its chain of outer classes never ends.
std::vector<bool> find_cycles(const ClassFile& file, const std::vector<InnerClass>& entries) {
  std::unordered_map<std::string_view, size_t> by_name;
  for (size_t i = 0; i < entries.size(); ++i) by_name.emplace(file.text(entries[i].inner_class), i);
  std::vector<std::vector<size_t>> members(entries.size());
  std::vector<size_t> grounded;
  for (size_t i = 0; i < entries.size(); ++i) {
    auto outer = entries[i].outer_class == 0 ? by_name.end() : by_name.find(file.text(entries[i].outer_class));
    (outer == by_name.end() ? grounded : members[outer->second]).push_back(i);
  }
  std::vector<bool> endless(entries.size(), true);
  while (!grounded.empty()) {
    size_t entry = grounded.back();
    grounded.pop_back();
    endless[entry] = false;
    grounded.insert(grounded.end(), members[entry].begin(), members[entry].end());
  }
  return endless;
}

Irregularity first_irregularity(const ClassFile& file, const std::vector<InnerClass>& entries) {
  std::vector<bool> endless = find_cycles(file, entries);
  std::unordered_map<uint16_t, InnerClass> later;
  Irregularity first = Irregularity::none;
  for (size_t i = entries.size(); i-- > 0;) {
    auto [twin, is_only] = later.emplace(entries[i].inner_class, entries[i]);
    if (!is_only) first = twin->second == entries[i] ? Irregularity::repeat : Irregularity::conflict;
    if (endless[i]) first = Irregularity::cycle;
    twin->second = entries[i];
  }
  return first;
}

}  // namespace

std::vector<InnerClass> read_inner_classes(const ClassFile& file) {
  std::optional<Bytes> table = file.attribute(file.attributes, "InnerClasses");
  if (!table) return {};
  // Before version 49 the count is trusted over the attribute's length.
  ByteReader in(file.bytes().subspan(table->data() - file.bytes().data()));
  std::vector<InnerClass> entries(in.u16());
  for (InnerClass& entry : entries) entry = {in.u16(), in.u16(), in.u16(), file.class_access(in.u16())};
  return entries;
}

std::vector<InnerClass> inner_classes(const ClassFile& file) {
  std::vector<InnerClass> entries = read_inner_classes(file);
  if (first_irregularity(file, entries) != Irregularity::none) entries.clear();
  return entries;
}

bool repeats_inner_class(const ClassFile& file, const std::vector<InnerClass>& entries) {
  std::vector<InnerClass> sorted = entries;
  std::sort(sorted.begin(), sorted.end());
  return std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end() &&
         first_irregularity(file, entries) == Irregularity::repeat;
}

}  // namespace vm
