#include "workloads/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <fstream>
#include <memory>
#include <sstream>
#include <system_error>
#include <utility>

#include "gc/config/input.h"

namespace workloads {
namespace {

constexpr int kNotStarted = 127;
constexpr int kWatchIntervalMs = 5;
constexpr std::array kFlagVariables = {"JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"};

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

sigset_t set_of(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (int signal : signals) sigaddset(&set, signal);
  return set;
}

/// Holds back Ctrl-Z, and the signal that ends any suspension, so that they can be seen.
class Suspensions {
 public:
  explicit Suspensions(bool matter) : signals_(matter ? set_of({SIGTSTP, SIGCONT}) : set_of({})) {
    pthread_sigmask(SIG_BLOCK, &signals_, &before_);
  }
  Suspensions(const Suspensions&) = delete;
  Suspensions& operator=(const Suspensions&) = delete;
  ~Suspensions() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  bool any() const {
    sigset_t pending;
    sigpending(&pending);
    auto is_held = [&](int signal) {
      return sigismember(&signals_, signal) == 1 && sigismember(&pending, signal) == 1;
    };
    return is_held(SIGTSTP) || is_held(SIGCONT);
  }

 private:
  sigset_t signals_;
  sigset_t before_{};
};

/// What a keeper tells the process that started it, in memory that they share.
struct Report {
  std::atomic<pid_t> program = 0;
  ProcessResult result{.was_signalled = true, .status = ProcessResult::kSignalled + SIGKILL};
};

std::shared_ptr<Report> share_report() {
  void* memory = mmap(nullptr, sizeof(Report), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  return {new (memory) Report, [](Report* report) { munmap(report, sizeof(Report)); }};
}

[[noreturn]] void become(const Command& command) {
  std::vector<char*> words(command.words.size() + 1);
  for (size_t i = 0; i < command.words.size(); i++) words[i] = const_cast<char*>(command.words[i].c_str());
  sigset_t none = set_of({});
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (chdir(command.directory.c_str()) == 0) execvp(words[0], words.data());
  perror(words[0]);
  _exit(kNotStarted);
}

/// Each killed process leaves its children to this one, so this ends only when no descendant is left.
void kill_descendants() {
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    int killed = 0;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
      auto number = static_cast<pid_t>(std::strtol(entry.path().filename().c_str(), nullptr, 10));
      siginfo_t state{};
      bool is_child = number > 0 && waitid(P_PID, number, &state, WEXITED | WNOHANG | WNOWAIT) == 0;
      if (is_child && kill(number, SIGKILL) == 0 && waitpid(number, nullptr, 0) == number) killed++;
    }
    if (killed == 0) return;
  }
}

double milliseconds(timeval time) { return time.tv_sec * 1e3 + time.tv_usec / 1e3; }

/// Waits for the program to end, and ends it on SIGTERM.
void await(pid_t program, bool is_watched, ProcessResult& result) {
  sigset_t events = set_of({SIGCHLD, SIGTERM});
  int status = 0;
  rusage usage{};
  for (pid_t changed = 0; changed != program || WIFCONTINUED(status);) {
    if (changed == program && is_watched) result.was_suspended = true;
    if (result.was_suspended || (changed <= 0 && sigwaitinfo(&events, nullptr) == SIGTERM)) kill(program, SIGKILL);
    changed = wait4(-1, &status, WCONTINUED | (result.was_suspended ? 0 : WNOHANG), &usage);
  }
  result.wall_ms = monotonic_ms() - result.started_ms;
  result.status = ProcessResult::status_of(status);
  result.was_signalled = WIFSIGNALED(status);
  result.cpu_ms = milliseconds(usage.ru_utime) + milliseconds(usage.ru_stime);
  result.peak_resident_bytes = usage.ru_maxrss * size_t{1024};
  result.involuntary_switches = usage.ru_nivcsw;
}

/// A keeper stands between gclab and the program. It inherits the program's orphans, even from other sessions, and is
/// still there to kill them when gclab itself has been killed.
[[noreturn]] void keep(const Command& command, pid_t starter, Report& report) noexcept {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, nullptr);
  std::signal(SIGCHLD, SIG_DFL);
  setpgid(0, 0);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  if (getppid() != starter) _exit(0);
  closefrom(STDERR_FILENO + 1);  // A folder's lock must end with gclab.
  use_standard_environment();

  report.result.started_ms = monotonic_ms();
  // Forks, where posix_spawn would do less: a spawned child inherits its parent's peak resident size.
  pid_t program = fork();
  if (program == 0) become(command);
  if (program < 0) _exit(errno);
  report.program = program;
  await(program, command.watch != nullptr, report.result);
  kill_descendants();
  _exit(0);
}

pid_t start_keeper(const Command& command, Report& report) {
  Descriptor input("/dev/null", O_RDONLY);
  Descriptor output(command.output, O_WRONLY | O_CREAT | O_TRUNC);
  Descriptor errors(command.errors, O_WRONLY | O_CREAT | O_TRUNC);
  pid_t starter = getpid();
  pid_t keeper = fork();
  if (keeper < 0) throw std::system_error(errno, std::generic_category(), "cannot start " + command.words[0]);
  if (keeper > 0) return keeper;
  dup2(input.number(), STDIN_FILENO);
  dup2(output.number(), STDOUT_FILENO);
  dup2(errors.number(), STDERR_FILENO);
  keep(command, starter, report);
}

/// Returns when the keeper has ended or the run is to be ended, and says whether its time is up.
bool times_out(const Command& command, pid_t keeper, const Report& report, const Suspensions& suspensions) {
  Descriptor process(syscall(SYS_pidfd_open, keeper, 0), "cannot watch a process");
  pollfd ended{.fd = process.number(), .events = POLLIN, .revents = 0};
  double deadline = monotonic_ms() + command.timeout_seconds * 1000;
  while (poll(&ended, 1, kWatchIntervalMs) <= 0 && !suspensions.any()) {
    if (monotonic_ms() > deadline) return poll(&ended, 1, 0) <= 0;
    if (command.watch && report.program > 0 && !command.watch(report.program)) break;
  }
  return false;
}

}  // namespace

int ProcessResult::status_of(int wait_status) {
  return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : kSignalled + WTERMSIG(wait_status);
}

double monotonic_ms() {
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void use_standard_environment() {
  setenv("LC_ALL", "C.UTF-8", 1);
  unsetenv("LANGUAGE");
  for (const char* name : kFlagVariables) unsetenv(name);
}

void warn_of_ignored_variables() {
  static bool has_warned = false;
  if (std::exchange(has_warned, true)) return;
  for (const char* name : kFlagVariables) {
    const char* flags = std::getenv(name);
    if (flags == nullptr || *flags == 0) continue;
    gc::warn(fmt::format("workloads run without {}; give their flags in the workload or the config", name));
  }
}

ProcessResult run_process(const Command& command) {
  std::shared_ptr<Report> report = share_report();
  Suspensions suspensions(command.watch != nullptr);
  pid_t keeper = start_keeper(command, *report);
  bool timed_out = times_out(command, keeper, *report, suspensions);
  kill(keeper, SIGTERM);
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(keeper, &status, 0));
  if (WEXITSTATUS(status) != 0) {
    throw std::system_error(WEXITSTATUS(status), std::generic_category(), "cannot start " + command.words[0]);
  }
  ProcessResult result = report->result;
  result.timed_out = timed_out;
  result.was_suspended = result.was_suspended || suspensions.any();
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
