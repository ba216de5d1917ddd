#pragma once

#include "lab/report/sheet.h"

// Pieces of the page. All text that they are given is escaped, unless it is called `html`.

namespace lab {

/// A table with its caption. A ranked one, which is of a `scope`, follows the reader's choice of baseline.
std::string sheet_html(const Sheet& sheet, std::string_view links_html = "", std::optional<size_t> scope = {});

/// A browser that runs scripts skips it as plain text, until the page shows it. One that runs none shows it at once.
std::string deferred(std::string_view html);

/// `tags_html` are further attributes.
std::string fold(std::string_view summary_html, std::string_view html, bool is_open, std::string_view tags_html = "");

/// The attribute by which the page hides what is not chosen. It is empty for an empty name.
std::string tag(std::string_view kind, std::string_view name);

/// A link's target that holds the file itself.
std::string data_url(const std::filesystem::path& file);

}  // namespace lab
