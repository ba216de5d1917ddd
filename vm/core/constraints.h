#pragma once

#include "vm/core/loader.h"

// Loading constraints (JVMS 5.3.4): loaders whose classes exchange values must agree on what each class name means.

namespace vm {

/// Makes the loaders of `user` and of the member's holder agree on the classes in its descriptor, or throws
/// LinkageError. `named` is the class through which the member was resolved.
void impose_constraints(Class& user, const Class& named, const Member& member);
/// The same for the method that `type` selects in place of one that it inherits.
void impose_override_constraints(const Class& type, const Method& selected, const Method& inherited);

/// The class that `loader` must answer this class's name with. If there is none yet, that is `type` itself, which then
/// binds the other loaders. Needs loader_mutex().
Class& constrained_class(Loader& loader, Class& type);

/// The mutators must be stopped.
void forget_constraints_of_dead_loaders();

}  // namespace vm
