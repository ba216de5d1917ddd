#include "vm/tools/heap_dump.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "vm/core/loader.h"
#include "vm/core/mirrors.h"
#include "vm/core/references.h"
#include "vm/core/runtime.h"
#include "vm/core/stack_walk.h"
#include "vm/tools/heap_walk.h"
#include "vm/tools/hprof_writer.h"
#include "vm/tools/thread_snapshot.h"

namespace vm::tools {
namespace {

using Record = HprofWriter::Record;
using SubRecord = HprofWriter::SubRecord;
using Id = uint64_t;

/// The empty stack trace at which every object is said to have been allocated. Each thread's trace follows.
constexpr uint32_t kNoTrace = 1;

/// An object's id is its address, and a class's is its mirror's.
Id id_of(Ref object) { return reinterpret_cast<Id>(gc::address_of(object)); }
Id id_of(const gc::Slot& slot) { return id_of(load(slot)); }
Id id_of(const Class* type) { return type != nullptr ? id_of(load(*type->mirror_root)) : 0; }

uint8_t type_code(char type) { return static_cast<uint8_t>(std::string_view("..L.ZCFDBSIJ").find(type)); }
size_t dumped_bytes(char type) { return type == 'L' ? sizeof(Id) : size_of_type(type); }

struct DumpedField {
  Id name;
  char type;
  uint32_t offset;
};

struct DumpedClass {
  uint32_t serial = 0;
  std::vector<DumpedField> statics{};
  std::vector<DumpedField> fields{};  ///< Its own, and then each superclass's.
  size_t own_fields = 0;
  uint32_t value_bytes = 0;
};

struct DumpedThread {
  Thread* thread;
  uint32_t serial;
  std::vector<Activation> activations{};
};

class HeapDumper {
 public:
  explicit HeapDumper(DumpFile& file) : out_(file) {}

  /// Readers want every name and stack before the heap, and the classes first in it.
  void run() {
    std::vector<Class*> classes = present_classes();
    std::erase_if(classes, [](const Class* type) { return type->is_primitive(); });
    for (const Class* type : classes) name_class(*type);
    out_.record(Record::trace, 0, kNoTrace, uint32_t{0}, uint32_t{0});
    for (Thread* thread : live_threads()) write_trace(*thread);

    for (const Class* type : classes) write_class(*type);
    for (const DumpedThread& thread : threads_) write_thread_roots(thread);
    write_global_roots();
    for_each_object([this](Ref object) { write_object(object); });
    out_.finish();
  }

 private:
  Id string_id(std::string_view text) {
    auto [entry, is_new] = strings_.emplace(text, strings_.size() + 1);
    if (is_new) {
      out_.record(Record::string, text.size(), entry->second);
      out_.put_bytes(text);
    }
    return entry->second;
  }

  void name_class(const Class& type) {
    DumpedClass& dumped = classes_[&type];
    dumped.serial = classes_.size();
    out_.record(Record::class_name, 0, dumped.serial, id_of(&type), kNoTrace, string_id(type.name));
    for (const Class* holder = &type; holder != nullptr; holder = holder->super) {
      for (const Field& field : holder->fields) {
        if (field.is(kStatic) && holder != &type) continue;
        (field.is(kStatic) ? dumped.statics : dumped.fields)
            .push_back({string_id(field.name), field.type(), field.offset});
      }
      if (holder == &type) dumped.own_fields = dumped.fields.size();
    }
    for (const DumpedField& field : dumped.fields) dumped.value_bytes += dumped_bytes(field.type);
    add_mirror_fields(type, dumped);
  }

  /// The format has no place for what a java.lang.Class itself refers to, and a leak can go that way. So those fields
  /// pass for static ones, as in "<classValueMap>".
  void add_mirror_fields(const Class& type, DumpedClass& dumped) {
    for (const Field& field : kClassClass.if_loaded()->fields) {
      if (field.is(kStatic) || field.type() != 'L' || field.name == "classLoader") continue;
      if (gc::field<gc::Slot>(load(*type.mirror_root), field.offset).is_null() || dumped.statics.size() == UINT16_MAX)
        continue;
      dumped.statics.push_back({string_id(fmt::format("<{}>", field.name)), 'L', field.offset});
    }
  }

