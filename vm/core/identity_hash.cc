#include "vm/core/identity_hash.h"

#include "gc/object/header.h"
#include "vm/core/thread.h"

namespace vm {
namespace {

/// 31 bits of a linear congruential generator with Knuth's constants.
uint64_t next_hash(Thread& thread) {
  thread.hash_seed = thread.hash_seed * 6364136223846793005 + 1442695040888963407;
  return thread.hash_seed >> 33;
}

}  // namespace

int32_t identity_hash(Ref object) {
  gc::Header header = gc::header_of(object);
  while (header.hash() == 0) {
    uint64_t hash = next_hash(Thread::current());
    gc::header_word(object).compare_exchange_weak(header.bits, header.bits | hash << gc::Header::kHashShift);
    header = gc::header_of(object);
  }
  return static_cast<int32_t>(header.hash());
}

}  // namespace vm
