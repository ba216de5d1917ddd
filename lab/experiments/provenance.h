#pragma once

#include "lab/experiments/inputs.h"
#include "lab/tools.h"

namespace lab {

/// The CPU, its cores, the memory, the kernel, its mode for huge pages, and today's date.
Provenance machine_facts();

/// The seed, the build of gclab, and each JDK.
Provenance software_facts(const Experiment& experiment, const Tools& tools);

/// A digest for each jar among the files.
Provenance jar_facts(const FileDigests& files);

/// Each run has its own record of the machine, which on a cluster is not the one that reports.
void write_machine_facts(const std::filesystem::path& run_folder);
Provenance read_machine_facts(const std::filesystem::path& run_folder);

}  // namespace lab
