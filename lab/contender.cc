#include "lab/contender.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "gc/config/config.h"
#include "gc/config/data_directory.h"
#include "gc/generations/options.h"
#include "lab/run_files.h"

namespace lab {
namespace {

namespace fs = std::filesystem;
using gc::JsonValue;
using Kind = Contender::Kind;

constexpr size_t kMaxContenders = 1000;
/// In a sweep, stands for both of the options that -Xmn sets.
constexpr std::string_view kNursery = "nursery";

Contender from_config(const JsonValue& json, const std::string& name) {
  gc::Config config = gc::read_config(json, name);
  return {.name = config.name, .collector = std::string(config.collector->name), .config_json = json.dump()};
}

Contender read_hotspot(const JsonValue& json, const fs::path& folder) {
  json.allow_keys({"name", "hotspot", "jdk"});
  Contender contender{json.at("name").as_string(), Kind::hotspot, "hotspot"};
  for (const JsonValue& item : json.at("hotspot").items()) {
    const std::string& flag = contender.flags.emplace_back(item.as_string());
    if (!flag.starts_with('-')) item.fail(R"("hotspot" lists flags, as in ["-XX:+UseG1GC", "-Xint"])");
    if (flag.starts_with("-Xms") || flag.starts_with("-Xmx")) item.fail(R"(give the heap's size in "heaps")");
  }
  if (auto jdk = json.find("jdk")) {
    contender.jdk = fs::absolute(folder / jdk->as_string()).lexically_normal();
    std::string version = jdk_version(contender.jdk);
    if (version.empty()) jdk->fail(contender.jdk.string() + " is not a JDK's folder, which has bin/java and release");
    if (version.starts_with("1.")) jdk->fail(fmt::format("JDK {} writes no unified log; use 9 or later", version));
  }
  return contender;
}

const std::vector<gc::Option>& options_of(const Contender& contender) {
  static const std::vector<gc::Option> kNone;
  return contender.kind == Kind::gclab ? gc::find_collector(contender.collector)->options : kNone;
}

Contender with_value(Contender contender, const std::string& key, const gc::Option& option, const JsonValue& value) {
  std::string setting = fmt::format("{}={}", key, option.format(option.read(value)));
  contender.name += " " + setting;
  contender.setting += (contender.setting.empty() ? "" : " ") + setting;
  auto config = nlohmann::json::parse(contender.config_json);
  config["name"] = contender.name;
  config["options"][std::string(option.name)] = nlohmann::json::parse(value.dump());
  if (key == kNursery) config["options"][std::string(gc::kMaxNewSize.name)] = nlohmann::json::parse(value.dump());
  contender.config_json = config.dump();
  return contender;
}

std::vector<Contender> sweep_one(const std::vector<Contender>& contenders, const JsonValue& values) {
  const std::vector<JsonValue> items = values.items();
  if (items.empty()) values.fail(fmt::format(R"("{}" must not be empty)", values.key()));
  std::string_view name = values.key() == kNursery ? gc::kNewSize.name : values.key();
  std::vector<Contender> swept;
  std::set<std::string> names;
  for (const Contender& contender : contenders) {
    auto option = std::ranges::find(options_of(contender), name, &gc::Option::name);
    if (option == options_of(contender).end()) {
      swept.push_back(contender);
      if (!names.insert(contender.name).second) values.fail(fmt::format(R"(this makes "{}" twice)", contender.name));
      continue;
    }
    for (const JsonValue& value : items) {
      const std::string& own = swept.emplace_back(with_value(contender, values.key(), *option, value)).name;
      if (!names.insert(own).second) value.fail(fmt::format(R"(this makes "{}" twice)", own));
      if (swept.size() > kMaxContenders) values.fail(fmt::format("a sweep makes at most {} configs", kMaxContenders));
    }
  }
  return swept;
}

}  // namespace

bool Contender::can_run(const workloads::Workload& workload) const {
  return kind == Kind::gclab || (kind == Kind::hotspot) != (workload.kind == workloads::Kind::synthetic);
}

Contender preset_contender(const std::string& name) {
  fs::path file = gc::data_directory() / "configs" / (name + ".json");
  if (fs::exists(file)) return from_config(JsonValue::read_file(file), name);
  return from_config(JsonValue::parse(nlohmann::json{{"collector", name}}.dump(), name), name);
}

Contender read_contender(const JsonValue& json, const fs::path& folder) {
  if (!json.is_string()) {
    return json.find("hotspot") ? read_hotspot(json, folder) : from_config(json, json.at("name").as_string());
  }
  fs::path word = json.as_string();
  if (workloads::names_a_file(word)) return from_config(JsonValue::read_file(folder / word), word.stem());
  const std::map<std::string, Kind> others = {
      {"hotspot", Kind::hotspot}, {"libgc", Kind::libgc}, {"jemalloc", Kind::jemalloc}};
  std::vector<std::string> choices = gc::preset_names();
  for (const auto& [name, kind] : others) choices.push_back(name);
  const std::string& name = json.as_choice("config", choices);
  return others.contains(name) ? Contender{name, others.at(name), name} : preset_contender(name);
}

std::vector<Contender> apply_sweep(std::vector<Contender> contenders, const JsonValue& sweep) {
  std::set<std::string> keys;
  for (const Contender& contender : contenders) {
    for (const gc::Option& option : options_of(contender)) keys.emplace(option.name);
  }
  if (keys.contains(std::string(gc::kNewSize.name))) keys.emplace(kNursery);
  if (keys.empty()) sweep.fail("a sweep needs one of gclab's own collectors among the configs");
  sweep.allow_keys({keys.begin(), keys.end()}, "option of these configs");
  for (const JsonValue& values : sweep.members()) contenders = sweep_one(contenders, values);
  return contenders;
}

std::string jdk_version(const fs::path& jdk) {
  std::string version = text_after(jdk / "release", "JAVA_VERSION=\"").value_or("");
  return fs::exists(jdk / "bin/java") ? version.substr(0, version.find('"')) : "";
}

}  // namespace lab
