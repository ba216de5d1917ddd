#pragma once

#include "vm/interpreter/code.h"
#include "vm/loader/class.h"

// A method is translated twice. Baseline code is made on the first call, when little is resolved; it counts calls and
// loops, and profiles receivers. Once it is hot, optimised code uses what is known by then to inline and to fold.
// Neither collects.

namespace vm {

/// The newest code of a method that is not abstract.
Code& code_for(Method& method);
Code& optimize(Method& method);

/// Notes in `resolved`'s dispatch table which code `receiver` selects.
void remember_selection(Method& resolved, Ref receiver, Code& code);
/// Clears the dispatch tables that may name a class which is about to be unloaded. The mutators must be stopped.
void forget_mortal_selections();

}  // namespace vm
