#include "vm/tools/attach.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "vm/core/exceptions.h"
#include "vm/core/flags.h"
#include "vm/core/runtime.h"
#include "vm/jdk/threads.h"
#include "vm/tools/attach_operations.h"
#include "vm/tools/descriptor.h"
#include "vm/tools/tools.h"

namespace vm::tools {
namespace {

/// One more drops the oldest, so clients that stall cannot keep the others out.
constexpr size_t kMaxClients = 32;

std::atomic<bool> is_allowed{false};

std::string socket_path() { return fmt::format("{}/.java_pid{}", kTemporaryFolder, getpid()); }

bool is_trusted(uid_t user) { return user == geteuid() || user == 0; }

bool is_trusted_file(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 && is_trusted(status.st_uid);
}

/// The socket's mode says the same, but the kernel's word on the peer holds whatever becomes of that.
bool is_trusted_peer(const Descriptor& connection) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(*connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && is_trusted(peer.uid);
}

/// The socket gets its name only once it is private and listens, since a client connects as soon as it sees it.
Descriptor open_socket() {
  std::string early_path = socket_path() + ".tmp";
  sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
  early_path.copy(address.sun_path, sizeof address.sun_path - 1);
  unlink(early_path.c_str());
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (listener && fchmod(*listener, S_IRUSR | S_IWUSR) == 0 &&
      bind(*listener, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0 &&
      lchown(early_path.c_str(), geteuid(), getegid()) == 0 && listen(*listener, kMaxClients) == 0 &&
      rename(early_path.c_str(), socket_path().c_str()) == 0) {
    return listener;
  }
  gc::warn(fmt::format("tools cannot attach: {}: {}", socket_path(), std::strerror(errno)));
  unlink(early_path.c_str());
  return Descriptor();
}

/// A connection, which never blocks. It sends one request, and takes one reply.
class Client {
 public:
  explicit Client(Descriptor connection) : connection_(std::move(connection)) {}

  pollfd wish() const { return {*connection_, static_cast<short>(reply_.empty() ? POLLIN : POLLOUT), 0}; }
  bool is_done() const { return !connection_; }

  /// Does what can be done at once.
  void advance() {
    ssize_t count = reply_.empty() ? receive() : send_reply();
    bool has_failed = count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR);
    if (has_failed || (!reply_.empty() && sent_ == reply_.size())) connection_ = Descriptor();
  }

 private:
  ssize_t receive() {
    std::array<char, 4096> bytes{};
    ssize_t count = recv(*connection_, bytes.data(), bytes.size(), 0);
    if (count <= 0) return count;
    received_.append(bytes.data(), count);
    AttachRequest request = parse_attach_request(received_);
    if (request.state != AttachRequest::State::incomplete) reply_ = answer(request);
    return count;
  }

  ssize_t send_reply() {
    ssize_t count = send(*connection_, reply_.data() + sent_, reply_.size() - sent_, MSG_NOSIGNAL);
    sent_ += std::max<ssize_t>(count, 0);
    return count;
  }

  Descriptor connection_;
  std::string received_;
  std::string reply_;
  size_t sent_ = 0;
};

void accept_client(const Descriptor& listener, std::vector<Client>& clients) {
  Descriptor connection(accept4(*listener, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  if (!connection) {
    // With no descriptor to spare, the client stays in the queue, and polling would spin.
    gc::SafeRegion safe(Thread::current().mutator);
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  } else if (is_trusted_peer(connection)) {
    if (clients.size() == kMaxClients) clients.erase(clients.begin());
    clients.emplace_back(std::move(connection));
  }
}

/// Returns when the socket is shut down.
void serve(const Descriptor& listener) {
  std::vector<Client> clients;
  for (;;) {
    std::vector<pollfd> wishes(clients.size());
    std::ranges::transform(clients, wishes.begin(), &Client::wish);
    wishes.push_back({*listener, POLLIN, 0});
    {
      gc::SafeRegion safe(Thread::current().mutator);
      is_allowed.wait(false);
      poll(wishes.data(), wishes.size(), -1);
    }
    for (size_t index = 0; index < clients.size(); ++index) {
      if (wishes[index].revents != 0) clients[index].advance();
    }
    std::erase_if(clients, [](const Client& client) { return client.is_done(); });
    if ((wishes.back().revents & ~POLLIN) != 0) return;
    if (wishes.back().revents != 0) accept_client(listener, clients);
  }
}

/// A cleaner of temporary files may have removed the socket. Then a new one takes the place of the old.
void start_listening() {
  static auto& current = *new std::weak_ptr<Descriptor>;
  if (flag_is_on("DisableAttachMechanism")) return;
  static auto& mutex = *new std::mutex;
  // It is held while a thread is made, which may collect. So no thread waits for it.
  std::unique_lock alone(mutex, std::try_to_lock);
  if (!alone) return;
  std::shared_ptr<Descriptor> old = current.lock();
  if (old && is_trusted_file(socket_path())) return;
  if (old) shutdown(**old, SHUT_RDWR);
  auto listener = std::make_shared<Descriptor>(open_socket());
  if (!*listener) return;
  current = listener;
  try {
    start_service_thread("Attach Listener", [listener] { serve(*listener); });
  } catch (const JavaException&) {
    remove_attach_socket();  // Else no tool would ask again.
    throw;
  }
}

}  // namespace

void allow_attach() {
  is_allowed = true;
  is_allowed.notify_all();
  if (flag_is_on("StartAttachListener")) start_listening();
}

bool answer_attach_trigger() {
  std::string name = fmt::format(".attach_pid{}", getpid());
  bool is_asked = is_trusted_file(name) || is_trusted_file(fmt::format("{}/{}", kTemporaryFolder, name));
  if (is_asked) start_listening();
  return is_asked;
}

void remove_attach_socket() { unlink(socket_path().c_str()); }

}  // namespace vm::tools
