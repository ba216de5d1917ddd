#pragma once

#include <array>
#include <atomic>
#include <optional>

// Memory outside the heap may be a mapped file. Touching a page of it that the file no longer has, or that the disk has
// no room for, raises SIGBUS. Java gets an InternalError for that, and the VM goes on.

namespace vm {

/// Lets try_access() survive SIGBUS. Any other goes to the handler that was there before.
void handle_mapping_faults();

/// Where this thread goes on if it faults, as __builtin_setjmp notes it. Null outside try_access().
using FaultRecovery = std::array<void*, 5>;
[[gnu::tls_model("initial-exec")]] inline constinit thread_local FaultRecovery* fault_recovery = nullptr;

/// Runs `access`, and is false if a fault cut it short. No destructor runs then, so it must hold nothing that needs
/// one. The compiler's setjmp takes a few stores where the C library's would slow every access to a direct buffer.
template <class Access>
[[gnu::noinline]] bool try_access(Access access) {
  FaultRecovery recovery;
  FaultRecovery* volatile outer = fault_recovery;
  if (__builtin_setjmp(recovery.data()) != 0) {
    fault_recovery = outer;
    return false;
  }
  fault_recovery = &recovery;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  access();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  fault_recovery = outer;
  return true;
}

[[noreturn]] void throw_mapping_fault();

/// try_access() for code that may throw.
template <class Access>
void access_or_throw(Access access) {
  if (!try_access(access)) throw_mapping_fault();
}

/// try_access() for an intrinsic: `access`'s result, or nothing, which declines the call. The method's own code then
/// meets the same fault, in a native method that throws.
template <class Access>
auto access_or_decline(Access access) {
  decltype(access()) result{};
  return try_access([&] { result = access(); }) ? std::optional(result) : std::nullopt;
}

}  // namespace vm
