#pragma once

#include <boost/endian/conversion.hpp>
#include <cstring>
#include <optional>
#include <vector>

#include "vm/tools/dump_file.h"

namespace vm::tools {

/// The framing of HPROF 1.0.2: big-endian records, and the heap as segments of whole sub-records. It holds no more
/// than one buffer's worth, however large the heap or an array is.
class HprofWriter {
 public:
  enum class Record : uint8_t { string = 1, class_name = 2, frame = 4, trace = 5, segment = 0x1c, end = 0x2c };
  enum class SubRecord : uint8_t {
    jni_global_root = 1,
    jni_local_root = 2,
    frame_root = 3,
    class_root = 5,
    monitor_root = 7,
    thread_root = 8,
    class_dump = 0x20,
    instance = 0x21,
    object_array = 0x22,
    primitive_array = 0x23,
    unknown_root = 0xff,
  };

  /// A sub-record and its tag must fit a segment, whose length has 32 bits.
  static constexpr size_t kMaxSubRecordBytes = UINT32_MAX - 1;

  explicit HprofWriter(DumpFile& file);

  /// Each writes a record's first fields. The caller then puts `more_bytes` more.
  void record(Record tag, size_t more_bytes, auto... fields) {
    end_segment();
    put_header(tag, (sizeof fields + ... + more_bytes));
    (put(fields), ...);
  }

  void sub_record(SubRecord tag, size_t more_bytes, auto... fields) {
    make_room_in_segment(sizeof tag + (sizeof fields + ... + more_bytes));
    put(static_cast<uint8_t>(tag));
    (put(fields), ...);
  }

  template <std::integral T>
  void put(T value) {
    if (used_ + sizeof value > buffer_.size()) flush();
    value = boost::endian::native_to_big(value);
    std::memcpy(&buffer_[used_], &value, sizeof value);
    used_ += sizeof value;
  }

  void put_bytes(std::string_view bytes);

  /// Writes the last record, and all that the buffer still holds.
  void finish();

 private:
  void put_header(Record tag, size_t body_bytes);
  void make_room_in_segment(size_t bytes);
  void end_segment();
  void flush();

  DumpFile& file_;
  std::vector<char> buffer_;
  size_t used_ = 0;
  std::optional<size_t> segment_start_;  ///< In the buffer: the body of a segment whose length is not known yet.
};

}  // namespace vm::tools
