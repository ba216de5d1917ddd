#include "lab/experiments/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cmath>

namespace lab {
namespace {

constexpr const char* kClearLine = "\r\x1b[K";

}  // namespace

std::string progress_text(const Run& run) {
  return fmt::format("{} on {} in {}: {}, {:.2f} s", run.conditions.workload, run.conditions.config,
                     run.conditions.heap, name_of(run.measured.outcome), run.measured.wall_ms / 1000);
}

Progress::Progress(size_t done, size_t total)
    : is_terminal_(isatty(STDERR_FILENO) != 0), done_at_start_(done), total_(total), done_(done) {
  if (done > 0) fmt::print(stderr, "{} of {} runs are done already.\n", done, total);
  if (is_terminal_) draw_bar();
}

Progress::~Progress() {
  if (is_terminal_) std::fputs(kClearLine, stderr);
}

void Progress::add(const Run& run) {
  done_++;
  if (!is_terminal_ || run.measured.outcome != Outcome::ok) {
    fmt::print(stderr, "{}[{}/{}] {}{}\n", is_terminal_ ? kClearLine : "", done_, total_, progress_text(run),
               is_terminal_ ? "" : time_left());
  }
  if (is_terminal_) draw_bar();
}

std::string Progress::time_left() const {
  if (done_ == done_at_start_) return "";
  double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  long left = std::lround(seconds / (done_ - done_at_start_) * (total_ - done_));
  return fmt::format(" ({}:{:02}:{:02} left)", left / 3600, left / 60 % 60, left % 60);
}

void Progress::draw_bar() const {
  constexpr size_t kWidth = 36;
  std::string bar(kWidth * done_ / std::max<size_t>(total_, 1), '#');
  fmt::print(stderr, "{}[{:.<{}}] {}/{}{}", kClearLine, bar, kWidth, done_, total_, time_left());
}

}  // namespace lab
