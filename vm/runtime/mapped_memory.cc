#include "vm/runtime/mapped_memory.h"

#include <csignal>

#include "vm/runtime/exceptions.h"

namespace vm {
namespace {

struct sigaction earlier_action;

[[noreturn]] void abandon_access() { __builtin_longjmp(fault_recovery->data(), 1); }

/// The jump comes after the handler has returned, so that the kernel restores the signal mask.
void on_bus_error(int signal, siginfo_t* fault, void* context) {
  bool is_from_kernel = fault->si_code > 0;
  if (fault_recovery != nullptr && is_from_kernel) {
    static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_RIP] = reinterpret_cast<greg_t>(&abandon_access);
  } else if ((earlier_action.sa_flags & SA_SIGINFO) != 0) {
    earlier_action.sa_sigaction(signal, fault, context);
  } else {
    sigaction(signal, &earlier_action, nullptr);
    std::raise(signal);
  }
}

}  // namespace

void handle_mapping_faults() {
  struct sigaction action{};
  action.sa_sigaction = on_bus_error;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  sigaction(SIGBUS, &action, &earlier_action);
}

void throw_mapping_fault() {
  throw_new("java/lang/InternalError", "a fault occurred in an unsafe memory access operation");
}

}  // namespace vm
