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

po::options_description describe(const Syntax& syntax) {
  po::options_description description(110);
  for (const Option& option : syntax.options) {
    if (option.value == nullptr) {
      description.add_options()(option.name, option.help);
    } else {
      description.add_options()(option.name, po::value<std::string>()->value_name(option.value), option.help);
    }
  }
  description.add_options()("help,h", "Prints this.");
  return description;
}

std::vector<po::option> take_apart(const Syntax& syntax, const po::options_description& description,
                                   const Words& words) {
  try {
    // An abbreviation that works today would break when an option is added.
    int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    Words names;
    for (const Option& option : syntax.options) names.push_back(fmt::format("--{}", option.name));
    std::string word = error.get_option_name();
    throw gc::InputError(gc::unknown_choice("option", word.substr(0, word.find('=')), names));
  } catch (const po::error& error) {
    throw gc::InputError(error.what());
  }
}

}  // namespace

std::optional<Arguments> Arguments::parse(const Syntax& syntax, const Words& words) {
  po::options_description description = describe(syntax);
  Arguments arguments;
  for (const po::option& option : take_apart(syntax, description, words)) {
    arguments.values_[option.string_key].push_back(option.value.empty() ? "" : option.value[0]);
  }
  if (arguments.has("help")) {
    std::string operand = syntax.operand == nullptr ? "" : fmt::format("{} ", syntax.operand);
    fmt::print("Usage: gclab {} {}{}\n\n{}", syntax.command, operand, syntax.usage,
               (std::ostringstream() << description).str());
    return std::nullopt;
  }

  for (const Option& option : syntax.options) {
    Words given = arguments.values(option.name);
    if (given.size() > 1 && !option.repeats) throw gc::InputError(fmt::format("--{} is given twice", option.name));
    if (option.value != nullptr && std::ranges::count(given, "") > 0) {
      throw gc::InputError(fmt::format("--{} needs a {}", option.name, option.value));
    }
  }
  Words operands = arguments.values("");
  size_t wanted = syntax.operand == nullptr ? 0 : 1;
  bool takes_more = wanted > 0 && std::string_view(syntax.operand).ends_with("...");
  if (operands.size() < wanted || (operands.size() > wanted && !takes_more)) {
    std::string fault = operands.size() < wanted ? fmt::format("{} is missing", syntax.operand)
                                                 : fmt::format(R"(unexpected argument "{}")", operands[wanted]);
    throw gc::InputError(fmt::format("{}; see gclab {} --help", fault, syntax.command));
  }
  if (wanted > 0) arguments.operand_ = operands[0];
  return arguments;
}

std::optional<std::string> Arguments::value(const std::string& option) const {
  return has(option) ? std::optional(values_.at(option)[0]) : std::nullopt;
}

Words Arguments::values(const std::string& option) const { return has(option) ? values_.at(option) : Words{}; }

}  // namespace cli
