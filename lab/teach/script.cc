#include "lab/teach/script.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>
#include <boost/tokenizer.hpp>
#include <map>

#include "gc/config/collector_choice.h"
#include "gc/config/names.h"
#include "gc/config/text_file.h"
#include "gc/heap/concurrent_collection.h"
#include "gc/threads/workers.h"
#include "lab/teach/questions.h"

namespace lab::teach {
namespace {

using Words = std::vector<std::string>;
using gc::InputError;

constexpr size_t kMaxLines = 2000;
constexpr size_t kMaxFileBytes = 1 << 20;
constexpr size_t kMaxNamedObjects = 200;
constexpr size_t kMaxObjects = 2000;
constexpr size_t kMaxNameLength = 8;
constexpr size_t kMaxSides = 2;
constexpr size_t kMaxThreads = 4;
constexpr size_t kMaxSlots = 256;
constexpr size_t kMaxSteps = 10000;
constexpr size_t kMaxHeapBytes = 64 << 20;
constexpr size_t kLeastObjectBytes = 16;
constexpr size_t kLeastReferenceBytes = 24;

const std::map<std::string, gc::Strength> kStrengths = {{"soft", gc::Strength::soft},
                                                        {"weak", gc::Strength::weak},
                                                        {"final", gc::Strength::final},
                                                        {"phantom", gc::Strength::phantom}};

Words split(std::string text, const char* separators) {
  boost::trim_if(text, boost::is_any_of(separators));
  Words words;
  if (!text.empty()) boost::split(words, text, boost::is_any_of(separators), boost::token_compress_on);
  return words;
}

/// Splits at spaces, but not at those between double quotes, as a path may have.
Words split_quoted(const std::string& text) {
  if (std::ranges::count(text, '"') % 2 != 0) throw InputError("a closing \" is missing");
  Words words;
  for (const std::string& word : boost::tokenizer(text, boost::escaped_list_separator<char>("", " \t", "\""))) {
    if (!word.empty()) words.push_back(word);
  }
  if (words.empty()) throw InputError("there is nothing between the quotes");
  return words;
}

/// The name of a map's entry.
constexpr auto kKey = [](const auto& entry) -> const std::string& { return entry.first; };

size_t parse_number(const std::string& text, std::string_view what, size_t min, size_t max) {
  gc::Option range{.name = what, .min = static_cast<double>(min), .max = static_cast<double>(max), .help = ""};
  return static_cast<size_t>(range.parse(text, what));
}

size_t parse_object_size(const std::string& text) {
  size_t bytes = gc::parse_size(text, "size");
  if (bytes < kLeastObjectBytes || bytes > kMaxHeapBytes || bytes % gc::kWordBytes != 0) {
    throw InputError(fmt::format("a size must be a multiple of 8 from {} to {}, not {}", kLeastObjectBytes,
                                 gc::format_size(kMaxHeapBytes), text));
  }
  return bytes;
}

/// A scenario is passed around like a document, so its flags must not write over any file.
gc::Settings read_flags(const Words& flags) {
  gc::Settings settings = gc::Settings::from_flags(flags);
  if (!settings.logs().empty() || !settings.statistics_file().empty() || !settings.heap_map_file().empty()) {
    throw InputError("a scenario writes no log, statistics or heap map");
  }
  return settings;
}

/// Keeps a unit with the value before it, as in "size=2 KB".
Words split_with_units(const std::string& text) {
  static const Words kUnits = {"b", "kb", "kib", "mb", "mib"};
  Words words;
  for (const std::string& word : split(text, " \t,")) {
    bool follows_value =
        !words.empty() && words.back().find('=') != std::string::npos && boost::is_digit()(words.back().back());
    if (follows_value && gc::find_named(kUnits, word) != nullptr) {
      words.back() += word;
    } else {
      words.push_back(word);
    }
  }
  return words;
}

/// What follows a command's first word: names, and then KEY=VALUE.
struct Operands {
  Operands(const std::string& text, const Words& keys) {
    for (const std::string& word : split_with_units(text)) {
      size_t equals = word.find('=');
      if (equals == std::string::npos) {
        if (!values.empty()) throw InputError(fmt::format(R"("{}" follows a KEY=VALUE, which has no spaces)", word));
        names.push_back(word);
        continue;
      }
      if (keys.empty()) throw InputError(fmt::format(R"(unexpected "{}")", word));
      if (equals == 0 || equals + 1 == word.size()) throw InputError("write KEY=VALUE with no spaces");
      std::string key = gc::choose_named("key", keys, word.substr(0, equals));
      if (!values.emplace(key, word.substr(equals + 1)).second) throw InputError(key + "= is given twice");
    }
  }

