#include "cli/arguments.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <sstream>

#include "gc/config/input.h"

namespace cli {
namespace {

namespace po = boost::program_options;

po::options_description describe(const Command& command) {
  po::options_description description(110);
  for (const Option& option : command.options) {
    if (option.value == nullptr) {
      description.add_options()(option.name, option.help);
    } else {
      description.add_options()(option.name, po::value<std::string>()->value_name(option.value), option.help);
    }
  }
  description.add_options()("help,h", "Prints this.");
  return description;
}

std::vector<po::option> take_apart(const Command& command, const Words& words) {
  po::options_description description = describe(command);
  try {
    // An abbreviation that works today would break when an option is added.
    int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    Words names;
    for (const Option& option : command.options) names.push_back(fmt::format("--{}", option.name));
    std::string word = error.get_option_name();
    throw gc::InputError(gc::unknown_choice("option", word.substr(0, word.find('=')), names));
  } catch (const po::error& error) {
    throw gc::InputError(error.what());
  }
}

}  // namespace

Arguments::Arguments(const Command& command, const Words& words) {
  if (command.takes == Takes::java_command && words != Words{"--help"}) {
    values_[""] = words;
    return;
  }
  Words rest;
  for (const std::string& word : words) {
    bool is_heap_flag = command.takes == Takes::heap_flags && (word.starts_with("-X") || word.starts_with("-verbose:"));
    (is_heap_flag ? heap_flags_ : rest).push_back(word);
  }
  for (const po::option& option : take_apart(command, rest)) {
    values_[option.string_key].push_back(option.value.empty() ? "" : option.value[0]);
  }
  if (!has("help")) check_counts(command);
}

void Arguments::check_counts(const Command& command) const {
  for (const Option& option : command.options) {
    Words given = values(option.name);
    if (given.size() > 1 && !option.repeats) throw gc::InputError(fmt::format("--{} is given twice", option.name));
    if (option.value != nullptr && std::ranges::count(given, "") > 0) {
      throw gc::InputError(fmt::format("--{} needs a {}", option.name, option.value));
    }
  }
  Words given = operands();
  size_t least = command.operand.empty() || command.operand.starts_with('[') ? 0 : 1;
  size_t most = command.operand.empty() ? 0 : 1;
  if (given.size() >= least && (given.size() <= most || command.operand.ends_with("..."))) return;
  std::string fault = given.size() < least ? fmt::format("{} is missing", command.operand)
                                           : fmt::format(R"(unexpected argument "{}")", given[most]);
  throw gc::InputError(fmt::format("{}; see gclab {} --help", fault, command.name));
}

std::optional<std::string> Arguments::value(const std::string& option) const {
  return has(option) ? std::optional(values_.at(option)[0]) : std::nullopt;
}

Words Arguments::values(const std::string& option) const { return has(option) ? values_.at(option) : Words{}; }

std::string help_of(const Command& command) {
  std::string help =
      fmt::format("Usage: gclab {}{}{}", command.name, command.operand.empty() ? "" : " ", command.operand);
  if (!command.options.empty()) help += " [options]";
  if (command.takes == Takes::heap_flags) help += " [heap flags of gclab java, such as -Xmn8m or -XX:GCStress=100]";
  help += fmt::format("\n\n{}.\n", command.summary);
  if (!command.details.empty()) help += fmt::format("{}\n", command.details);
  if (!command.options.empty()) help += "\n" + (std::ostringstream() << describe(command)).str();
  help += "\nExamples:\n";
  for (const std::string& example : command.examples) help += fmt::format("  gclab {} {}\n", command.name, example);
  return help;
}

}  // namespace cli
