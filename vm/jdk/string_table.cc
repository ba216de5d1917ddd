#include <algorithm>
#include <mutex>
#include <utility>

#include "vm/jdk/string_layout.h"
#include "vm/jdk/strings.h"

namespace vm {
namespace {

/// An open-addressed index over a dense array of weak roots, which is all that a collection has to visit.
class StringTable {
 public:
  Ref intern(Ref string) {
    auto hash = static_cast<uint32_t>(std::hash<std::string_view>{}(bytes_of_string(string)));
    std::lock_guard lock(mutex_);
    if (strings_.size() * 2 >= buckets_.size()) rebuild();
    for (size_t probe = hash; bucket(probe) != 0; ++probe) {
      size_t index = bucket(probe) - 1;
      if (hashes_[index] != hash || strings_[index] == Ref::null || !strings_equal(strings_[index], string)) continue;
      if (Ref known = Thread::current().mutator.load_weak(strings_[index]); known != Ref::null) return known;
    }
    add(string, hash);
    return string;
  }

  std::span<Ref> strings() { return strings_; }

 private:
  uint32_t& bucket(size_t probe) { return buckets_[probe & (buckets_.size() - 1)]; }

  void add(Ref string, uint32_t hash) {
    strings_.push_back(string);
    hashes_.push_back(hash);
    size_t probe = hash;
    while (bucket(probe) != 0) ++probe;
    bucket(probe) = strings_.size();
  }

  /// Drops the strings that have died.
  void rebuild() {
    std::vector<Ref> strings = std::exchange(strings_, {});
    std::vector<uint32_t> hashes = std::exchange(hashes_, {});
    size_t live = strings.size() - std::ranges::count(strings, Ref::null);
    buckets_ = std::vector<uint32_t>(std::bit_ceil(live * 3 + 4096));
    for (size_t index = 0; index < strings.size(); ++index) {
      if (strings[index] != Ref::null) add(strings[index], hashes[index]);
    }
  }

  std::mutex mutex_;
  std::vector<Ref> strings_;
  std::vector<uint32_t> hashes_;
  std::vector<uint32_t> buckets_;  ///< An index plus one, or 0.
};

StringTable& table = *new StringTable;

}  // namespace

Handle intern(Handle string) { return string ? Handle::of(table.intern(*string)) : Handle(); }
Handle intern(std::string_view modified_utf8) { return intern(new_string(modified_utf8)); }
std::span<Ref> interned_strings() { return table.strings(); }

}  // namespace vm
