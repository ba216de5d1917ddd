#pragma once

#include <filesystem>
#include <optional>

#include "gc/config/settings.h"
#include "gc/object/type_description.h"

// A scenario file, read and checked. docs/teaching.md has its grammar.

namespace lab::teach {

/// An index into Script::objects.
using ObjectId = size_t;
constexpr ObjectId kNoObject = SIZE_MAX;

/// An object as its `new` line describes it.
struct Declaration {
  std::string name;  ///< Empty for one that `garbage` makes.
  size_t bytes = 0;
  size_t slots = 0;
  gc::Strength strength = gc::Strength::strong;
  ObjectId referent = kNoObject;
};

enum class Action : uint8_t {
  allocate,
  garbage,
  link,
  unlink,
  hold,
  drop,
  thread,
  inspect,
  collect_whole,
  collect_young,
  collect_soft,
  start_cycle,
  step,
  finish_cycle,
  begin,
  say,
  ask,
  check,
  run,
};

/// One line that is carried out.
struct Command {
  size_t line = 0;
  std::string source;
  Action action = Action::say;
  std::vector<ObjectId> objects{};
  ObjectId holder = kNoObject;       ///< The object that is stored into, or asked about.
  std::optional<size_t> slot{};      ///< Of the holder.
  size_t number = 0;                 ///< Of steps, or of a thread.
  std::string text{};                ///< A remark, a question, an explanation, or a run's label.
  std::string measure{};             ///< What answers a question.
  std::vector<std::string> words{};  ///< Of a run, as `gclab java` takes them.
};

/// A collector that the scenario runs on.
struct Side {
  std::string label;
  gc::Settings settings;
  size_t line = 1;  ///< That chose it.
};

struct Script {
  std::filesystem::path file;
  std::string title;
  std::string summary;
  std::vector<std::string> paragraphs;
  std::vector<Side> sides;
  std::vector<Declaration> objects;
  std::vector<Command> commands;
  bool runs_java = false;

  /// A word of a "run" line, with the file that it gives as a config found beside the script.
  std::string with_config_found(const std::string& word) const;
  /// Throws an InputError that names the line.
  [[noreturn]] void fail(size_t line, std::string_view message) const;
};

/// Each of `configs` takes the place of the file's `collector` lines, if there are any. Throws InputError.
Script parse_script(const std::vector<std::string>& lines, const std::filesystem::path& file,
                    const std::vector<std::string>& configs = {});
Script read_script(const std::filesystem::path& file, const std::vector<std::string>& configs = {});

}  // namespace lab::teach
