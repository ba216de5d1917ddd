#include "vm/tools/hprof_writer.h"

#include <chrono>

namespace vm::tools {
namespace {

constexpr size_t kBufferBytes = 1 << 20;
constexpr size_t kHeaderBytes = 9;

}  // namespace

HprofWriter::HprofWriter(DumpFile& file) : file_(file), buffer_(kBufferBytes) {
  put_bytes("JAVA PROFILE 1.0.2");
  put(uint8_t{0});
  put(uint32_t{sizeof(uint64_t)});  // The size of an id.
  put(int64_t{std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1)});
}

void HprofWriter::put_bytes(std::string_view bytes) {
  if (used_ + bytes.size() > buffer_.size()) {
    flush();
    file_.write(bytes);
  } else {
    used_ += bytes.copy(buffer_.data() + used_, bytes.size());
  }
}

void HprofWriter::finish() {
  record(Record::end, 0);
  flush();
}

void HprofWriter::put_header(Record tag, size_t body_bytes) {
  put(static_cast<uint8_t>(tag));
  put(uint32_t{0});  // Microseconds since the file's time.
  put(static_cast<uint32_t>(body_bytes));
}

/// A segment grows until the buffer is full. A sub-record that no buffer holds is a segment of its own.
void HprofWriter::make_room_in_segment(size_t bytes) {
  if (segment_start_ && used_ + bytes <= buffer_.size()) return;
  end_segment();
  flush();
  put_header(Record::segment, bytes);
  if (kHeaderBytes + bytes <= buffer_.size()) segment_start_ = used_;
}

void HprofWriter::end_segment() {
  if (!segment_start_) return;
  uint32_t length = boost::endian::native_to_big(static_cast<uint32_t>(used_ - *segment_start_));
  std::memcpy(&buffer_[*segment_start_ - sizeof length], &length, sizeof length);
  segment_start_.reset();
}

void HprofWriter::flush() { file_.write({buffer_.data(), std::exchange(used_, 0)}); }

}  // namespace vm::tools
