// `gclab java` without the rest of gclab, which takes as long to build under the sanitizers as the VM does.

#include "vm/launcher/launcher.h"

int main(int argc, char** argv) { return vm::launch({argv + 1, argv + argc}); }
