#pragma once

#include "vm/code/code.h"
#include "vm/core/class.h"

// A method is translated twice. Baseline code is made on the first call, when little is resolved; it counts calls and
// loops, and profiles receivers. Once it is hot, optimised code uses what is known by then to inline and to fold.
// Neither collects.

namespace vm {

/// The newest code of a method that is not abstract.
Code& code_for(Method& method);
Code& optimize(Method& method);

/// The type that the bytecode at `position` has mostly met so far, or 0. The id may have passed to another class
/// since, which makes a poor guess but no wrong one.
gc::TypeId usual_type(const Method& method, uint32_t position);

}  // namespace vm