  void require(size_t least, size_t most, std::string_view example) const {
    if (names.size() < least || names.size() > most) throw InputError(fmt::format(R"(write it as in "{}")", example));
  }

  Words names;
  std::map<std::string, std::string> values;
};

class Parser {
 public:
  explicit Parser(const std::filesystem::path& file) {
    script_.file = file;
    script_.title = file.stem();
  }

  Script parse(const Words& lines, const Words& configs) {
    if (lines.size() > kMaxLines)
      script_.fail(kMaxLines + 1, fmt::format("a scenario has at most {} lines", kMaxLines));
    for (size_t i = 0; i < lines.size(); i++) at_line(i + 1, [&] { parse_line(boost::trim_copy(lines[i])); });
    if (open_question_ != 0) script_.fail(open_question_, R"(no "check" line follows this question)");
    if (script_.commands.empty()) script_.fail(lines.size(), R"(nothing happens; begin with a line like "new A")");
    for (const Command& command : script_.commands) at_line(command.line, [&] { check_kind(command); });
    choose_sides(configs);
    return std::move(script_);
  }

 private:
  /// A line's first word, and what reads the rest of it.
  struct Keyword {
    void (Parser::*read)(const std::string&);
    Action action = Action::say;
    bool is_prose = false;  ///< Then a # in it starts no comment.
  };
  static const std::map<std::string, Keyword> kKeywords;

  void at_line(size_t line, auto work) {
    line_ = line;
    try {
      work();
    } catch (const InputError& error) {
      script_.fail(line_, error.what());
    }
  }

  void parse_line(std::string line) {
    if (line.empty()) in_paragraph_ = false;
    if (line.empty() || line[0] == '#') return;
    std::string word = line.substr(0, line.find_first_of(" \t#"));
    const auto& [name, keyword] = gc::choose_named("command", kKeywords, word, kKey);
    if (!keyword.is_prose) line = boost::trim_copy(line.substr(0, line.find('#')));
    command_ = {.line = line_, .source = line, .action = keyword.action};
    std::string rest = boost::trim_copy(line.substr(word.size()));
    if (keyword.is_prose && rest.empty() && name != "check") throw InputError("a text must follow " + name);
    (this->*keyword.read)(rest);
  }

  void add() { script_.commands.push_back(std::move(command_)); }

  void read_title(const std::string& rest) { script_.title = rest; }
  void read_summary(const std::string& rest) { script_.summary = rest; }

  void read_text(const std::string& rest) {
    if (std::exchange(in_paragraph_, true)) {
      script_.paragraphs.back() += " " + rest;
    } else {
      script_.paragraphs.push_back(rest);
    }
  }

  void read_collector(const std::string& rest) {
    if (rest.empty()) throw InputError(R"(write it as in "collector mark-sweep")");
    if (collector_lines_.size() == kMaxSides) throw InputError("at most two collectors run side by side");
    collector_lines_.emplace_back(line_, rest);
  }

  void read_heap(const std::string& rest) {
    heap_bytes_ = static_cast<size_t>(gc::kMaxHeap.parse(rest, "heap"));
    if (heap_bytes_ > kMaxHeapBytes) throw InputError("a scenario's heap is at most " + gc::format_size(kMaxHeapBytes));
  }

  void read_size(const std::string& rest) { object_bytes_ = parse_object_size(rest); }

  ObjectId find(const std::string& name) const {
    if (auto found = ids_.find(name); found != ids_.end()) return found->second;
    if (ids_.empty()) throw InputError(fmt::format(R"(unknown object "{0}"; make it with "new {0}")", name));
    throw InputError(gc::unknown_choice("object", name, gc::names_of(ids_, kKey)));
  }

