#include "lab/own_files.h"

#include <fmt/format.h>

#include <fstream>

#include "gc/config/input.h"
#include "lab/files.h"
#include "lab/results.h"

namespace lab {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLedgerFile = ".gclab-files";
/// In the place of a digest.
constexpr std::string_view kBeingWritten = "unfinished";

/// Format 1 had no ledger, and a copy may lack it. There a file with the name of a report's file is taken for one.
bool has_lost_its_ledger(const fs::path& folder) {
  return !fs::exists(folder / kLedgerFile) &&
         (fs::exists(folder / kManifestFile) || fs::exists(folder / ".gclab-report"));
}

}  // namespace

OwnFiles::OwnFiles(fs::path folder, std::vector<fs::path> files)
    : folder_(std::move(folder)), files_(std::move(files)) {
  if (has_lost_its_ledger(folder_)) return;
  std::ifstream ledger(folder_ / kLedgerFile);
  for (std::string digest, name; ledger >> digest >> name;) digests_[name] = digest;
  for (const fs::path& file : files_) {
    if (!is_taken(folder_ / file)) continue;
    auto known = digests_.find(file);
    if (known == digests_.end() || !fs::is_regular_file(fs::symlink_status(folder_ / file))) {
      refuse_to_overwrite(folder_, file.string());
    }
    if (known->second != kBeingWritten && known->second != digest_of_file(folder_ / file)) {
      refuse_to_overwrite(folder_, fmt::format("an edited {}", file.string()));
    }
  }
}

OwnFiles::~OwnFiles() {
  if (!is_writing_) return;
  try {
    for (const fs::path& file : files_) {
      digests_.erase(file);
      if (is_taken(folder_ / file)) digests_[file] = digest_of_file(folder_ / file);
    }
    save();
  } catch (const std::exception& error) {
    gc::warn(error.what());
  }
}

void OwnFiles::begin_writing() {
  for (const fs::path& file : files_) digests_[file] = kBeingWritten;
  save();
  is_writing_ = true;
}

void OwnFiles::save() const {
  std::string text;
  for (const auto& [name, digest] : digests_) text += fmt::format("{} {}\n", digest, name);
  write_file(folder_ / kLedgerFile, text);
}

bool is_taken(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

void refuse_to_overwrite(const fs::path& folder, std::string_view what) {
  throw gc::InputError(fmt::format(
      "{} holds {}, which is not overwritten; move it, or choose another folder with --out", folder.string(), what));
}

}  // namespace lab
