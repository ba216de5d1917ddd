#include "workloads/java_command.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <deque>
#include <limits>
#include <sstream>

#include "workloads/process.h"

namespace workloads {
namespace {

using Words = std::vector<std::string>;

/// The options whose value may be the next word.
constexpr auto kTakeAValue = std::to_array<std::string_view>(
    {"-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path", "--add-modules",
     "--limit-modules", "--add-exports", "--add-opens", "--add-reads", "--patch-module", "--enable-native-access",
     "--source"});

/// The rest of a quotation in an argument file, where a backslash escapes a character or joins two lines.
std::string read_quoted(std::istream& in, char quote) {
  std::string text;
  for (char next = 0; in.peek() != '\n' && in.get(next) && next != quote;) {
    if (next == '\\' && in.get(next) && (next == '\n' || next == '\r')) {
      in >> std::ws;
    } else {
      text += next;
    }
  }
  return text;
}

Words words_in(const std::filesystem::path& file) {
  Words words;
  // Reading a pipe would take its words from the run.
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) return words;
  std::istringstream in(read_text(file));
  while (in >> std::ws && !in.eof()) {
    if (in.peek() == '#') {
      in.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
      continue;
    }
    std::string& word = words.emplace_back();
    for (char next = 0; in.get(next) && std::isspace(static_cast<unsigned char>(next)) == 0;) {
      word += next == '"' || next == '\'' ? read_quoted(in, next) : std::string(1, next);
    }
  }
  return words;
}

std::optional<std::string> after(const std::string& word, std::initializer_list<std::string_view> prefixes) {
  for (std::string_view prefix : prefixes) {
    if (word.starts_with(prefix)) return word.substr(prefix.size());
  }
  return std::nullopt;
}

}  // namespace

JavaCommand::JavaCommand(const Words& words, const std::filesystem::path& directory) {
  std::deque<std::string> rest(words.begin(), words.end());
  auto read_file = [&](const std::string& file, const std::string& prefix) {
    if (std::ranges::count(option_files, file) > 0) return;
    option_files.push_back(file);
    Words inner = words_in(directory / file);
    for (std::string& word : inner) word.insert(0, prefix);
    rest.insert(rest.begin(), inner.begin(), inner.end());
  };
  if (const char* from_environment = std::getenv("CLASSPATH")) class_path = from_environment;

  while (!rest.empty() && (rest.front().starts_with('-') || rest.front().starts_with('@'))) {
    std::string word = std::move(rest.front());
    rest.pop_front();
    if (auto file = after(word, {"@", "-XX:VMOptionsFile="})) {
      read_file(*file, "");
    } else if (auto flags = after(word, {"-XX:Flags="})) {
      read_file(*flags, "-XX:");
    } else if (word == "-m" || word == "--module" || word.starts_with("--module=")) {
      program.assign(rest.begin(), rest.end());
      return;
    } else {
      if (std::ranges::count(kTakeAValue, word) > 0 && !rest.empty()) {
        word += "=" + rest.front();
        rest.pop_front();
      }
      if (auto path = after(word, {"-cp=", "-classpath=", "--class-path=", "-Djava.class.path="})) class_path = path;
      options.push_back(word);
    }
  }
  program.assign(rest.begin(), rest.end());
  if (!program.empty() && std::ranges::count(options, "-jar") > 0) class_path = program[0];
  if (!class_path) class_path = ".";
}

}  // namespace workloads
