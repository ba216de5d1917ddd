#include "vm/tools/jmx_agent.h"

#include <fmt/core.h>

#include <algorithm>

#include "vm/core/known.h"
#include "vm/core/runtime.h"
#include "vm/core/strings.h"
#include "vm/jni/entry.h"
#include "vm/tools/reports.h"
#include "vm/tools/tools.h"

namespace vm::tools {
namespace {

constexpr std::string_view kAgent = "jdk/internal/agent/Agent";
constexpr std::string_view kPrefix = "com.sun.management";

constinit JavaMethod kLoadModule{"jdk/internal/module/Modules", "loadModule", "(Ljava/lang/String;)Ljava/lang/Module;"};
constinit JavaMethod kStart{kAgent, "startAgent", "()V"};
constinit JavaMethod kStartLocal{kAgent, "startLocalManagementAgent", "()V"};
constinit JavaMethod kStartRemote{kAgent, "startRemoteManagementAgent", "(Ljava/lang/String;)V"};
constinit JavaMethod kStopRemote{kAgent, "stopRemoteManagementAgent", "()V"};
constinit JavaMethod kStatus{kAgent, "getManagementAgentStatus", "()Ljava/lang/String;"};
constinit JavaMethod kSetProperty{"java/util/Properties", "setProperty",
                                  "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;"};

/// A program's module graph need not hold the agent.
template <class Result = void>
Result call_agent(const JavaMethod& method, auto... arguments) {
  kLoadModule.call<Handle>(new_string("jdk.management.agent"));
  return method.call<Result>(arguments...);
}

}  // namespace

void start_agent_if_asked() {
  auto asks = [](const auto& property) { return property.first.starts_with(kPrefix); };
  if (std::ranges::any_of(runtime().options.properties, asks)) call_agent(kStart);
}

void start_local_agent() { call_agent(kStartLocal); }

void start_remote_agent(const Arguments& settings) {
  std::string list;
  for (const auto& [name, value] : settings)
    list += fmt::format("{}{}.{}={}", list.empty() ? "" : ",", kPrefix, name, value);
  call_agent(kStartRemote, new_string(list));
}

void stop_remote_agent() { call_agent(kStopRemote); }

std::string agent_status() { return to_utf8(call_agent<Handle>(kStatus)); }

VM_EXPORT jobject JVM_InitAgentProperties(JNIEnv* /*env*/, Handle properties) {
  return enter_vm([&] {
    auto set = [&](std::string_view key, const std::string& value) {
      kSetProperty.call_virtual(properties, new_string(key), new_string(value));
    };
    set("sun.java.command", initial_property("sun.java.command"));
    set("sun.jvm.flags", "");
    set("sun.jvm.args", vm_arguments());
    return properties;
  });
}

VM_EXPORT jobject JVM_GetTemporaryDirectory(JNIEnv* /*env*/) {
  return enter_vm([] { return new_string(kTemporaryFolder); });
}

}  // namespace vm::tools
