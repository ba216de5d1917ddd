// java.lang.StackWalker, which takes the frames in batches while a native method holds the walk open.

#include <fmt/format.h>

#include "vm/core/known.h"
#include "vm/core/loader.h"
#include "vm/core/method_handles.h"
#include "vm/core/throwables.h"
#include "vm/jni/entry.h"
#include "vm/natives/member_names.h"

namespace vm {
namespace {

enum Mode : uint16_t { kClassesOnly = 0x2, kForCallerClass = 0x4, kShowHidden = 0x20, kLiveFrames = 0x100 };

constexpr std::string_view kWalker = "java/lang/StackStreamFactory$AbstractStackWalker";

constinit JavaMethod kConsume{kWalker, "doStackWalk", "(JIIII)Ljava/lang/Object;"};
constinit JavaField<Handle> kFrameMember{"java/lang/StackFrameInfo", "memberName"};
constinit JavaField<int32_t> kFrameBci{"java/lang/StackFrameInfo", "bci"};

bool is_walker(const Class& type) {
  return type.loader->is_boot() && (type.name == kWalker || type.name == "java/lang/StackWalker" ||
                                    (type.super != nullptr && type.super->name == kWalker));
}

/// The activations outlive this, and keep their classes alive. Java knows it by its address, the "anchor".
class Walk {
 public:
  Walk(jlong mode, jint to_skip) : mode_(mode) {
    while (next_ && is_walker(*next_->method->holder)) next_ = cursor_.next();
    while (next_ && to_skip-- > 0) next_ = cursor_.next();
  }

  /// Returns the index that follows the batch.
  jint fill(Handle frames, jint start, jint count) {
    if (non_null(frames).length() - start < count)
      throw_new("java/lang/IllegalArgumentException", "not enough space in buffers");
    jint index = start;
    bool shows_hidden = (mode_ & kShowHidden) != 0 && (mode_ & kForCallerClass) == 0;
    for (; index - start < count && next_; next_ = cursor_.next()) {
      Activation activation = *next_;
      if (!shows_hidden && activation.method->is_hidden()) continue;
      HandleScope scope;
      if ((mode_ & kClassesOnly) == 0) {
        Handle frame = frames.element(index);
        init_member_name(kFrameMember.get(frame), *activation.method);
        kFrameBci.set(frame, static_cast<int32_t>(activation.bci));
      } else if ((mode_ & kForCallerClass) != 0 && is_first_ && activation.method->has(Mark::caller_sensitive)) {
        throw_new("java/lang/UnsupportedOperationException",
                  fmt::format("StackWalker::getCallerClass called from @CallerSensitive {} method",
                              activation.method->signature()));
      } else {
        frames.set_element(index, activation.method->holder->mirror());
      }
      is_first_ = false;
      ++index;
    }
    return index;
  }

 private:
  jlong mode_;
  StackCursor cursor_{Thread::current()};
  std::optional<Activation> next_ = cursor_.next();
  bool is_first_ = true;
};

}  // namespace

VM_EXPORT jobject JVM_CallStackWalk(JNIEnv*, Handle walker, jlong mode, jint to_skip, jint count, jint start,
                                    Handle frames) {
  return enter_vm([&] {
    if ((mode & kLiveFrames) != 0) throw_unsupported("JVM_CallStackWalk with locals and operands");
    Walk walk(mode, to_skip);
    jint end = walk.fill(frames, start, count);
    return kConsume.call<Handle>(walker, reinterpret_cast<jlong>(&walk), to_skip, count, start, end);
  });
}

VM_EXPORT jint JVM_MoreStackWalk(JNIEnv*, jobject, jlong /*mode*/, jlong anchor, jint count, jint start,
                                 Handle frames) {
  return enter_vm([&] { return reinterpret_cast<Walk*>(anchor)->fill(frames, start, count); });
}

VM_EXPORT void JVM_InitStackTraceElement(JNIEnv*, Handle element, Handle frame) {
  enter_vm([&] {
    Method* method = member_name_target(*kFrameMember.get(frame));
    fill_stack_trace_element(element, {method, static_cast<uint32_t>(kFrameBci.get(frame))});
  });
}

}  // namespace vm