  void declare(const Declaration& object) {
    if (script_.objects.size() == kMaxObjects) throw InputError(fmt::format("at most {} objects fit", kMaxObjects));
    command_.objects.push_back(script_.objects.size());
    script_.objects.push_back(object);
  }

  Declaration describe(const Operands& operands) const {
    Declaration object{.name = "", .bytes = object_bytes_};
    if (operands.values.contains("size")) object.bytes = parse_object_size(operands.values.at("size"));
    size_t room = std::min((object.bytes - gc::kHeaderBytes) / sizeof(gc::Ref), kMaxSlots);
    auto slots = operands.values.find("slots");
    object.slots =
        slots == operands.values.end() ? std::min<size_t>(room, 4) : parse_number(slots->second, "slots", 0, room);
    for (const auto& [key, strength] : kStrengths) {
      if (!operands.values.contains(key)) continue;
      if (object.referent != kNoObject) throw InputError("a reference has one referent and one strength");
      if (object.bytes < kLeastReferenceBytes) throw InputError("a reference needs a size of at least 24");
      object = {"", object.bytes, 0, strength, find(operands.values.at(key))};
    }
    return object;
  }

  void read_new(const std::string& rest) {
    Operands operands(rest, {"in", "size", "slots", "soft", "weak", "final", "phantom"});
    operands.require(1, kMaxLines, "new A B");
    if (operands.values.contains("in")) command_.holder = find(operands.values.at("in"));
    Declaration object = describe(operands);
    for (const std::string& name : operands.names) {
      if (name.size() > kMaxNameLength || !boost::all(name, boost::is_alnum())) {
        throw InputError(fmt::format(R"("{}" is no name: use up to {} of A-Z, a-z and 0-9)", name, kMaxNameLength));
      }
      if (ids_.size() == kMaxNamedObjects) throw InputError(fmt::format("at most {} objects have names", ids_.size()));
      if (!ids_.emplace(name, script_.objects.size()).second) throw InputError(name + " exists already");
      object.name = name;
      declare(object);
    }
    add();
  }

  void read_garbage(const std::string& rest) {
    Operands operands(rest, {"size"});
    operands.require(1, 1, "garbage 10");
    for (size_t i = parse_number(operands.names[0], "garbage", 1, kMaxObjects); i > 0; i--) declare(describe(operands));
    add();
  }

  void read_store(const std::string& rest) {
    bool links = command_.action == Action::link;
    Operands operands(rest, links ? Words{"slot"} : Words{});
    operands.require(2, operands.values.empty() ? kMaxLines : 2, links ? "link A B" : "unlink A B");
    command_.holder = find(operands.names[0]);
    size_t slots = script_.objects[command_.holder].slots;
    if (slots == 0) throw InputError(operands.names[0] + " has no slots");
    if (!operands.values.empty()) command_.slot = parse_number(operands.values.at("slot"), "slot", 0, slots - 1);
    for (const std::string& name : std::span(operands.names).subspan(1)) command_.objects.push_back(find(name));
    add();
  }

  void read_objects(const std::string& rest) {
    Operands operands(rest, {});
    operands.require(1, kMaxLines, split(command_.source, " \t")[0] + " A");
    for (const std::string& name : operands.names) command_.objects.push_back(find(name));
    add();
  }

  void read_collect(const std::string& rest) {
    static const std::map<std::string, Action> kKinds = {
        {"full", Action::collect_whole}, {"young", Action::collect_young}, {"soft", Action::collect_soft}};
    command_.action = gc::choose_named("collection", kKinds, rest.empty() ? "full" : rest, kKey).second;
    add();
  }

  void read_step(const std::string& rest) {
    command_.number = rest.empty() ? 1 : parse_number(rest, "step", 1, kMaxSteps);
    add();
  }

  void read_thread(const std::string& rest) {
    command_.number = parse_number(rest, "thread", 1, kMaxThreads);
    add();
  }

  void read_nothing(const std::string& rest) {
    if (!rest.empty()) throw InputError(fmt::format(R"(unexpected "{}")", rest));
    if (command_.action == Action::begin && has_remarks_) {
      throw InputError(R"("begin" hides all before it, so it must come before any "say" or "ask")");
    }
    add();
  }

