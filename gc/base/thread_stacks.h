#pragma once

namespace gc {

/// Gives the calling thread a guard page and a second stack, so that an overflow of its own can be reported.
/// It does nothing in a process that reports no crashes.
void protect_this_thread();

}  // namespace gc
