#include "vm/natives/signals.h"

#include <fmt/format.h>
#include <semaphore.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "vm/core/known.h"
#include "vm/jdk/threads.h"
#include "vm/jni/entry.h"
#include "vm/tools/tools.h"

namespace vm {
namespace {

using SignalHandler = void (*)(int);

/// What jdk.internal.misc.Signal passes for a handler that is written in Java.
constexpr intptr_t kJavaHandler = 2;

constinit JavaMethod kDispatch{"jdk/internal/misc/Signal", "dispatch", "(I)V"};

/// A signal handler may do little more than post to a semaphore.
class PendingSignals {
 public:
  PendingSignals() { sem_init(&posted_, 0, 0); }

  void add(int signal) {
    int saved_errno = errno;
    ++counts_[signal];
    sem_post(&posted_);
    errno = saved_errno;
  }

  /// For one thread only.
  int take() {
    gc::SafeRegion safe(Thread::current().mutator);
    for (;; sem_wait(&posted_)) {
      for (int signal = 1; signal < NSIG; ++signal) {
        if (counts_[signal] == 0) continue;
        --counts_[signal];
        return signal;
      }
    }
  }

 private:
  sem_t posted_{};
  std::array<std::atomic<unsigned>, NSIG> counts_{};
} pending;

void note_signal(int signal) { pending.add(signal); }

/// Returns the earlier handler, or SIG_ERR.
SignalHandler install(int signal, SignalHandler handler) {
  struct sigaction action{};
  struct sigaction earlier{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  return sigaction(signal, &action, &earlier) == 0 ? earlier.sa_handler : SIG_ERR;
}

/// As under nohup: then the signal must not start a shutdown.
bool is_ignored_shutdown_signal(int signal) {
  struct sigaction action{};
  return (signal == SIGHUP || signal == SIGINT || signal == SIGTERM) && sigaction(signal, nullptr, &action) == 0 &&
         action.sa_handler == SIG_IGN;
}

void dispatch(int signal) {
  if (signal == SIGQUIT) {
    tools::handle_quit_signal();
  } else {
    kDispatch.call(signal);
  }
}

}  // namespace

void start_signal_dispatcher() {
  // Child processes would inherit SIG_IGN.
  for (int signal : {SIGPIPE, SIGXFSZ}) install(signal, [](int) {});
  install(SIGQUIT, note_signal);
  start_service_thread("Signal Dispatcher", [] {
    // A process that HotSpot starts inherits a mask that blocks it.
    sigset_t quit;
    sigemptyset(&quit);
    sigaddset(&quit, SIGQUIT);
    pthread_sigmask(SIG_UNBLOCK, &quit, nullptr);
    for (;;) {
      int signal = pending.take();
      HandleScope scope;
      try {
        dispatch(signal);
      } catch (const JavaException&) {
        fmt::print(stderr, "gclab: signal {} was lost to {}\n", signal, take_exception().type().java_name());
      }
    }
  });
}

VM_EXPORT jint JVM_FindSignal(const char* name) {
  std::string_view wanted = name;
  if (wanted.starts_with("SIG")) wanted.remove_prefix(3);
  for (auto [alias, signal] : {std::pair{"IO", SIGIO}, {"IOT", SIGIOT}, {"CLD", SIGCHLD}}) {
    if (wanted == alias) return signal;
  }
  for (int signal = 1; signal < NSIG; ++signal) {
    const char* known = sigabbrev_np(signal);
    if (known != nullptr && wanted == known) return signal;
  }
  return -1;
}

/// Returns the earlier handler, or SIG_ERR for a signal that Java may not handle.
VM_EXPORT SignalHandler JVM_RegisterSignal(jint signal, SignalHandler handler) {
  if (signal == SIGFPE || signal == SIGILL || signal == SIGSEGV || signal == SIGQUIT) return SIG_ERR;
  if (is_ignored_shutdown_signal(signal)) return SIG_IGN;
  auto in_java = reinterpret_cast<SignalHandler>(kJavaHandler);
  SignalHandler earlier = install(signal, handler == in_java ? note_signal : handler);
  return earlier == note_signal ? in_java : earlier;
}

VM_EXPORT jboolean JVM_RaiseSignal(jint signal) {
  return !is_ignored_shutdown_signal(signal) && std::raise(signal) == 0;
}

}  // namespace vm
