#include "vm/jdk/references.h"

#include "vm/jdk/builtins.h"
#include "vm/jdk/finalization.h"
#include "vm/jdk/known.h"
#include "vm/jni/entry.h"
#include "vm/loader/loader.h"
#include "vm/runtime/runtime.h"

namespace vm {
namespace {

constexpr std::string_view kReference = "java/lang/ref/Reference";
constexpr std::string_view kSoftReference = "java/lang/ref/SoftReference";

constinit JavaField<Handle> kReferent{kReference, "referent"};
constinit JavaField<Handle> kNext{kReference, "next"};
constinit JavaField<Handle> kDiscovered{kReference, "discovered"};
constinit JavaMethod kRegisterFinalizer{"java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V"};

constexpr std::pair<std::string_view, gc::Strength> kStrengths[] = {
    {kSoftReference, gc::Strength::soft},
    {"java/lang/ref/WeakReference", gc::Strength::weak},
    {"java/lang/ref/FinalReference", gc::Strength::final},
    {"java/lang/ref/PhantomReference", gc::Strength::phantom},
};

Root pending;
Parker& handler_wakeup = *new Parker;
std::atomic<Class*> soft_reference_class;

bool refers_to(Ref reference, Ref object) { return load(kReferent.in(reference)) == object; }
void clear(Ref reference) { Thread::current().mutator.store(reference, kReferent.in(reference), Ref::null); }

const Implementations kReferenceMethods{
    kReference, {}, {{"refersTo0", intrinsic<refers_to>}, {"clear0", intrinsic<clear>}}};

}  // namespace

bool is_referent(const Field& field) { return field.name == "referent" && field.holder->name == kReference; }

void describe_reference(Class& type, gc::TypeDescription& description) {
  constexpr size_t kKindDepth = 2;  // Object, Reference, the kind.
  if (type.depth < kKindDepth || type.display[1]->name != kReference) return;
  Class& kind = *const_cast<Class*>(type.display[kKindDepth]);
  for (auto [name, strength] : kStrengths) {
    if (kind.name == name) description.strength = strength;
  }
  if (reference_class == nullptr) {
    reference_class = type.display[1];
    referent_offset = kReferent.offset();
  }
  description.reference = {.referent = kReferent.offset(), .inactive = kNext.offset()};
  if (description.strength == gc::Strength::soft) {
    description.reference.timestamp = kind.find_field("timestamp")->offset;
    soft_reference_class = &kind;
  }
}

void register_finalizer(Handle object) { kRegisterFinalizer.call(object); }

void hand_over_references(gc::Mutator& mutator, std::span<const Ref> cleared) {
  if (Class* soft = soft_reference_class; soft != nullptr && soft->is_initialized()) {
    gc::field<int64_t>(mutator.load(*soft->mirror_root), soft->find_field("clock")->offset) =
        runtime().heap.soft_clock();
  }
  for (Ref reference : cleared) {
    mutator.store(reference, kDiscovered.in(reference), mutator.load(pending));
    mutator.store_root(pending, reference);
    watch_queue_of(reference, mutator);
  }
}

void wake_reference_handler() { handler_wakeup.unpark(); }

Root& pending_references() { return pending; }

VM_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv* /*env*/) {
  return enter_vm([] {
    Handle list = Handle::of(load(pending));
    pending.clear();
    return list;
  });
}

VM_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv* /*env*/) {
  return enter_vm([] { return !pending.is_null(); });
}

VM_EXPORT void JVM_WaitForReferencePendingList(JNIEnv* /*env*/) {
  enter_vm([] {
    while (pending.is_null()) handler_wakeup.park();
  });
}

VM_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv* /*env*/, Handle reference, Handle object) {
  return enter_vm([&] { return refers_to(*reference, *object); });
}

VM_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv* env, Handle reference, Handle object) {
  return JVM_ReferenceRefersTo(env, reference, object);
}

VM_EXPORT void JVM_ReferenceClear(JNIEnv* /*env*/, Handle reference) {
  enter_vm([&] { clear(*reference); });
}

}  // namespace vm
