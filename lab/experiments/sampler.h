#pragma once

#include <sched.h>

#include "lab/measurement.h"
#include "workloads/process.h"

namespace lab {

/// Follows a process and the machine through /proc, so that their figures can be had for any part of the run, which
/// need not be known until it is over. It takes about 1% of one CPU. Times are on the system's monotonic clock.
class Sampler {
 public:
  /// Made just before the process starts.
  Sampler();

  /// The process's threads and the machine cost more to read, and are read less often unless `is_urgent`.
  void sample(int process, bool is_urgent);
  void finish(const workloads::ProcessResult& process);

  /// Sets the CPU time, the resident memory and the figures of noise to those of the window.
  void measure(double from_ms, double to_ms, Measurement& measured) const;
  /// The CPU time of HotSpot's threads that collect beside the program, and of those that work in pauses.
  double concurrent_cpu_ms(double from_ms, double to_ms) const { return concurrent_ms_.between(from_ms, to_ms); }
  double pause_cpu_ms(double from_ms, double to_ms) const { return pause_ms_.between(from_ms, to_ms); }

 private:
  /// A figure at some times, and by interpolation between them.
  struct Series {
    std::vector<std::pair<double, double>> points{};

    void add(double time, double value);
    double at(double time) const;
    double between(double from, double to) const { return at(to) - at(from); }
    double peak(double from, double to) const;
  };

  struct Thread {
    double cpu_ms = 0;
    double wait_ms = 0;
    double switches = 0;
    std::string name{};
  };

  void sample_process(int process, double now);
  void sample_threads(int process, double now);
  void sample_machine(double now);

  cpu_set_t cpus_{};
  double next_ms_ = 0;
  double next_threads_ms_ = 0;
  std::map<std::string, Thread> threads_;  ///< Those that have ended too.
  Series cpu_ms_, resident_bytes_, absent_ms_;
  Series wait_ms_, switches_, concurrent_ms_, pause_ms_;
  Series others_ms_, steal_ms_;
};

}  // namespace lab