  void read_remark(const std::string& rest) {
    if (command_.action == Action::check && std::exchange(open_question_, 0) == 0) {
      throw InputError(R"(there is no question to check: an "ask" line must come first)");
    }
    if (command_.action == Action::check) {
      // Only now, as a question may be about an object that is yet to be made.
      for (const auto& [question, name] : std::exchange(subjects_, {})) {
        line_ = script_.commands[question].line;
        script_.commands[question].holder = find(name);
      }
    }
    has_remarks_ = true;
    command_.text = rest;
    add();
  }

  void read_ask(const std::string& rest) {
    size_t colon = rest.find(':');
    Words subject = split(rest.substr(0, colon), " \t");
    if (colon == std::string::npos || subject.empty() || colon + 1 == rest.size()) {
      throw InputError(R"(write it as in "ask freed: Which objects will be freed?")");
    }
    command_.measure = measure_named(subject[0]).name;
    bool needs_object = measure_named(command_.measure).needs_object;
    if (subject.size() != (needs_object ? 2 : 1)) {
      throw InputError(fmt::format(R"(write "ask {}{}:")", command_.measure, needs_object ? " OBJECT" : ""));
    }
    if (needs_object) subjects_[script_.commands.size()] = subject[1];
    open_question_ = line_;
    read_remark(boost::trim_copy(rest.substr(colon + 1)));
  }

  void read_run(const std::string& rest) {
    size_t colon = rest.find(": ");
    command_.text = boost::trim_copy(rest.substr(0, colon));
    if (colon != std::string::npos) command_.words = split_quoted(rest.substr(colon + 1));
    if (command_.text.empty() || command_.words.empty()) {
      throw InputError(R"(write it as in "run Small heap: -Xmx16m Program.java")");
    }
    Words flags;
    for (const std::string& word : command_.words) flags.push_back(script_.with_config_found(word));
    const gc::CollectorInfo* plugin = gc::choose_plugin(flags);
    std::erase_if(flags, [&](const std::string& word) { return !gc::Settings::is_flag(word, plugin); });
    read_flags(flags);
    script_.runs_java = true;
    add();
  }

  void check_kind(const Command& command) const {
    if (command.action == Action::ask) {
      if (measure_named(command.measure).is_of_runs() == script_.runs_java) return;
      throw InputError(
          fmt::format("{} is no question about {}", command.measure, script_.runs_java ? "runs" : "objects"));
    }
    bool suits_runs = command.action == Action::run || command.action == Action::say || command.action == Action::check;
    if (script_.runs_java && !suits_runs) throw InputError(R"(a file with "run" lines has no objects of its own)");
  }

  void choose_sides(const Words& configs) {
    if (script_.runs_java) {
      if (!configs.empty()) throw InputError("--config: this lesson runs Java, on the collectors that its runs name");
      return;
    }
    line_ = 1;
    if (configs.size() > kMaxSides) throw InputError("--config: at most two collectors run side by side");
    for (const std::string& config : configs) script_.sides.push_back(make_side({config}, "."));
    if (!configs.empty()) return;
    for (const auto& [line, text] : collector_lines_) {
      at_line(line, [&] { script_.sides.push_back(make_side(split_quoted(text), script_.file.parent_path())); });
    }
    if (script_.sides.empty()) script_.sides.push_back(make_side({"mark-sweep"}, "."));
  }

  /// `words` is a config, and then flags and OPTION=VALUE.
  Side make_side(const Words& words, const std::filesystem::path& folder) const {
    std::string config = gc::names_a_file(words[0]) ? (folder / words[0]).string() : words[0];
    gc::load_config(config, "collector");
    std::string heap = gc::format_size(heap_bytes_);
    Words flags = {"-XX:GCConfig=" + config, "-Xms" + heap, "-Xmx" + heap, "-XX:-UseTLAB"};
    Words options;
    for (const std::string& word : std::span(words).subspan(1)) (word[0] == '-' ? flags : options).push_back(word);
    gc::Settings settings = read_flags(flags);
    options = set_options(settings, boost::join(options, " "));
    // With one worker, a scenario takes the same steps each time.
    settings.set(gc::kParallelThreads, 1);
    settings.set(gc::kConcurrentThreads, 1);
    return {fmt::format("{}{}{}", settings.config_name(), options.empty() ? "" : ", ", fmt::join(options, " ")),
            settings, line_};
  }

