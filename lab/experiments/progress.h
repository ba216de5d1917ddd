#pragma once

#include <chrono>

#include "lab/results.h"

namespace lab {

/// As "h2 on g1 in 2x: ok, 1.25 s".
std::string progress_text(const Run& run);

/// Tells standard error how far an experiment is: with a bar on a terminal, and with a line for each run elsewhere.
class Progress {
 public:
  Progress(size_t done, size_t total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void add(const Run& run);

 private:
  std::string time_left() const;
  void draw_bar() const;

  const bool is_terminal_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  const size_t done_at_start_;
  const size_t total_;
  size_t done_;
};

}  // namespace lab
