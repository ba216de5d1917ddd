#include "vm/tools/attach_operations.h"

#include <fmt/core.h>

#include <algorithm>

#include "gc/config/input.h"
#include "vm/core/exceptions.h"
#include "vm/core/flags.h"
#include "vm/core/strings.h"
#include "vm/core/throwables.h"
#include "vm/tools/commands.h"
#include "vm/tools/dump_file.h"
#include "vm/tools/heap_dump.h"
#include "vm/tools/reports.h"

namespace vm::tools {
namespace {

using Words = std::array<std::string, 3>;

bool collects_first(std::string_view choice, bool by_default) {
  if (choice.empty()) return by_default;
  if (choice != "-live" && choice != "-all")
    throw gc::InputError(fmt::format("'{}' is neither -live nor -all", choice));
  return choice == "-live";
}

std::string inspect_heap(const Words& words) {
  const auto& [choice, path, threads] = words;
  bool collects = collects_first(choice, true);
  if (path.empty()) return class_histogram(collects);
  DumpFile file(path);
  file.write(class_histogram(collects));
  file.finish();
  return fmt::format("Heap inspection file created: {}\n", path);
}

std::string dump(const Words& words) {
  const auto& [path, choice, level] = words;
  bool collects = collects_first(choice, true);
  if (level.size() > 1 || level.find_first_not_of("123456789") != std::string::npos) {
    throw gc::InputError(fmt::format("Compression level out of range (1-9): {}", level));
  }
  return narrate_heap_dump(path, [&] { return dump_heap(path, collects, level.empty() ? 0 : std::stoi(level)); });
}

std::string carry_out(std::string_view operation, const Words& words) {
  if (operation == "jcmd") return run_command(words[0], Caller::attach);
  if (operation == "threaddump") return run_command("Thread.print " + words[0], Caller::attach);
  if (operation == "inspectheap") return inspect_heap(words);
  if (operation == "dumpheap") return dump(words);
  if (operation == "properties") return system_properties();
  if (operation == "agentProperties") return agent_properties();
  if (operation == "printflag") {
    std::optional<gc::Flag> flag = find_flag(words[0]);
    return flag ? flag->text() + "\n" : fmt::format("no such flag '{}'\n", words[0]);
  }
  if (operation == "setflag") {
    set_flag(words[0], words[1], gc::FlagOrigin::attach);
    return "";
  }
  if (operation == "load") throw gc::InputError("gclab runs no agents, since it has no JVMTI");
  throw gc::InputError(fmt::format("Operation {} not recognized!", operation));
}

/// The client joins a failure's lines with nothing between them.
std::string failure(std::string message) {
  std::ranges::replace(message, '\n', ' ');
  return "-1\n" + message + "\n";
}

}  // namespace

std::string answer(const AttachRequest& request) {
  if (request.state == AttachRequest::State::wrong_version) return "101\n";
  if (request.state != AttachRequest::State::complete) {
    return failure(fmt::format("An operation has at most {} bytes, and an argument {}",
                               AttachRequest::kMaxOperationBytes, AttachRequest::kMaxArgumentBytes));
  }
  HandleScope scope;
  try {
    return "0\n" + carry_out(request.operation, request.arguments);
  } catch (const JavaException&) {
    Handle thrown = take_exception();
    Handle message = message_of(thrown);
    return failure(thrown.type().java_name() + (message ? ": " + to_utf8(message) : ""));
  } catch (const std::invalid_argument& mistake) {
    return failure(fmt::format("java.lang.IllegalArgumentException: {}", mistake.what()));
  } catch (const std::exception& error) {
    return failure(error.what());
  }
}

}  // namespace vm::tools
