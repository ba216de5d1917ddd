#include "tests/fuzz/vm_hooks.h"

#include "gc/config/settings.h"
#include "vm/classfile/null_message.h"
#include "vm/interpreter/tiers.h"
#include "vm/jni/entry.h"
#include "vm/loader/initialization.h"
#include "vm/runtime/options.h"

void JVM_FuzzTranslate(jclass mirror) {
  vm::with_class(vm::Handle::at(vm::root_of(mirror)), [](vm::Class& type) {
    vm::link(type);
    for (vm::Method& method : type.methods()) {
      if (method.is(vm::kAbstract | vm::kNative)) continue;
      for (const vm::Site& site : vm::code_for(method).sites) {
        method.line_number(site.bci);
        vm::describe_null_pointer(*type.file, *method.info, site.bci);
      }
      vm::optimize(method);
    }
  });
}

void JVM_FuzzOptions(const std::vector<std::string>& arguments) {
  try {
    gc::Settings::from_flags(vm::Options::parse(arguments).heap_flags);
  } catch (const gc::InputError&) {
    return;
  }
}
