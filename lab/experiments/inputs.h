#pragma once

#include <functional>

#include "lab/experiments/experiment.h"

namespace lab {

/// The digest of each file that a workload reads, by a name that stays when the workload's folder moves.
using FileDigests = std::map<std::string, std::string>;

/// As "App.class has changed", for each file that is changed, missing or new.
std::vector<std::string> differences(const FileDigests& before, const FileDigests& now);

/// Sees the classes, jars and input files of an experiment's workloads change. A file that a command names may also be
/// the program's output, which shows in that run after run writes it.
class Inputs {
 public:
  /// `folder` has the results. It is no input, and remembers the outputs.
  Inputs(const Experiment& experiment, const std::filesystem::path& folder);

  /// In a folder where the workload writes to new names, only the `known` files are inputs.
  FileDigests digests_of(const Variant& workload, const FileDigests& known);

  /// Makes a run, and makes it again if a file changed meanwhile. Returns the files that the last run had throughout.
  /// Throws InputError if there was no such run.
  FileDigests watch(const Variant& workload, const FileDigests& known, const std::function<void()>& run);

  /// Leaves the files out that have turned out to be outputs.
  void drop_outputs(const Variant& workload, FileDigests& files) const;

  /// Notes that a run which ended well did not write these, so that none is ever taken for an output.
  void confirm(const Variant& workload, const FileDigests& files);

 private:
  struct File {
    std::filesystem::path path;
    std::string stamp;

    bool operator==(const File&) const = default;
  };
  using Listing = std::map<std::string, File>;
  /// A workload's name without its setting, and a file's name. One that ends in a slash stands for new files there.
  using Key = std::pair<std::string, std::string>;

  bool is_output(const std::string& base, const std::string& name, const FileDigests& known) const;
  Listing list(const Variant& workload, const FileDigests& known) const;
  void learn_outputs(const Variant& workload, const Listing& before, const Listing& between, const Listing& after);
  FileDigests digests_of(const Listing& listing);
  void add_output(const Key& key);

  const Experiment& experiment_;
  const std::filesystem::path folder_;
  std::set<Key> outputs_;
  std::set<Key> confirmed_;
  std::map<std::string, std::string> digest_by_stamp_;
};

/// The error for a file that changes in mid-experiment.
[[noreturn]] void stop_for_change(const Variant& workload, const std::string& change);

}  // namespace lab
