#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>

// The JavaScript that draws figures and runs the page.

namespace lab {

/// A file of lab/report/web, from where it is installed.
std::string web_file(const std::filesystem::path& name);

/// Throws InputError, which names the package, unless Vega is installed.
void require_vega();

/// The definitions of all figures. They can be drawn only after vega_script().
std::string charts_script();
std::string vega_script();

/// As JSON that is safe inside a <script> element, whatever text it holds.
std::string script_literal(const nlohmann::ordered_json& value);

}  // namespace lab
