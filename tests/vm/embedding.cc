// A native program that starts a VM through JNI's invocation API. Its output is the same on any libjvm.so.
// Usage: embedding LIBJVM [VM OPTION]...

#include <dlfcn.h>
#include <fmt/format.h>
#include <jni.h>

#include <string>
#include <thread>
#include <vector>

namespace {

std::string property(JNIEnv* env, const char* name) {
  jclass system = env->FindClass("java/lang/System");
  jmethodID get = env->GetStaticMethodID(system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;");
  auto* value = static_cast<jstring>(env->CallStaticObjectMethod(system, get, env->NewStringUTF(name)));
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
  std::string text(env->GetStringUTFLength(value), '\0');
  env->GetStringUTFRegion(value, 0, env->GetStringLength(value), text.data());
  return text;
}

void visit(JavaVM* vm) {
  void* env = nullptr;
  fmt::print("before attaching {}\n", vm->GetEnv(&env, JNI_VERSION_10));
  fmt::print("attach {}\n", vm->AttachCurrentThread(&env, nullptr));
  fmt::print("visitor reads {}\n", property(static_cast<JNIEnv*>(env), "greeting"));
  fmt::print("unknown version {}\n", vm->GetEnv(&env, 0x7f0000));
  fmt::print("detach {}\n", vm->DetachCurrentThread());
  fmt::print("after detaching {}\n", vm->GetEnv(&env, JNI_VERSION_10));
}

}  // namespace

int main(int count, char** arguments) {
  void* library = count > 1 ? dlopen(arguments[1], RTLD_NOW | RTLD_GLOBAL) : nullptr;
  if (library == nullptr) {
    fmt::print(stderr, "{}\n", count > 1 ? dlerror() : "usage: embedding LIBJVM [VM OPTION]...");
    return 2;
  }
#define FIND(function) reinterpret_cast<decltype(&function)>(dlsym(library, #function))
  auto report_vms = [&] {
    JavaVM* found = nullptr;
    jsize vms = -1;
    FIND(JNI_GetCreatedJavaVMs)(&found, 1, &vms);
    fmt::print("VMs {}\n", vms);
    return found;
  };

  std::vector<JavaVMOption> options{{const_cast<char*>("-Dgreeting=hello"), nullptr},
                                    {const_cast<char*>("-Xunheard-of"), nullptr}};
  for (int i = 2; i < count; ++i) options.push_back({arguments[i], nullptr});
  JavaVMInitArgs wishes{JNI_VERSION_10, static_cast<jint>(options.size()), options.data(), JNI_TRUE};
  fmt::print("defaults {}\n", FIND(JNI_GetDefaultJavaVMInitArgs)(&wishes));
  report_vms();

  JavaVM* vm = nullptr;
  void* env = nullptr;
  if (FIND(JNI_CreateJavaVM)(&vm, &env, &wishes) != JNI_OK) return 1;
  fmt::print("same VM {}\n", report_vms() == vm);
  fmt::print("main reads {}\n", property(static_cast<JNIEnv*>(env), "greeting"));
  std::thread(visit, vm).join();

  JavaVM* second = nullptr;
  fmt::print("second VM {}\n", FIND(JNI_CreateJavaVM)(&second, &env, &wishes));
  fmt::print("destroy {}\n", vm->DestroyJavaVM());
  report_vms();
}