  void write_trace(Thread& thread) {
    constexpr int32_t kNativeLine = -3;
    DumpedThread& dumped = threads_.emplace_back(DumpedThread{&thread, static_cast<uint32_t>(threads_.size() + 1)});
    walk_stack(thread, [&](Activation activation) {
      const Method& method = *activation.method;
      out_.record(Record::frame, 0, ++frames_, string_id(method.name), string_id(method.descriptor),
                  string_id(source_file_of(*method.holder).value_or("Unknown Source")),
                  classes_.at(method.holder).serial,
                  method.is(kNative) ? kNativeLine : method.line_number(activation.bci));
      dumped.activations.push_back(activation);
      return true;
    });
    auto depth = static_cast<uint32_t>(dumped.activations.size());
    out_.record(Record::trace, depth * sizeof(Id), kNoTrace + dumped.serial, dumped.serial, depth);
    for (Id frame = frames_ - depth + 1; frame <= frames_; ++frame) out_.put(frame);
  }

  void write_thread_roots(const DumpedThread& dumped) {
    constexpr int32_t kNoFrame = -1;
    Thread& thread = *dumped.thread;
    out_.sub_record(SubRecord::thread_root, 0, id_of(thread.java_thread), dumped.serial, kNoTrace + dumped.serial);
    // Frames by where their registers begin. An inlined method's lie in its caller's.
    std::map<const void*, int32_t, std::greater<>> depths;
    for (int32_t depth = 0; const Activation& activation : dumped.activations) {
      if (activation.registers != nullptr) depths[activation.registers] = depth;
      ++depth;
    }
    gc::EachSlot write_root([&](Ref& slot) {
      if (slot == Ref::null || &slot == &thread.java_thread) return;
      auto frame = thread.stack.contains(reinterpret_cast<Slot*>(&slot)) ? depths.lower_bound(&slot) : depths.end();
      if (frame != depths.end()) {
        out_.sub_record(SubRecord::frame_root, 0, id_of(Root::over(slot)), dumped.serial, frame->second);
      } else {
        out_.sub_record(SubRecord::jni_local_root, 0, id_of(Root::over(slot)), dumped.serial, kNoFrame);
      }
    });
    thread.visit_roots(write_root);
    for (const HeldLock& lock : thread.locks) {
      if (lock.outermost && lock.object != thread.blocked_on)
        out_.sub_record(SubRecord::monitor_root, 0, id_of(lock.object));
    }
  }

  void write_global_roots() {
    for (const Root& root : runtime().strong_roots.roots()) {
      Ref object = load(root);
      if (object == Ref::null) continue;
      if (is_mirror(object) && mirrored_class(object).mirror_root == &root && !mirrored_class(object).is_primitive()) {
        out_.sub_record(SubRecord::class_root, 0, id_of(root));
      } else {
        out_.sub_record(SubRecord::jni_global_root, 0, id_of(root), reinterpret_cast<Id>(&root));
      }
    }
    if (!pending_references().is_null()) out_.sub_record(SubRecord::unknown_root, 0, id_of(pending_references()));
  }

  template <class T>
  void put_values(const void* first, size_t count) {
    for (T value : std::span(static_cast<const T*>(first), count)) out_.put(value);
  }

  void put_values(char type, const void* first, size_t count) {
    if (type == 'L') {
      for (const gc::Slot& slot : std::span(static_cast<const gc::Slot*>(first), count)) out_.put(id_of(slot));
      return;
    }
    switch (size_of_type(type)) {
      case 1:
        return out_.put_bytes({static_cast<const char*>(first), count});
      case 2:
        return put_values<uint16_t>(first, count);
      case 4:
        return put_values<uint32_t>(first, count);
      default:
        return put_values<uint64_t>(first, count);
    }
  }

  void put_value(Ref holder, const DumpedField& field) {
    put_values(field.type, gc::address_of(holder) + field.offset, 1);
  }

  /// The true size, with the header, keeps readers from guessing at HotSpot's layout. But VisualVM takes a plain
  /// Object for an id and a reference, and works out the size of every array from that.
  static uint32_t stated_size(const Class& type) {
    return type.super != nullptr ? type.instance_bytes : sizeof(Id) + sizeof(Ref);
  }

