#include "lab/report/figures/scripts.h"

#include <fmt/format.h>

#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "gc/config/data_directory.h"
#include "gc/config/input.h"
#include "workloads/process.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

/// Each needs only those before it.
constexpr auto kVegaModules =
    std::to_array<std::string_view>({"util", "canvas", "time", "format", "loader", "dataflow", "statistics", "scale",
                                     "scenegraph", "expression", "selections", "event-selector", "functions", "runtime",
                                     "transforms", "view-transforms", "encode", "parser", "view"});

fs::path vega_file(std::string_view module) {
  return fs::path(GCLAB_VEGA) / fmt::format("vega-{}.min.js", module == "selections" ? "selection" : module);
}

}  // namespace

std::string web_file(const fs::path& name) { return workloads::read_text(gc::data_directory() / "web" / name); }

void require_vega() {
  for (std::string_view module : kVegaModules) {
    if (fs::exists(vega_file(module))) continue;
    throw gc::InputError(
        fmt::format("figures need {}; install it with apt-get install libjs-vega, or give --no-figures",
                    vega_file(module).string()));
  }
}

std::string charts_script() {
  std::string script;
  for (const char* part :
       {"vega", "text", "data", "axes", "rows", "timeline", "lines", "points", "layout", "catalogue"}) {
    script += web_file(fmt::format("charts/{}.js", part));
  }
  return script;
}

std::string vega_script() {
  std::string script =
      "// Vega, by the University of Washington Interactive Data Lab, under the BSD 3-Clause licence.\n";
  // The second parameter hides Node's own, which a module would take in place of `define`.
  for (std::string_view module : kVegaModules) {
    script += fmt::format("addVegaModule('{}', (define, exports) => {{\n{}\n}});\n", module,
                          workloads::read_text(vega_file(module)));
  }
  return script;
}

std::string script_literal(const nlohmann::ordered_json& value) {
  return boost::replace_all_copy(value.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace), "<",
                                 "\\u003c");
}

}  // namespace lab
