#pragma once

#include "vm/tools/requests.h"

namespace vm::tools {

/// Carries out a request, or refuses it. The reply is a status on a line of its own, and then text. It never throws.
std::string answer(const AttachRequest& request);

}  // namespace vm::tools