  void write_class(const Class& type) {
    constexpr size_t kFieldBytes = sizeof(Id) + 1;
    const DumpedClass& dumped = classes_.at(&type);
    Ref mirror = load(*type.mirror_root);
    size_t more_bytes = (dumped.statics.size() + dumped.own_fields) * kFieldBytes + sizeof(uint16_t);
    for (const DumpedField& field : dumped.statics) more_bytes += dumped_bytes(field.type);
    out_.sub_record(SubRecord::class_dump, more_bytes, id_of(mirror), kNoTrace, id_of(type.super),
                    type.loader->is_boot() ? 0 : id_of(load(*type.loader->root)), id_of(kMirrorSigners.in(mirror)),
                    id_of(kMirrorProtectionDomain.in(mirror)), Id{0}, Id{0}, stated_size(type),
                    /*constants*/ uint16_t{0}, static_cast<uint16_t>(dumped.statics.size()));
    for (const DumpedField& field : dumped.statics) {
      out_.put(field.name);
      out_.put(type_code(field.type));
      put_value(mirror, field);
    }
    out_.put(static_cast<uint16_t>(dumped.own_fields));
    for (const DumpedField& field : std::span(dumped.fields).first(dumped.own_fields)) {
      out_.put(field.name);
      out_.put(type_code(field.type));
    }
  }

  void write_object(Ref object) {
    const Class& type = class_of(object);
    if (type.is_array()) return write_array(object, type);
    if (is_mirror(object) && !mirrored_class(object).is_primitive()) return;
    const DumpedClass& dumped = classes_.at(&type);
    out_.sub_record(SubRecord::instance, dumped.value_bytes, id_of(object), kNoTrace, id_of(&type), dumped.value_bytes);
    for (const DumpedField& field : dumped.fields) put_value(object, field);
  }

  void write_array(Ref array, const Class& type) {
    constexpr size_t kMaxElementBytes = HprofWriter::kMaxSubRecordBytes - 3 * sizeof(Id);
    char element = type.component->letter;
    uint32_t length = std::min<size_t>(gc::length_of(array), kMaxElementBytes / dumped_bytes(element));
    if (length < gc::length_of(array)) {
      gc::warn(fmt::format("a heap dump has room for only {} of the {} elements of a {}", length, gc::length_of(array),
                           type.java_name()));
    }
    size_t bytes = length * dumped_bytes(element);
    if (element == 'L') {
      out_.sub_record(SubRecord::object_array, bytes, id_of(array), kNoTrace, length, id_of(&type));
    } else {
      out_.sub_record(SubRecord::primitive_array, bytes, id_of(array), kNoTrace, length, type_code(element));
    }
    put_values(element, gc::elements_of<char>(array), length);
  }

  HprofWriter out_;
  std::unordered_map<std::string, Id> strings_;
  std::unordered_map<const Class*, DumpedClass> classes_;
  std::vector<DumpedThread> threads_;
  Id frames_ = 0;
};

}  // namespace

size_t dump_heap(const std::string& path, bool collects_first, int gzip_level) {
  DumpFile file(path, gzip_level);
  if (collects_first) runtime().heap.collect(Thread::current().mutator, "Heap Dump Initiated GC");
  runtime().run_stopped([&] { HeapDumper(file).run(); }, "HeapDumper");
  gc::SafeRegion safe(Thread::current().mutator);
  return file.finish();
}

size_t dump_stopped_heap(const std::string& path, int gzip_level) {
  DumpFile file(path, gzip_level);
  HeapDumper(file).run();
  return file.finish();
}

std::string narrate_heap_dump(const std::string& path, const std::function<size_t()>& dump) {
  std::string opening = fmt::format("Dumping heap to {} ...\n", path);
  auto start = std::chrono::steady_clock::now();
  try {
    size_t bytes = dump();
    std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    return fmt::format("{}Heap dump file created [{} bytes in {:.3f} secs]\n", opening, bytes, time.count());
  } catch (const std::exception& error) {
    return fmt::format("{}{}\n", opening, error.what());
  }
}

}  // namespace vm::tools
