// Class data sharing. gclab has no archive, so it answers as HotSpot does under -Xshare:off.

#include "vm/jni/entry.h"

namespace vm {
namespace {

void refuse(std::string_view function) {
  enter_vm([&] { throw_unsupported(function); });
}

}  // namespace

VM_EXPORT jboolean JVM_IsSharingEnabled() { return JNI_FALSE; }
VM_EXPORT jboolean JVM_IsCDSDumpingEnabled() { return JNI_FALSE; }
VM_EXPORT jboolean JVM_IsDumpingClassList() { return JNI_FALSE; }
VM_EXPORT jlong JVM_GetRandomSeedForDumping() { return 0; }
VM_EXPORT void JVM_InitializeFromArchive() {}
VM_EXPORT jclass JVM_LookupLambdaProxyClassFromArchive() { return nullptr; }

// The JDK calls these only if there is an archive, or one is being made.
VM_EXPORT void JVM_DefineArchivedModules() { refuse(__func__); }
VM_EXPORT void JVM_RegisterLambdaProxyClassForArchiving() { refuse(__func__); }
VM_EXPORT void JVM_LogLambdaFormInvoker() { refuse(__func__); }
VM_EXPORT void JVM_DumpClassListToFile() { refuse(__func__); }
VM_EXPORT void JVM_DumpDynamicArchive() { refuse(__func__); }

}  // namespace vm
