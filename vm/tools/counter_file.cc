#include "vm/tools/counter_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstring>

#include "gc/events/journal.h"
#include "vm/core/flags.h"
#include "vm/core/runtime.h"
#include "vm/tools/descriptor.h"
#include "vm/tools/tools.h"

namespace vm::tools {
namespace {

constexpr size_t kFileBytes = 32 << 10;

struct FileHeader {
  std::array<uint8_t, 4> magic = {0xca, 0xfe, 0xc0, 0xc0};
  bool is_little_endian = true;
  uint8_t major_version = 2;
  uint8_t minor_version = 0;
  std::atomic<bool> is_ready = false;
  int32_t used_bytes = sizeof(FileHeader);
  int32_t overflow_bytes = 0;
  int64_t changed_at = 0;  ///< When an entry was last added.
  int32_t first_entry = sizeof(FileHeader);
  std::atomic<int32_t> entries = 0;
};

/// The name follows it, and then the value.
struct EntryHeader {
  int32_t entry_bytes;
  int32_t name_offset;
  int32_t vector_length;  ///< 0 for a number.
  char type;
  bool is_supported;  ///< Whether its name is one that will not change.
  Units units;
  Variability variability;
  int32_t value_offset;
};

constinit std::mutex entries_mutex;
FileHeader* header;
int own_folder = -1;  ///< Open for good, if the file is in it.

/// Empty for a user without a name.
std::string user_name(uid_t user) {
  passwd entry{};
  passwd* found = nullptr;
  std::array<char, 16 << 10> texts{};
  getpwuid_r(user, &entry, texts.data(), texts.size(), &found);
  return found != nullptr ? found->pw_name : "";
}

std::string folder_of(std::string_view user) { return fmt::format("{}/hsperfdata_{}", kTemporaryFolder, user); }

/// Anyone may have put a link or a folder of their own under this name. All further steps go through the descriptor,
/// so the folder cannot be swapped after the check.
Descriptor open_safe_folder(const std::string& path, bool of_any_owner) {
  Descriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status{};
  bool is_safe = folder && fstat(*folder, &status) == 0 && (of_any_owner || status.st_uid == geteuid()) &&
                 (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  return is_safe ? std::move(folder) : Descriptor();
}

Descriptor open_for_reading(int folder, const std::string& name) {
  return Descriptor(openat(folder, name.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC));
}

/// A VM locks its file while it lives. Its pid alone may mean nothing here, if it runs in a container.
void remove_unless_locked(int folder, const std::string& name) {
  Descriptor file = open_for_reading(folder, name);
  if (file ? flock(*file, LOCK_EX | LOCK_NB) == 0 : errno == ELOOP) unlinkat(folder, name.c_str(), 0);
}

/// On a full disk, a store to a page of a sparse file would be a SIGBUS. Unlike fallocate(), this only reserves the
/// blocks, so a short run need not wait for the disk to free them.
bool fill_with_zeros(const Descriptor& file) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);  // Passing it is a signal, for which there is no handler yet.
  return limit.rlim_cur >= kFileBytes && write(*file, std::string(kFileBytes, '\0').data(), kFileBytes) == kFileBytes;
}

/// Null if that cannot be done safely.
void* map_new_file() {
  std::string user = user_name(geteuid());
  if (user.empty()) return nullptr;
  mkdir(folder_of(user).c_str(), S_IRWXU);
  Descriptor folder = open_safe_folder(folder_of(user), /*of_any_owner=*/false);
  if (!folder) return nullptr;
  std::string name = std::to_string(getpid());
  remove_unless_locked(*folder, name);
  Descriptor file(openat(*folder, name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) return nullptr;
  bool has_room = flock(*file, LOCK_EX) == 0 && fill_with_zeros(file);
  void* memory = has_room ? mmap(nullptr, kFileBytes, PROT_READ | PROT_WRITE, MAP_SHARED, *file, 0) : MAP_FAILED;
  if (memory == MAP_FAILED) {
    unlinkat(*folder, name.c_str(), 0);
    return nullptr;
  }
  own_folder = folder.release();
  return memory;  // The mapping keeps the lock.
}

char* add_entry(std::string_view name, EntryHeader entry, std::string_view value, size_t capacity) {
  size_t value_offset = gc::align_up(sizeof entry + name.size() + 1);
  size_t bytes = gc::align_up(value_offset + capacity);
  entry.entry_bytes = static_cast<int32_t>(bytes);
  entry.name_offset = sizeof entry;
  entry.is_supported = name.starts_with("java.") || name.starts_with("com.sun.");
  entry.value_offset = static_cast<int32_t>(value_offset);

  std::scoped_lock lock(entries_mutex);
  bool fits = bytes <= kFileBytes - header->used_bytes;
  char* place = fits ? own_counters().data() + header->used_bytes : new char[bytes]();
  std::memcpy(place, &entry, sizeof entry);
  std::ranges::copy(name, place + sizeof entry);
  std::ranges::copy(value.substr(0, capacity), place + value_offset);
  (fits ? header->used_bytes : header->overflow_bytes) += entry.entry_bytes;
  header->entries += fits ? 1 : 0;
  header->changed_at = ticks();
  return place + value_offset;
}

}  // namespace

int64_t ticks() { return static_cast<int64_t>(runtime().heap.journal().now_ms() * 1e6); }

void create_counter_file() {
  void* shared = flag_is_on("UsePerfData") && !flag_is_on("PerfDisableSharedMem") ? map_new_file() : nullptr;
  header = new (shared != nullptr ? shared : new char[kFileBytes]()) FileHeader;
}

void mark_counter_file_ready() { header->is_ready = true; }

void remove_counter_file() {
  if (own_folder >= 0) unlinkat(own_folder, std::to_string(getpid()).c_str(), 0);
}

void remove_stale_counter_files() {
  DIR* listing = own_folder >= 0 ? fdopendir(open_for_reading(own_folder, ".").release()) : nullptr;
  if (listing == nullptr) return;
  while (const dirent* entry = readdir(listing)) {
    std::string_view name = entry->d_name;
    pid_t pid = 0;
    bool is_pid = std::from_chars(name.begin(), name.end(), pid).ptr == name.end() && pid > 0;
    if (is_pid && kill(pid, 0) != 0 && errno == ESRCH) remove_unless_locked(own_folder, entry->d_name);
  }
  closedir(listing);
}

std::span<char> own_counters() { return {reinterpret_cast<char*>(header), kFileBytes}; }

int64_t& add_number(std::string_view name, Units units, Variability variability, int64_t value) {
  std::string_view bytes(reinterpret_cast<char*>(&value), sizeof value);
  return *reinterpret_cast<int64_t*>(
      add_entry(name, {0, 0, 0, 'J', false, units, variability, 0}, bytes, sizeof value));
}

std::span<char> add_bytes(std::string_view name, Units units, Variability variability, std::string_view value,
                          size_t capacity) {
  EntryHeader entry{0, 0, static_cast<int32_t>(capacity), 'B', false, units, variability, 0};
  return {add_entry(name, entry, value, capacity), capacity};
}

std::span<char> map_counters(int pid, std::optional<std::string> user) {
  struct stat status{};
  if (!user && stat(fmt::format("/proc/{}", pid).c_str(), &status) == 0) user = user_name(status.st_uid);
  Descriptor folder = user ? open_safe_folder(folder_of(*user), geteuid() == 0) : Descriptor();
  Descriptor file = folder ? open_for_reading(*folder, std::to_string(pid)) : Descriptor();
  if (!file) throw std::invalid_argument("Process not found");
  bool is_whole = fstat(*file, &status) == 0 && S_ISREG(status.st_mode) && status.st_size % gc::kPageBytes == 0;
  void* memory = is_whole ? mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, *file, 0) : MAP_FAILED;
  if (memory == MAP_FAILED) throw std::invalid_argument("Could not map the process's counters");
  return {static_cast<char*>(memory), static_cast<size_t>(status.st_size)};
}

void unmap_counters(std::span<char> counters) {
  if (counters.data() != own_counters().data()) munmap(counters.data(), counters.size());
}

}  // namespace vm::tools
