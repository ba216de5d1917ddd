#include <fmt/format.h>
#include <spawn.h>
#include <unistd.h>

#include "cli/arguments.h"
#include "lab/files.h"
#include "lab/teach/page.h"
#include "vm/launcher/launcher.h"
#include "workloads/java_program.h"

namespace cli {
namespace {

namespace fs = std::filesystem;

fs::path find_lesson(const std::string& word) {
  Words names;
  for (const lab::teach::Lesson& lesson : lab::teach::lessons()) {
    if (lesson.name == word) return lesson.file;
    names.push_back(lesson.name);
  }
  if (fs::exists(word) || word.find_first_of("./") != std::string::npos) return word;
  throw gc::InputError(gc::unknown_choice("lesson", word, names));
}

/// It does not wait: a browser that was not yet running would keep it until its window closed.
bool open_in_browser(std::string page) {
  std::string opener = "xdg-open";
  std::array<char*, 3> words = {opener.data(), page.data(), nullptr};
  return posix_spawnp(nullptr, words[0], nullptr, nullptr, words.data(), environ) == 0;
}

}  // namespace

int teach_command(const Words& words) {
  const Syntax syntax{
      "teach",
      "LESSON",
      "[options]\n\nLESSON is a lesson's name, a scenario file, or a heap map. With none, it lists the lessons.",
      {{"out", "FILE.html", "Writes the page there, and does not open it."},
       {"config", "NAME|FILE", "Runs a scenario on this collector. Given twice, on two side by side.", true}}};
  if (words.empty()) {
    for (const lab::teach::Lesson& lesson : lab::teach::lessons()) {
      fmt::print("{:<17}{}\n", lesson.name, lab::teach::read_script(lesson.file).summary);
    }
    return 0;
  }
  auto arguments = Arguments::parse(syntax, words);
  if (!arguments) return 0;
  fs::path file = find_lesson(arguments->operand());
  auto out = arguments->value("out");
  if (out && fs::exists(*out) && fs::equivalent(*out, file)) throw gc::InputError("--out would overwrite " + *out);
  bool is_map = file.extension() == ".json";
  if (is_map && arguments->has("config")) throw gc::InputError("--config: a heap map is of a run that is over");
  std::string page = is_map ? lab::teach::heap_map_page(file)
                            : lab::teach::lesson_page(lab::teach::read_script(file, arguments->values("config")),
                                                      {fs::canonical("/proc/self/exe"), vm::find_jdk});
  if (out) {
    lab::write_file(*out, page);
    return 0;
  }
  fs::path folder = workloads::cache_folder() / "pages";
  fs::create_directories(folder);
  fs::path written = folder / (lab::slug(file.stem().string()) + ".html");
  lab::write_file(written, page);
  fmt::print("{} {}\n", open_in_browser(written) ? "Opening" : "Open this in a browser:", written.string());
  return 0;
}

}  // namespace cli
