// The native half of java/NativeInterface.java, which prints what each JNI function answers through Java's System.out,
// and the few native methods of other tests.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <jni.h>

#include <array>
#include <cstdarg>
#include <cstring>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#define NATIVE(result, name) extern "C" JNIEXPORT result JNICALL Java_NativeInterface_##name

namespace {

JavaVM* java_vm;
jclass main_class;
jmethodID say_method;
jobject global;
jweak weak;

template <class... Values>
void say(JNIEnv* env, fmt::format_string<Values...> format, Values&&... values) {
  jstring line = env->NewStringUTF(fmt::format(format, std::forward<Values>(values)...).c_str());
  env->CallStaticVoidMethod(main_class, say_method, line);
  env->DeleteLocalRef(line);
}

void collect(JNIEnv* env) {
  env->CallStaticVoidMethod(main_class, env->GetStaticMethodID(main_class, "collect", "()V"));
}

std::string text_of(JNIEnv* env, jobject object) {
  jmethodID describe = env->GetStaticMethodID(main_class, "describe", "(Ljava/lang/Object;)Ljava/lang/String;");
  auto* string = static_cast<jstring>(env->CallStaticObjectMethod(main_class, describe, object));
  const char* chars = env->GetStringUTFChars(string, nullptr);
  std::string text = chars;
  env->ReleaseStringUTFChars(string, chars);
  return text;
}

/// Clears the pending exception and names it.
void expect_exception(JNIEnv* env, const char* what) {
  jthrowable pending = env->ExceptionOccurred();
  env->ExceptionClear();
  say(env, "{}: {}", what, text_of(env, pending));
}

/// Passes its last arguments on as a va_list.
template <class Use>
auto with_list(Use use, ...) {
  va_list list;
  va_start(list, use);
  auto result = use(list);
  va_end(list);
  return result;
}

jint registered(JNIEnv* /*env*/, jclass /*type*/, jint value) { return value + 1; }

void run_attached(bool daemon, jobject group) {
  JNIEnv* env = nullptr;
  auto** slot = reinterpret_cast<void**>(&env);
  jint before = java_vm->GetEnv(slot, JNI_VERSION_1_8);
  JavaVMAttachArgs arguments{JNI_VERSION_1_8, const_cast<char*>("visitor"), group};
  jint status =
      daemon ? java_vm->AttachCurrentThreadAsDaemon(slot, &arguments) : java_vm->AttachCurrentThread(slot, &arguments);
  say(env, "GetEnv {}, attach {}, again {}", before, status, java_vm->AttachCurrentThread(slot, nullptr));
  jstring kept = env->NewStringUTF("local of an attached thread");
  env->CallStaticVoidMethod(main_class, env->GetStaticMethodID(main_class, "describeThread", "()V"));
  collect(env);
  say(env, "{}; finds {}", text_of(env, kept), text_of(env, env->FindClass("java/util/List")));
  env->MonitorEnter(group);
  java_vm->DetachCurrentThread();
}

}  // namespace

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  JNIEnv* env = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10) != JNI_OK) return JNI_ERR;
  java_vm = vm;
  main_class = static_cast<jclass>(env->NewGlobalRef(env->FindClass("NativeInterface")));
  say_method = env->GetStaticMethodID(main_class, "say", "(Ljava/lang/String;)V");
  return JNI_VERSION_10;
}

NATIVE(jdouble, mixed)
(JNIEnv* env, jclass, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f, jdouble d, jobject object,
 jobject nothing) {
  say(env, "{} {} {} {} {} {} {} {} {} {}", z, b, c, s, i, j, f, d, text_of(env, object), nothing == nullptr);
  return f + d;
}