  /// Returns each OPTION=VALUE in its usual spelling.
  static Words set_options(gc::Settings& settings, const std::string& assignments) {
    const std::vector<gc::Option>& options = settings.collector().options;
    Operands operands(assignments, gc::names_of(options, &gc::Option::name));
    operands.require(0, 0, "collector generational max_tenuring_threshold=2");
    Words spelt;
    for (const auto& [key, text] : operands.values) {
      const gc::Option& option = *gc::find_named(options, key, &gc::Option::name);
      bool is_flag = option.type == gc::OptionType::flag;
      if (is_flag && !gc::parse_truth(text)) throw InputError(key + " is true or false");
      double value = is_flag ? gc::parse_truth(text) == true : option.parse(text, key);
      settings.set(option, value);
      spelt.push_back(key + "=" + option.format(value));
    }
    return spelt;
  }

  Script script_;
  size_t line_ = 0;
  Command command_;
  std::map<std::string, ObjectId> ids_;
  std::vector<std::pair<size_t, std::string>> collector_lines_;
  size_t heap_bytes_ = gc::kMinHeapBytes;
  size_t object_bytes_ = 1 << 10;
  size_t open_question_ = 0;                ///< Its line.
  std::map<size_t, std::string> subjects_;  ///< Of the open questions, by command.
  bool in_paragraph_ = false;
  bool has_remarks_ = false;
};

const std::map<std::string, Parser::Keyword> Parser::kKeywords = {
    {"title", {.read = &Parser::read_title, .is_prose = true}},
    {"summary", {.read = &Parser::read_summary, .is_prose = true}},
    {"text", {.read = &Parser::read_text, .is_prose = true}},
    {"collector", {&Parser::read_collector}},
    {"heap", {&Parser::read_heap}},
    {"size", {&Parser::read_size}},
    {"new", {&Parser::read_new, Action::allocate}},
    {"garbage", {&Parser::read_garbage, Action::garbage}},
    {"link", {&Parser::read_store, Action::link}},
    {"unlink", {&Parser::read_store, Action::unlink}},
    {"hold", {&Parser::read_objects, Action::hold}},
    {"drop", {&Parser::read_objects, Action::drop}},
    {"inspect", {&Parser::read_objects, Action::inspect}},
    {"thread", {&Parser::read_thread, Action::thread}},
    {"collect", {&Parser::read_collect}},
    {"cycle", {&Parser::read_nothing, Action::start_cycle}},
    {"step", {&Parser::read_step, Action::step}},
    {"finish", {&Parser::read_nothing, Action::finish_cycle}},
    {"begin", {&Parser::read_nothing, Action::begin}},
    {"say", {&Parser::read_remark, Action::say, true}},
    {"ask", {&Parser::read_ask, Action::ask, true}},
    {"check", {&Parser::read_remark, Action::check, true}},
    {"run", {&Parser::read_run, Action::run}},
};

}  // namespace

std::string Script::with_config_found(const std::string& word) const {
  const std::string flag = fmt::format("-XX:{}=", gc::kConfigFlag);
  if (!word.starts_with(flag) || !gc::names_a_file(word)) return word;
  return flag + std::filesystem::absolute(file.parent_path() / word.substr(flag.size())).string();
}

void Script::fail(size_t line, std::string_view message) const {
  throw InputError(fmt::format("{}:{}: {}", file.string(), line, message));
}

Script parse_script(const Words& lines, const std::filesystem::path& file, const Words& configs) {
  return Parser(file).parse(lines, configs);
}

Script read_script(const std::filesystem::path& file, const Words& configs) {
  std::string text = gc::read_text_file(file, kMaxFileBytes);
  boost::erase_all(text, "\uFEFF");
  // Text that is pasted from a web page has no-break spaces.
  boost::replace_all(text, "\u00A0", " ");
  boost::replace_all(text, "\r\n", "\n");
  if (text.ends_with('\n')) text.pop_back();
  Words lines;
  boost::split(lines, text, boost::is_any_of("\r\n"));
  return parse_script(lines, file, configs);
}

}  // namespace lab::teach
