// jdk.internal.reflect.ConstantPool, through which the JDK parses annotations. Its "pool" is the class's mirror.

#include <algorithm>

#include "vm/core/constant_pool.h"
#include "vm/core/known.h"
#include "vm/core/loader.h"
#include "vm/core/strings.h"
#include "vm/jdk/reflection.h"
#include "vm/jni/entry.h"

namespace vm {
namespace {

constinit JavaMethod kNewPool{"jdk/internal/reflect/ConstantPool", "<init>", "()V"};
constinit JavaField<Handle> kPoolMirror{"jdk/internal/reflect/ConstantPool", "constantPoolOop"};

constexpr std::array kMethodTags = {Tag::method_ref, Tag::interface_method_ref};
constexpr std::array kMemberTags = {Tag::field_ref, Tag::method_ref, Tag::interface_method_ref};

/// Runs `read` on a constant that has one of `tags`, or any tag if there are none.
template <size_t count, class Read>
auto with_constant(Handle mirror, jint index, std::array<Tag, count> tags, Read read) {
  return with_class(mirror, [&](Class& type) {
    if (index <= 0 || index >= type.file->constant_count()) {
      throw_new("java/lang/IllegalArgumentException", "Constant pool index out of bounds");
    }
    if (count > 0 && std::ranges::count(tags, type.file->tag(index)) == 0) {
      throw_new("java/lang/IllegalArgumentException", "Wrong type at constant pool index");
    }
    return read(type, static_cast<uint16_t>(index));
  });
}

template <class T>
T number_at(Handle mirror, jint index, Tag tag) {
  return with_constant(mirror, index, std::array{tag},
                       [](Class& type, uint16_t at) { return Slot{type.file->number(at)}.as<T>(); });
}

template <bool load>
Class* class_at(Class& type, uint16_t index) {
  return load ? &type.constants->resolve_class(index) : type.loader->find_loaded(type.file->text(index));
}

template <bool load>
Handle mirror_at(Class& type, uint16_t index) {
  Class* found = class_at<load>(type, index);
  return found != nullptr ? found->mirror() : Handle();
}

template <bool load>
Handle member_at(Class& type, uint16_t index) {
  MemberRef ref = type.file->member_ref(index);
  Class* named = class_at<load>(type, ref.class_index);
  if (named == nullptr) return {};
  if (type.file->tag(index) == Tag::field_ref) {
    if (Field* field = lookup_field(*named, ref.name, ref.descriptor)) return reflect_field(*field);
    throw_new("java/lang/RuntimeException", "Unable to look up field in target class");
  }
  if (Method* method = lookup_method(*named, ref.name, ref.descriptor)) return reflect_method(*method);
  throw_new("java/lang/RuntimeException", "Unable to look up method in target class");
}

Handle strings_of(std::initializer_list<std::string_view> texts) {
  return map_to_array(*kStringClass, texts, [](std::string_view text) { return new_string(text); });
}

}  // namespace

VM_EXPORT jobject JVM_GetClassConstantPool(JNIEnv*, Handle mirror) {
  return with_class(mirror, [&](Class& type) {
    if (type.file == nullptr) return Handle();
    Handle pool = kNewPool.construct();
    kPoolMirror.set(pool, mirror);
    return pool;
  });
}

VM_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv*, jobject, Handle mirror) {
  return with_class(mirror, [](Class& type) { return type.file->constant_count(); });
}

VM_EXPORT jbyte JVM_ConstantPoolGetTagAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, std::array<Tag, 0>{},
                       [](Class& type, uint16_t at) { return static_cast<jbyte>(type.file->tag(at)); });
}

VM_EXPORT jint JVM_ConstantPoolGetIntAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return number_at<jint>(mirror, index, Tag::integer);
}

VM_EXPORT jlong JVM_ConstantPoolGetLongAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return number_at<jlong>(mirror, index, Tag::long64);
}

VM_EXPORT jfloat JVM_ConstantPoolGetFloatAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return number_at<jfloat>(mirror, index, Tag::float32);
}

VM_EXPORT jdouble JVM_ConstantPoolGetDoubleAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return number_at<jdouble>(mirror, index, Tag::double64);
}

VM_EXPORT jobject JVM_ConstantPoolGetStringAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, std::array{Tag::string},
                       [](Class& type, uint16_t at) { return intern(type.file->text(at)); });
}

VM_EXPORT jobject JVM_ConstantPoolGetUTF8At(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, std::array{Tag::utf8},
                       [](Class& type, uint16_t at) { return new_string(type.file->utf8(at)); });
}

VM_EXPORT jobject JVM_ConstantPoolGetClassAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, std::array{Tag::class_name}, mirror_at<true>);
}

VM_EXPORT jobject JVM_ConstantPoolGetClassAtIfLoaded(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, std::array{Tag::class_name}, mirror_at<false>);
}

VM_EXPORT jobject JVM_ConstantPoolGetMethodAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, kMethodTags, member_at<true>);
}

VM_EXPORT jobject JVM_ConstantPoolGetMethodAtIfLoaded(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, kMethodTags, member_at<false>);
}

VM_EXPORT jobject JVM_ConstantPoolGetFieldAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, std::array{Tag::field_ref}, member_at<true>);
}

VM_EXPORT jobject JVM_ConstantPoolGetFieldAtIfLoaded(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, std::array{Tag::field_ref}, member_at<false>);
}

VM_EXPORT jint JVM_ConstantPoolGetClassRefIndexAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, kMemberTags,
                       [](Class& type, uint16_t at) { return type.file->member_ref(at).class_index; });
}

VM_EXPORT jint JVM_ConstantPoolGetNameAndTypeRefIndexAt(JNIEnv*, jobject, Handle mirror, jint index) {
  std::array tags{Tag::field_ref, Tag::method_ref, Tag::interface_method_ref, Tag::invoke_dynamic};
  return with_constant(mirror, index, tags,
                       [](Class& type, uint16_t at) { return read_u16(type.file->constant(at) + 2); });
}

VM_EXPORT jobject JVM_ConstantPoolGetMemberRefInfoAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, kMemberTags, [](Class& type, uint16_t at) {
    MemberRef ref = type.file->member_ref(at);
    return strings_of({type.file->text(ref.class_index), ref.name, ref.descriptor});
  });
}

VM_EXPORT jobject JVM_ConstantPoolGetNameAndTypeRefInfoAt(JNIEnv*, jobject, Handle mirror, jint index) {
  return with_constant(mirror, index, std::array{Tag::name_and_type}, [](Class& type, uint16_t at) {
    NameAndType member = type.file->name_and_type(at);
    return strings_of({member.name, member.descriptor});
  });
}

}  // namespace vm
