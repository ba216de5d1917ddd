#include "vm/tools/requests.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>
#include <stdexcept>

namespace vm::tools {
namespace {

template <class... Values>
[[noreturn]] void refuse(fmt::format_string<Values...> message, Values&&... values) {
  throw std::invalid_argument(fmt::format(message, std::forward<Values>(values)...));
}

bool is_integer(std::string_view text) {
  int value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end();
}

void bind(Arguments& arguments, const Parameter& parameter, std::optional<std::string_view> given) {
  bool is_boolean = parameter.type == Parameter::Type::boolean;
  if (!given && !is_boolean) refuse("'{0}' needs a value, as in {0}=...", parameter.name);
  std::string_view value = given.value_or("true");
  if (is_boolean && value != "true" && value != "false") {
    refuse("'{}' must be true or false, not '{}'", parameter.name, value);
  }
  if (parameter.type == Parameter::Type::integer && !is_integer(value)) {
    refuse("'{}' must be an integer, not '{}'", parameter.name, value);
  }
  if (!arguments.emplace(parameter.name, value).second) refuse("'{}' is given twice", parameter.name);
}

bool looks_like_option(std::string_view word) {
  return word.size() > 1 && word[0] == '-' && std::isalpha(static_cast<unsigned char>(word[1])) != 0;
}

}  // namespace

AttachRequest parse_attach_request(std::string_view bytes) {
  using State = AttachRequest::State;
  constexpr std::string_view kVersion("1\0", 2);
  if (!kVersion.starts_with(bytes.substr(0, kVersion.size()))) return {State::wrong_version};
  bytes.remove_prefix(std::min(bytes.size(), kVersion.size()));

  AttachRequest request{State::complete};
  for (size_t index = 0; index <= request.arguments.size(); ++index) {
    size_t limit = index == 0 ? AttachRequest::kMaxOperationBytes : AttachRequest::kMaxArgumentBytes;
    std::string_view text = bytes.substr(0, bytes.find('\0'));
    if (text.size() > limit) return {State::too_long};
    if (text.size() == bytes.size()) return {State::incomplete};
    (index == 0 ? request.operation : request.arguments[index - 1]) = text;
    bytes.remove_prefix(text.size() + 1);
  }
  return request;
}

std::vector<std::string> split_command(std::string_view line) {
  constexpr std::string_view kSpace = " \t\r\n";
  std::vector<std::string> words;
  bool in_word = false;
  for (size_t at = 0; at < line.size(); ++at) {
    if (kSpace.find(line[at]) != std::string_view::npos) {
      in_word = false;
      continue;
    }
    // A quote opens only a word or a value, so that an apostrophe can be part of a file's name.
    bool opens = (line[at] == '"' || line[at] == '\'') && (!in_word || line[at - 1] == '=');
    if (!in_word) words.emplace_back();
    in_word = true;
    if (opens) {
      size_t close = line.find(line[at], at + 1);
      if (close == std::string_view::npos) refuse("The quote in {} is not closed", line.substr(at));
      words.back() += line.substr(at + 1, close - at - 1);
      at = close;
    } else {
      words.back() += line[at];
    }
  }
  return words;
}

Arguments bind_arguments(std::span<const Parameter> parameters, std::span<const std::string> words) {
  Arguments arguments;
  auto is_unfilled = [&](const Parameter& one) {
    return one.use != Parameter::Use::option && !arguments.contains(one.name);
  };
  for (std::string_view word : words) {
    size_t equals = word.find('=');
    bool has_value = equals != std::string_view::npos;
    auto named = std::ranges::find(parameters, word.substr(0, equals), &Parameter::name);
    if (named != parameters.end() && (has_value || named->use == Parameter::Use::option)) {
      bind(arguments, *named, has_value ? std::optional(word.substr(equals + 1)) : std::nullopt);
      continue;
    }
    auto next = std::ranges::find_if(parameters, is_unfilled);
    if (next == parameters.end() || looks_like_option(word)) refuse("Unknown argument '{}'", word);
    bind(arguments, *next, word);
  }
  for (const Parameter& parameter : parameters) {
    auto given = arguments.find(parameter.name);
    if (given == arguments.end()) {
      if (parameter.use == Parameter::Use::required) refuse("The argument '{}' is mandatory", parameter.name);
    } else if (parameter.type == Parameter::Type::boolean && given->second == "false") {
      arguments.erase(given);
    }
  }
  return arguments;
}

}  // namespace vm::tools