NATIVE(jlong, eight)(JNIEnv*, jclass, jint a, jbyte b, jint c, jint d, jint e, jshort f, jbyte g, jlong h) {
  return ((((((a * 10LL + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f) * 10 + g) * 10 + h;
}

NATIVE(jlong, nine)(JNIEnv* env, jclass type, jint a, jbyte b, jint c, jint d, jint e, jshort f, jbyte g, jlong h,
                    jint i) {
  return Java_NativeInterface_eight(env, type, a, b, c, d, e, f, g, h) * 10 + i;
}

NATIVE(jboolean, asBoolean)(JNIEnv*, jclass, jint value) { return static_cast<jboolean>(value); }
NATIVE(jbyte, asByte)(JNIEnv*, jclass, jint value) { return static_cast<jbyte>(value); }
NATIVE(jchar, asChar)(JNIEnv*, jclass, jint value) { return static_cast<jchar>(value); }
NATIVE(jshort, asShort)(JNIEnv*, jclass, jint value) { return static_cast<jshort>(value); }
NATIVE(jfloat, asFloat)(JNIEnv*, jclass, jint value) { return static_cast<jfloat>(value); }
NATIVE(jint, over_1loaded__I)(JNIEnv*, jclass, jint) { return 1; }
NATIVE(jint, over_1loaded___3Ljava_lang_String_2)(JNIEnv*, jclass, jobjectArray) { return 2; }
NATIVE(jint, 00024Base_caf_000e9)(JNIEnv*, jobject) { return 3; }

NATIVE(jobject, whileLocked)(JNIEnv* env, jobject self) {
  jclass thread = env->FindClass("java/lang/Thread");
  say(env, "holds lock {}",
      env->CallStaticBooleanMethod(thread, env->GetStaticMethodID(thread, "holdsLock", "(Ljava/lang/Object;)Z"), self));
  collect(env);
  return self;
}

// Each of a type's nine kinds of call and four of field access.
#define CHECK_MEMBERS(Name, descriptor, member, given, show)                                                          \
  {                                                                                                                   \
    jvalue argument{.member = (given)};                                                                               \
    auto value = argument.member;                                                                                     \
    jmethodID id = env->GetMethodID(base, "echo", "(" descriptor ")" descriptor);                                     \
    jmethodID shared = env->GetStaticMethodID(derived, "same", "(" descriptor ")" descriptor);                        \
    std::array results{                                                                                               \
        show(env->Call##Name##Method(object, id, value)),                                                             \
        show(env->Call##Name##MethodA(object, id, &argument)),                                                        \
        show(with_list([&](va_list list) { return env->Call##Name##MethodV(object, id, list); }, value)),             \
        show(env->CallNonvirtual##Name##Method(object, base, id, value)),                                             \
        show(env->CallNonvirtual##Name##MethodA(object, base, id, &argument)),                                        \
        show(with_list([&](va_list list) { return env->CallNonvirtual##Name##MethodV(object, base, id, list); },      \
                       value)),                                                                                       \
        show(env->CallStatic##Name##Method(derived, shared, value)),                                                  \
        show(env->CallStatic##Name##MethodA(derived, shared, &argument)),                                             \
        show(with_list([&](va_list list) { return env->CallStatic##Name##MethodV(derived, shared, list); }, value))}; \
    jfieldID field = env->GetFieldID(derived, #member, descriptor);                                                   \
    jfieldID static_field = env->GetStaticFieldID(derived, "s" #member, descriptor);                                  \
    env->Set##Name##Field(object, field, value);                                                                      \
    env->SetStatic##Name##Field(derived, static_field, value);                                                        \
    say(env, #Name " {} fields {} {}", fmt::join(results, " "), show(env->Get##Name##Field(object, field)),           \
        show(env->GetStatic##Name##Field(derived, static_field)));                                                    \
  }

NATIVE(void, members)(JNIEnv* env, jclass, jobject object) {
  jclass derived = env->GetObjectClass(object);
  jclass base = env->GetSuperclass(derived);
  auto show = [&](jobject result) { return text_of(env, result); };
  CHECK_MEMBERS(Boolean, "Z", z, JNI_TRUE, +)
  CHECK_MEMBERS(Byte, "B", b, -5, +)
  CHECK_MEMBERS(Char, "C", c, 65000, +)
  CHECK_MEMBERS(Short, "S", s, -300, +)
  CHECK_MEMBERS(Int, "I", i, -70000, +)
  CHECK_MEMBERS(Long, "J", j, -(1LL << 40), +)
  CHECK_MEMBERS(Float, "F", f, 1.5F, +)
  CHECK_MEMBERS(Double, "D", d, -2.25, +)
  CHECK_MEMBERS(Object, "Ljava/lang/Object;", l, env->NewStringUTF("text"), show)

  jvalue argument{.i = 1};
  jmethodID add = env->GetMethodID(base, "add", "(I)V");
  jmethodID add_static = env->GetStaticMethodID(base, "addStatic", "(I)V");
  jmethodID constructor = env->GetMethodID(base, "<init>", "(I)V");
  env->CallVoidMethod(object, add, 1);
  env->CallVoidMethodA(object, add, &argument);
  env->CallNonvirtualVoidMethod(object, base, add, 1);
  env->CallNonvirtualVoidMethodA(object, base, add, &argument);
  env->CallStaticVoidMethod(base, add_static, 1);
  env->CallStaticVoidMethodA(base, add_static, &argument);
  with_list([&](va_list list) { return env->CallVoidMethodV(object, add, list), 0; }, 1);
  with_list([&](va_list list) { return env->CallNonvirtualVoidMethodV(object, base, add, list), 0; }, 1);
  with_list([&](va_list list) { return env->CallStaticVoidMethodV(base, add_static, list), 0; }, 1);
  say(env, "made {} {} {} {}", show(env->NewObject(base, constructor, 7)),
      show(env->NewObjectA(base, constructor, &argument)),
      show(with_list([&](va_list list) { return env->NewObjectV(base, constructor, list); }, 9)),
      show(env->AllocObject(base)));

  jmethodID get = env->GetMethodID(env->FindClass("java/util/function/IntSupplier"), "getAsInt", "()I");
  jobject method = env->ToReflectedMethod(base, add, JNI_FALSE);
  jfieldID field = env->GetFieldID(base, "j", "J");
  jobject reflected = env->ToReflectedField(base, field, JNI_FALSE);
  say(env, "interface {}; {} {}; {} {}; {}", env->CallIntMethod(object, get), show(method),
      env->FromReflectedMethod(method) == add, show(reflected), env->FromReflectedField(reflected) == field,
      show(env->ToReflectedMethod(base, constructor, JNI_FALSE)));
}

#define CHECK_ARRAY(Name, type)                                                    \
  {                                                                                \
    auto* array = env->New##Name##Array(4);                                        \
    std::array<type, 4> values{1, 1};                                              \
    env->Set##Name##ArrayRegion(array, 1, 2, values.data());                       \
    type* elements = env->Get##Name##ArrayElements(array, nullptr);                \
    collect(env);                                                                  \
    elements[3] = elements[1];                                                     \
    env->Release##Name##ArrayElements(array, elements, JNI_COMMIT);                \
    elements[0] = 1;                                                               \
    env->Release##Name##ArrayElements(array, elements, JNI_ABORT);                 \
    elements = env->Get##Name##ArrayElements(array, nullptr);                      \
    elements[2] = 0;                                                               \
    env->Release##Name##ArrayElements(array, elements, 0);                         \
    env->Get##Name##ArrayRegion(array, 0, 4, values.data());                       \
    say(env, #Name "[{}] {}", env->GetArrayLength(array), fmt::join(values, " ")); \
    env->Get##Name##ArrayRegion(array, 3, 2, values.data());                       \
    expect_exception(env, "past the end");                                         \
  }

NATIVE(void, arrays)(JNIEnv* env, jclass) {
  CHECK_ARRAY(Boolean, jboolean)
  CHECK_ARRAY(Byte, jbyte)
  CHECK_ARRAY(Char, jchar)
  CHECK_ARRAY(Short, jshort)
  CHECK_ARRAY(Int, jint)
  CHECK_ARRAY(Long, jlong)
  CHECK_ARRAY(Float, jfloat)
  CHECK_ARRAY(Double, jdouble)
  jobjectArray strings = env->NewObjectArray(2, env->FindClass("java/lang/String"), env->NewStringUTF("first"));
  env->SetObjectArrayElement(strings, 1, env->NewStringUTF("second"));
  collect(env);
  say(env, "{} {}", text_of(env, env->GetObjectArrayElement(strings, 0)),
      text_of(env, env->GetObjectArrayElement(strings, 1)));
  env->SetObjectArrayElement(strings, 0, strings);
  expect_exception(env, "wrong element");
  env->GetObjectArrayElement(strings, 2);
  expect_exception(env, "wrong index");
  env->NewIntArray(-1);
  expect_exception(env, "negative length");
}

NATIVE(jstring, strings)(JNIEnv* env, jclass, jstring string) {
  jsize length = env->GetStringLength(string);
  const char* utf8 = env->GetStringUTFChars(string, nullptr);
  const jchar* chars = env->GetStringChars(string, nullptr);
  collect(env);
  std::vector<uint8_t> bytes(utf8, utf8 + std::strlen(utf8));
  say(env, "{} chars {:x}; {} bytes {:x}", length, fmt::join(chars, chars + length, " "),
      env->GetStringUTFLength(string), fmt::join(bytes, " "));
  jstring copy = env->NewString(chars, length);
  jstring decoded = env->NewStringUTF(utf8);
  env->ReleaseStringUTFChars(string, utf8);
  env->ReleaseStringChars(string, chars);

  chars = env->GetStringCritical(copy, nullptr);
  jchar last = chars[length - 1];
  env->ReleaseStringCritical(copy, chars);
  std::array<jchar, 2> region{};
  std::array<uint8_t, 8> utf8_region{};
  env->GetStringRegion(copy, 1, 2, region.data());
  env->GetStringUTFRegion(copy, 1, 2, reinterpret_cast<char*>(utf8_region.data()));
  say(env, "last {:x}; region {:x}; {:x}", last, fmt::join(region, " "), fmt::join(utf8_region, " "));
  env->GetStringRegion(copy, length, 1, region.data());
  expect_exception(env, "past the end");
  return decoded;
}

NATIVE(void, classes)(JNIEnv* env, jclass type, jobject loader, jbyteArray class_file) {
  jclass string = env->FindClass("java/lang/String");
  jclass sequence = env->FindClass("java/lang/CharSequence");
  JavaVM* vm = nullptr;
  env->GetJavaVM(&vm);
  say(env, "version {:x}; same VM {}; detach {}", env->GetVersion(), vm == java_vm, java_vm->DetachCurrentThread());
  say(env, "assignable {} {}; instance {} {}", env->IsAssignableFrom(string, sequence),
      env->IsAssignableFrom(sequence, string), env->IsInstanceOf(nullptr, string), env->IsInstanceOf(type, string));
  say(env, "{}; {}; {}", text_of(env, env->GetSuperclass(sequence)), text_of(env, env->FindClass("[[I")),
      text_of(env, env->GetModule(string)));
  env->FindClass("no/Such");
  expect_exception(env, "FindClass");
  env->GetMethodID(string, "valueOf", "(I)Ljava/lang/String;");
  expect_exception(env, "static as instance method");
  env->GetStaticFieldID(string, "hash", "I");
  expect_exception(env, "instance as static field");
  env->AllocObject(sequence);
  expect_exception(env, "AllocObject");
  jbyte* bytes = env->GetByteArrayElements(class_file, nullptr);
  env->DefineClass("Other", loader, bytes, env->GetArrayLength(class_file));
  expect_exception(env, "wrong name");
  say(env, "defined {}", text_of(env, env->DefineClass(nullptr, loader, bytes, env->GetArrayLength(class_file))));
  env->ReleaseByteArrayElements(class_file, bytes, JNI_ABORT);
}

NATIVE(void, exceptions)(JNIEnv* env, jclass type) {
  env->CallStaticVoidMethod(type, env->GetStaticMethodID(type, "fail", "()V"));
  jboolean was_pending = env->ExceptionCheck();
  jthrowable thrown = env->ExceptionOccurred();
  env->DeleteGlobalRef(env->NewGlobalRef(type));
  jboolean stayed = env->ExceptionCheck();
  env->ExceptionDescribe();
  say(env, "pending {} {} {}", was_pending, stayed, env->ExceptionCheck());
  env->ThrowNew(env->FindClass("java/io/IOException"), nullptr);
  expect_exception(env, "ThrowNew");
  say(env, "enter {}", env->MonitorEnter(type));
  say(env, "exit {}", env->MonitorExit(type));
  jint status = env->MonitorExit(type);
  expect_exception(env, status < 0 ? "exit refused" : "exit allowed");
  env->Throw(thrown);
}

NATIVE(void, throwNew)(JNIEnv* env, jclass, jclass error) { env->ThrowNew(error, "from C"); }

NATIVE(void, localReferences)(JNIEnv* env, jclass, jobject object, jint rounds) {
  say(env, "capacity {} {}", env->EnsureLocalCapacity(1000), env->EnsureLocalCapacity(-1));
  env->PushLocalFrame(4);
  env->NewStringUTF("dropped");
  jobject survivor = env->PopLocalFrame(env->NewStringUTF("survivor"));
  // The newest reference is never the one that is deleted.
  jobject previous = env->NewLocalRef(object);
  for (jint i = 0; i < rounds; ++i) env->DeleteLocalRef(std::exchange(previous, env->NewLocalRef(previous)));
  collect(env);
  say(env, "{}; same {}; type {}", text_of(env, survivor), env->IsSameObject(previous, object),
      static_cast<int>(env->GetObjectRefType(survivor)));
}

NATIVE(void, hold)(JNIEnv* env, jclass, jobject object) {
  global = env->NewGlobalRef(object);
  weak = env->NewWeakGlobalRef(object);
  say(env, "types {} {}", static_cast<int>(env->GetObjectRefType(global)),
      static_cast<int>(env->GetObjectRefType(weak)));
}

NATIVE(jobject, weaklyHeld)(JNIEnv*, jclass) { return weak; }
NATIVE(void, dropGlobal)(JNIEnv* env, jclass) { env->DeleteGlobalRef(global); }

NATIVE(void, dropWeak)(JNIEnv* env, jclass) {
  say(env, "cleared {} {}", env->IsSameObject(weak, nullptr), env->NewLocalRef(weak) == nullptr);
  env->DeleteWeakGlobalRef(weak);
}

NATIVE(void, addCritically)(JNIEnv* env, jclass, jintArray sums, jintArray terms) {
  jsize length = env->GetArrayLength(sums);
  auto* to = static_cast<jint*>(env->GetPrimitiveArrayCritical(sums, nullptr));
  auto* from = static_cast<jint*>(env->GetPrimitiveArrayCritical(terms, nullptr));
  for (jsize i = 0; i < length; ++i) to[i] += from[i];
  env->ReleasePrimitiveArrayCritical(terms, from, JNI_ABORT);
  ++to[0];
  env->ReleasePrimitiveArrayCritical(sums, to, 0);
}

NATIVE(jobject, buffers)(JNIEnv* env, jclass, jobject direct, jobject on_heap) {
  say(env, "capacities {} {}; heap address {}", env->GetDirectBufferCapacity(direct),
      env->GetDirectBufferCapacity(on_heap), env->GetDirectBufferAddress(on_heap));
  return env->NewDirectByteBuffer(static_cast<char*>(env->GetDirectBufferAddress(direct)) + 1, 2);
}

NATIVE(void, bind)(JNIEnv* env, jclass, jclass type, jboolean bound) {
  JNINativeMethod method{const_cast<char*>("next"), const_cast<char*>("(I)I"), reinterpret_cast<void*>(registered)};
  say(env, "status {}", bound != JNI_FALSE ? env->RegisterNatives(type, &method, 1) : env->UnregisterNatives(type));
  method.name = const_cast<char*>("notNative");
  expect_exception(env, env->RegisterNatives(type, &method, 1) < 0 ? "refused" : "accepted");
}

NATIVE(void, visit)(JNIEnv* env, jclass, jboolean daemon, jobject group) {
  jobject shared = env->NewGlobalRef(group);
  std::thread(run_attached, daemon != JNI_FALSE, shared).join();
  env->DeleteGlobalRef(shared);
}

extern "C" JNIEXPORT void JNICALL Java_MappedFileFaults_copyThroughArray(JNIEnv* env, jclass, jobject memory,
                                                                         jboolean into) {
  constexpr jsize kBytes = 100;
  jbyteArray array = env->NewByteArray(kBytes);
  auto* address = static_cast<jbyte*>(env->GetDirectBufferAddress(memory));
  if (into != JNI_FALSE) {
    env->GetByteArrayRegion(array, 0, kBytes, address);
  } else {
    env->SetByteArrayRegion(array, 0, kBytes, address);
  }
}

/// Makes `count` local references to `one`, and reads through every thousandth after a collection has moved it.
extern "C" JNIEXPORT jint JNICALL Java_IncubatorsAndRarities_sumOfLocalReferences(JNIEnv* env, jclass, jobject one,
                                                                                  jint count) {
  std::vector<jobject> sample;
  for (jint i = 0; i < count; ++i) {
    jobject reference = env->NewLocalRef(one);
    if (reference == nullptr) return -1;
    if (i % 1000 == 0) sample.push_back(reference);
  }
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
  jint sum = 0;
  for (jobject reference : sample) {
    jint element = 0;
    env->GetIntArrayRegion(static_cast<jintArray>(reference), 0, 1, &element);
    sum += env->IsSameObject(reference, one) != JNI_FALSE ? element : 0;
    env->DeleteLocalRef(reference);
  }
  return sum;
}
