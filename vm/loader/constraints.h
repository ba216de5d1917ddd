#pragma once

#include "vm/loader/loader.h"

// Loading constraints (JVMS 5.3.4): loaders whose classes exchange values must agree on what each class name means.

namespace vm {

/// Makes the loaders of `user` and of the member's holder agree on the classes in its descriptor, or throws
/// LinkageError.
void impose_constraints(const Class& user, const Member& member);

/// Whether `loader` may answer the class's name with it; if so, that binds the others. Needs loader_mutex().
bool satisfy_constraints(Loader& loader, Class& type);

/// The mutators must be stopped.
void forget_constraints_of_dead_loaders();

}  // namespace vm
