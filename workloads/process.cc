#include "workloads/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <system_error>

namespace workloads {
namespace {

constexpr int kNotStarted = 127;

class Descriptor {
 public:
  Descriptor(long number, const std::string& what) : number_(static_cast<int>(number)) {
    if (number < 0) throw std::system_error(errno, std::generic_category(), what);
  }
  Descriptor(const std::filesystem::path& file, int flags)
      : Descriptor(open(file.c_str(), flags | O_CLOEXEC, 0666), "cannot open " + file.string()) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(number_); }

  int number() const { return number_; }

 private:
  int number_;
};

/// Forks, where posix_spawn would do less: a spawned child inherits its parent's peak resident size, and outlives it.
pid_t start(const Command& command) {
  Descriptor input("/dev/null", O_RDONLY);
  Descriptor output(command.output, O_WRONLY | O_CREAT | O_TRUNC);
  Descriptor errors(command.errors, O_WRONLY | O_CREAT | O_TRUNC);
  std::vector<char*> words(command.words.size() + 1);
  for (size_t i = 0; i < command.words.size(); i++) words[i] = const_cast<char*>(command.words[i].c_str());

  pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command.words[0]);
  if (child > 0) return child;
  setpgid(0, 0);
  use_standard_locale();
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(input.number(), STDIN_FILENO);
  dup2(output.number(), STDOUT_FILENO);
  dup2(errors.number(), STDERR_FILENO);
  if (chdir(command.directory.c_str()) == 0) execvp(words[0], words.data());
  perror(words[0]);
  _exit(kNotStarted);
}

bool ends_within(pid_t child, double seconds) {
  Descriptor process(syscall(SYS_pidfd_open, child, 0), "cannot watch a process");
  pollfd ended{.fd = process.number(), .events = POLLIN, .revents = 0};
  return TEMP_FAILURE_RETRY(poll(&ended, 1, static_cast<int>(seconds * 1000))) > 0;
}

double milliseconds(timeval time) { return time.tv_sec * 1e3 + time.tv_usec / 1e3; }

}  // namespace

void use_standard_locale() {
  setenv("LC_ALL", "C.UTF-8", 1);
  unsetenv("LANGUAGE");
}

ProcessResult run_process(const Command& command) {
  auto started = std::chrono::steady_clock::now();
  pid_t child = start(command);
  ProcessResult result{.timed_out = !ends_within(child, command.timeout_seconds)};
  result.started_ms = std::chrono::duration<double, std::milli>(started.time_since_epoch()).count();
  result.wall_ms = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - started).count();
  // What a run leaves behind in its group would disturb the next one.
  kill(child, SIGKILL);
  kill(-child, SIGKILL);

  int status = 0;
  rusage usage{};
  TEMP_FAILURE_RETRY(wait4(child, &status, 0, &usage));
  result.status = WIFEXITED(status) ? WEXITSTATUS(status) : ProcessResult::kSignalled + WTERMSIG(status);
  result.cpu_ms = milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime);
  result.peak_resident_bytes = usage.ru_maxrss * size_t{1024};
  return result;
}

bool is_nearly_full(const std::filesystem::path& folder) {
  constexpr uintmax_t kLeastFreeBytes = 64 << 10;
  return std::filesystem::space(folder).available < kLeastFreeBytes;
}

std::string read_text(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

}  // namespace workloads
