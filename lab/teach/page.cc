#include "lab/teach/page.h"

#include <fmt/format.h>

#include <boost/algorithm/string.hpp>
#include <nlohmann/json.hpp>

#include "gc/config/data_directory.h"
#include "gc/config/registry.h"
#include "lab/files.h"
#include "lab/teach/java_run.h"
#include "lab/teach/player.h"
#include "lab/teach/questions.h"
#include "lab/teach/replay.h"
#include "workloads/process.h"

namespace lab::teach {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;
using workloads::read_text;

std::string render(const Json& data) {
  fs::path viewer = gc::data_directory() / "teach/viewer";
  std::string script;
  for (const char* part :
       {"drawing.js", "graph.js", "memory.js", "scenario.js", "runs.js", "questions.js", "main.js"}) {
    script += read_text(viewer / part);
  }
  // With no "<" in it, no text of a user's can end the element that holds the data.
  std::string json = boost::replace_all_copy(data.dump(-1, ' ', false, Json::error_handler_t::replace), "<", "\\u003c");
  return fmt::format(fmt::runtime(read_text(viewer / "page.html")), fmt::arg("style", read_text(viewer / "style.css")),
                     fmt::arg("script", script), fmt::arg("data", json));
}

Json describe_lesson(const Script& script) {
  static const std::map<Action, const char*> kRemarks = {
      {Action::say, "say"}, {Action::ask, "ask"}, {Action::check, "check"}};
  Json commands = Json::array();
  for (const Command& command : script.commands) {
    commands.push_back({{"line", command.line},
                        {"source", command.source},
                        {"role", kRemarks.contains(command.action) ? kRemarks.at(command.action) : "do"},
                        {"text", command.text},
                        {"measure", command.measure}});
  }
  return {
      {"title", script.title}, {"summary", script.summary}, {"paragraphs", script.paragraphs}, {"commands", commands}};
}

Json play_side(const Script& script, const Side& side) {
  Json frames = Json::array();
  Json answers = Json::object();
  size_t command = 0;
  size_t source_line = side.line;
  Recording recording = play(script, side);
  for (const std::string& text : recording.lines) {
    Json line = Json::parse(text);
    if (line.contains("started")) {
      command = line["started"];
      source_line = script.commands[command].line;
    } else if (line.contains("error")) {
      script.fail(source_line, line["error"].get<std::string>());
    } else if (line.contains("answer")) {
      answers[line["question"].dump()] = line["answer"];
    } else {
      frames.push_back(std::move(line));
    }
  }
  if (!recording.fault.empty()) {
    frames.push_back(
        {{"command", command}, {"sentence", recording.fault}, {"fault", true}, {"objects", Json::object()}});
  }
  return {{"label", side.label}, {"heap", side.settings.max_heap()}, {"frames", frames}, {"answers", answers}};
}

Json describe_scenario(const Script& script) {
  static constexpr std::array kStrengths = {"strong", "soft", "weak", "final", "phantom"};
  Json data = describe_lesson(script);
  data["objects"] = Json::array();
  for (const Declaration& object : script.objects) {
    data["objects"].push_back({{"name", object.name},
                               {"bytes", object.bytes},
                               {"strength", kStrengths[static_cast<size_t>(object.strength)]},
                               {"referent", object.referent == kNoObject ? Json() : Json(object.referent)}});
  }
  for (const Side& side : script.sides) data["sides"].push_back(play_side(script, side));
  return data;
}

Json parse_heap_map(const std::string& text, const std::string& name) {
  auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > 8) throw gc::InputError(name + ": this is nested too deeply for a heap map");
    return true;
  };
  Json map = Json::parse(text, limit_depth, false);
  bool is_whole = map.is_object() && map["heap_map"] == 1 && map["config"].is_string() && map["pauses"].is_array() &&
                  map["stalls"].is_array() && map["maps"].is_array() && map["end"].is_object();
  if (!is_whole) {
    throw gc::InputError(name + ": this is no whole heap map; record one with --heap-map or -XX:GCHeapMap");
  }
  return map;
}

Json describe_run(const Command& command, const JavaRun& run) {
  return {
      {"label", command.text}, {"words", command.words}, {"completed", run.completed},
      {"output", run.output},  {"log", run.log},         {"map", parse_heap_map(run.heap_map, "the run's heap map")}};
}

RunOutcome outcome_of(const Json& run) {
  RunOutcome outcome{run["label"], run["completed"], run["map"]["pauses"].size(), {}};
  for (const Json& pause : run["map"]["pauses"]) {
    if (pause["kind"] == gc::kFullPause.name) outcome.used_after_full.push_back(pause["used_after"]);
  }
  return outcome;
}

Json describe_runs(const Script& script, const Tools& tools) {
  Json data = describe_lesson(script);
  data["answers"] = Json::object();
  std::map<size_t, std::vector<RunOutcome>> open_questions;
  for (size_t index = 0; index < script.commands.size(); index++) {
    const Command& command = script.commands[index];
    if (command.action == Action::ask) open_questions[index] = {};
    if (command.action == Action::run) {
      try {
        data["runs"].push_back(describe_run(command, run_java(script, command, tools)));
      } catch (const gc::InputError& error) {
        script.fail(command.line, error.what());
      }
      data["runs"].back()["command"] = index;
      for (auto& [question, runs] : open_questions) runs.push_back(outcome_of(data["runs"].back()));
    }
    if (command.action != Action::check) continue;
    for (const auto& [question, runs] : std::exchange(open_questions, {})) {
      Json& labels = data["answers"][std::to_string(question)] = Json::array();
      for (const RunOutcome& run : runs) {
        if (measure_named(script.commands[question].measure).holds_of_run(run, runs)) labels.push_back(run.label);
      }
    }
  }
  return data;
}

}  // namespace

std::string lesson_page(const Script& script, const Tools& tools) {
  return render(script.runs_java ? describe_runs(script, tools) : describe_scenario(script));
}

std::string heap_map_page(const fs::path& file) {
  constexpr size_t kMaxBytes = 256 << 20;
  if (fs::file_size(file) > kMaxBytes) throw gc::InputError(file.string() + ": a heap map has at most 256 MB");
  Json map = parse_heap_map(read_text(file), file);
  Script script;
  script.title = "Heap map of " + file.stem().string();
  Json data = describe_lesson(script);
  data["answers"] = Json::object();
  // Null where the map does not tell.
  Json completed;
  if (map["outcome"] == "ok" || map["outcome"] == "out-of-memory") completed = map["outcome"] == "ok";
  data["runs"].push_back({{"label", map["config"]},
                          {"words", Json::array()},
                          {"completed", completed},
                          {"output", ""},
                          {"log", ""},
                          {"command", -1},
                          {"map", map}});
  return render(data);
}

std::string write_replay(const std::vector<std::string>& lines, const fs::path& page) {
  Json data = describe_scenario(parse_script(lines, "replay"));
  write_file(page, render(data));
  const Json& frames = data["sides"][0]["frames"];
  return !frames.empty() && frames.back()["fault"] == true ? frames.back()["sentence"] : "";
}

}  // namespace lab::teach
