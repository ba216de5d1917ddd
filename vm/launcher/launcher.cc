#include "vm/launcher/launcher.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstring>
#include <span>

#include "gc/config/data_directory.h"
#include "gc/config/settings.h"

// The JDK's launcher library does all that `java` does before it creates a VM, and -XXaltjvm makes that VM ours.

namespace vm {
namespace {

struct ArgumentList {
  char** elements;
  size_t size;
  size_t capacity;
};

class LauncherLibrary {
 public:
  explicit LauncherLibrary(const std::filesystem::path& jdk)
      : library_(dlopen((jdk / "lib/libjli.so").c_str(), RTLD_NOW | RTLD_GLOBAL)) {
    if (library_ == nullptr) throw gc::InputError(fmt::format("{}: reinstall that JDK", dlerror()));
  }

  template <class Result = void, class... Arguments>
  Result call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(library_, name))(arguments...);
  }

 private:
  void* library_;
};

/// Adds JDK_JAVA_OPTIONS and the contents of @argfiles. The list lives as long as the process.
ArgumentList* expand(const LauncherLibrary& jli, const std::vector<std::string>& arguments, const std::string& vm) {
  auto* list = jli.call<ArgumentList*>("JLI_List_new", arguments.size() + 3);
  auto add = [&](const char* argument) { jli.call("JLI_List_add", list, strdup(argument)); };
  jli.call("JLI_InitArgProcessing", /*has_java_arguments=*/false, /*disable_argument_files=*/false);
  add("java");
  add(vm.c_str());
  jli.call("JLI_AddArgsFromEnvVar", list, "JDK_JAVA_OPTIONS");
  for (const std::string& argument : arguments) {
    auto* expanded = jli.call<ArgumentList*>("JLI_PreprocessArg", argument.c_str(), /*expand_source_option=*/true);
    if (expanded == nullptr) {
      add(argument.c_str());
    } else {
      for (const char* part : std::span(expanded->elements, expanded->size)) add(part);
    }
  }
  jli.call("JLI_List_add", list, nullptr);
  return list;
}

}  // namespace

int launch(const std::vector<std::string>& arguments) {
  try {
    LauncherLibrary jli(find_jdk());
    auto vm_folder = gc::data_directory().parent_path().parent_path() / "lib/gclab";
    ArgumentList* list = expand(jli, arguments, "-XXaltjvm=" + vm_folder.string());
    return jli.call<int>("JLI_Launch", static_cast<int>(list->size - 1), list->elements, 0, nullptr, 0, nullptr, "17",
                         "17", "gclab java", "gclab", /*has_java_arguments=*/false, /*class_path_wildcards=*/true,
                         /*javaw=*/false, 0);
  } catch (const gc::InputError& error) {
    fmt::print(stderr, "gclab: {}\n", error.what());
    return 1;
  }
}

}  // namespace vm
