#include "vm/jni/references.h"

#include "vm/core/runtime.h"
#include "vm/jni/function_table.h"

namespace vm {
namespace {

/// HotSpot's limit on what native code may ask for in advance.
constexpr jint kMaxLocalCapacity = 65536;
/// The handles that native code must leave to the VM, which needs some even to throw.
constexpr size_t kSpareHandles = 65536;

jobject as_reference(void* root) { return reinterpret_cast<jobject>(root); }

/// For one of the thread's own handles.
Ref* local_of(jobject reference) { return reinterpret_cast<Ref*>(reference); }

Ref* frame_base(const Thread& thread) {
  return thread.local_frames.empty() ? thread.handles.begin() : thread.local_frames.back().base;
}

bool is_in_newest_frame(const Thread& thread, const Ref* root) {
  return thread.handles.index_of(root) >= thread.handles.index_of(frame_base(thread));
}

bool has_deleted_local(const Thread& thread) {
  return !thread.deleted_locals.empty() && is_in_newest_frame(thread, thread.deleted_locals.back());
}

jint ensure_local_capacity(JNIEnv* /*env*/, jint capacity) {
  bool fits =
      capacity >= 0 && capacity <= kMaxLocalCapacity && Thread::current().handles.make_room(capacity + kSpareHandles);
  return fits ? JNI_OK : JNI_ERR;
}

jint push_frame(JNIEnv* env, jint capacity) {
  jint status = ensure_local_capacity(env, capacity);
  if (status == JNI_OK) push_local_frame(true);
  return status;
}

jobject pop_frame(JNIEnv* /*env*/, jobject result) {
  RunningScope running;
  Ref object = object_of(result);
  const auto& frames = Thread::current().local_frames;
  if (!frames.empty() && frames.back().pushed) pop_local_frame();
  return new_local_reference(object);
}

void delete_local(JNIEnv* /*env*/, jobject reference) {
  RunningScope running;
  delete_local_reference(reference);
}

Handle same_object(Handle object) { return object; }

/// Native code asks this to learn whether a weak reference's object has died, which must not keep it alive.
jboolean is_same_object(jobject first, jobject second) {
  return *Handle::at(root_of(first)) == *Handle::at(root_of(second));
}

template <RootTable Runtime::* table>
jobject new_global(Handle object) {
  return object ? as_reference((runtime().*table).add(*object)) : nullptr;
}

template <RootTable Runtime::* table>
void delete_global(jobject reference) {
  if ((runtime().*table).contains(root_of(reference))) (runtime().*table).remove(root_of(reference));
}

jobjectRefType reference_type(JNIEnv* /*env*/, jobject reference) {
  Root* root = root_of(reference);
  if (runtime().strong_roots.contains(root)) return JNIGlobalRefType;
  if (runtime().weak_roots.contains(root)) return JNIWeakGlobalRefType;
  return Thread::current().handles.holds(local_of(reference)) ? JNILocalRefType : JNIInvalidRefType;
}

}  // namespace

Ref object_of(jobject reference) {
  Root* root = root_of(reference);
  if (root == nullptr) return Ref::null;
  return runtime().weak_roots.contains(root) ? Thread::current().mutator.load_weak(*root) : load(*root);
}

Handle handle_of(jobject reference) {
  Root* root = root_of(reference);
  return runtime().weak_roots.contains(root) ? Handle::of_weak(*root) : Handle::at(root);
}

jobject new_local_reference(Ref object) {
  Thread& thread = Thread::current();
  if (object == Ref::null) return nullptr;
  if (has_deleted_local(thread)) {
    Ref* root = thread.deleted_locals.back();
    thread.deleted_locals.pop_back();
    *root = object;
    return as_reference(root);
  }
  if (thread.handles.make_room(kSpareHandles)) return as_reference(thread.handles.push(object));
  catching_exceptions([]() -> int { throw_out_of_memory("no room for another JNI local reference"); });
  return nullptr;
}

void delete_local_reference(jobject reference) {
  Thread& thread = Thread::current();
  Ref* root = local_of(reference);
  if (!thread.handles.holds(root) || *root == Ref::null) return;
  *root = Ref::null;
  if (is_in_newest_frame(thread, root)) thread.deleted_locals.push_back(root);
}

void push_local_frame(bool by_native_code) {
  Thread& thread = Thread::current();
  thread.local_frames.push_back({thread.handles.top(), by_native_code});
}

void pop_local_frame() {
  Thread& thread = Thread::current();
  while (has_deleted_local(thread)) thread.deleted_locals.pop_back();
  thread.handles.pop_to(frame_base(thread));
  thread.local_frames.pop_back();
}

void add_reference_functions(JNINativeInterface_& table) {
  table.EnsureLocalCapacity = ensure_local_capacity;
  table.PushLocalFrame = push_frame;
  table.PopLocalFrame = pop_frame;
  table.NewLocalRef = entry<same_object>;
  table.DeleteLocalRef = delete_local;
  table.NewGlobalRef = entry<new_global<&Runtime::strong_roots>>;
  table.DeleteGlobalRef = entry<delete_global<&Runtime::strong_roots>>;
  table.NewWeakGlobalRef = entry<new_global<&Runtime::weak_roots>>;
  table.DeleteWeakGlobalRef = entry<delete_global<&Runtime::weak_roots>>;
  table.IsSameObject = entry<is_same_object>;
  table.GetObjectRefType = reference_type;
}

}  // namespace vm
