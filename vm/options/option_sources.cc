#include "vm/options/option_sources.h"

#include <fmt/format.h>

#include <algorithm>

#include "gc/config/input.h"
#include "gc/config/text_file.h"

namespace vm {
namespace {

using gc::FlagOrigin;

constexpr std::string_view kOptionsFile = "-XX:VMOptionsFile=";
constexpr std::string_view kFlagsFile = "-XX:Flags=";
constexpr std::string_view kSpace = " \t\n\r\f\v";
constexpr size_t kMaxFileBytes = 16 << 20;

enum class Comments : uint8_t { none, after_hash };

/// White space parts the words, except between single or double quotes, which are dropped. There are no escapes.
std::vector<std::string> split_words(std::string_view text, std::string_view source, Comments comments) {
  std::vector<std::string> words;
  for (size_t at = 0; (at = text.find_first_not_of(kSpace, at)) != std::string_view::npos;) {
    if (comments == Comments::after_hash && text[at] == '#') {
      at = text.find_first_of("\r\n", at);
      continue;
    }
    std::string& word = words.emplace_back();
    for (; at < text.size() && kSpace.find(text[at]) == std::string_view::npos; at++) {
      if (text[at] != '"' && text[at] != '\'') {
        word += text[at];
        continue;
      }
      size_t closing = text.find(text[at], at + 1);
      if (closing == std::string_view::npos) throw gc::InputError(fmt::format("Unmatched quote in {}", source));
      word += text.substr(at + 1, closing - at - 1);
      at = closing;
    }
  }
  return words;
}

std::vector<std::string> read_words(const std::string& path, Comments comments) {
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  std::string text = gc::read_text_file(path, kMaxFileBytes);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return split_words(text, path, comments);
}

void add(std::vector<GivenOption>& options, const std::vector<std::string>& words, FlagOrigin origin) {
  for (const std::string& word : words) {
    if (!word.starts_with(kOptionsFile)) {
      options.push_back({word, origin});
      continue;
    }
    for (const std::string& inner : read_words(word.substr(kOptionsFile.size()), Comments::none)) {
      if (inner.starts_with(kOptionsFile)) {
        throw gc::InputError(fmt::format("{}: a VM options file may not refer to another, as {} does", word, inner));
      }
      options.push_back({inner, origin});
    }
  }
}

void add_variable(std::vector<GivenOption>& options, const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr) return;
  fmt::print(stderr, "Picked up {}: {}\n", name, text);
  add(options, split_words(text, name, Comments::none), FlagOrigin::environment);
}

}  // namespace

std::vector<GivenOption> gather_options(const std::vector<std::string>& arguments) {
  std::vector<GivenOption> options;
  add_variable(options, "JAVA_TOOL_OPTIONS");
  add(options, arguments, FlagOrigin::command_line);
  add_variable(options, "_JAVA_OPTIONS");

  auto last = std::ranges::find_if(options.rbegin(), options.rend(),
                                   [](const GivenOption& option) { return option.text.starts_with(kFlagsFile); });
  if (last == options.rend()) return options;
  std::vector<GivenOption> all;
  for (const std::string& word : read_words(last->text.substr(kFlagsFile.size()), Comments::after_hash)) {
    all.push_back({"-XX:" + word, FlagOrigin::config_file});
  }
  all.insert(all.end(), options.begin(), options.end());
  return all;
}

}  // namespace vm
