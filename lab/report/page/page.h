#pragma once

#include "lab/report/figures/datasets.h"
#include "lab/report/findings.h"

namespace lab {

/// What report.html is made of.
struct PageParts {
  const Analysis& analysis;
  const Findings& findings;
  const Datasets& data;
  const Filter& filter;
  const std::filesystem::path& folder;  ///< Has the report's other files, which the page takes in as downloads.
  bool has_figures;
  double figure_width;
};

/// A page that needs no other file, and no network.
std::string page_html(const PageParts& parts);

/// The controls by which a reader chooses what to see.
std::string choices_html(const PageParts& parts);

/// The <script> elements that hold the data. lab/report/web/page/state.js reads them.
std::string data_html(const PageParts& parts);

}  // namespace lab
