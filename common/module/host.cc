// The messages are those of python/kstep/_host.py: five 64-bit words, the last of which is the
// length of the bytes that follow. A field that the module has asked for once follows every later
// request with a batch unasked, which saves a round trip.
#include "common/module/host.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/escaping.h"
#include "common/base/status.h"
#include "common/module/module_network.h"

namespace kstep {
namespace {

constexpr char kHostVariable[] = "KSTEP_MODULE_HOST";

// What a message from Python holds.
enum Reply : uint64_t { kAnswer, kWantsField, kFault };
using Header = std::array<uint64_t, 5>;

std::string Python() {
  if (const char* named = std::getenv("KSTEP_PYTHON"); named != nullptr && *named != 0)
    return named;
  const std::filesystem::path built = SiblingProgram("../venv/bin/python").lexically_normal();
  std::error_code ignored;
  return std::filesystem::exists(built, ignored) ? built.string() : "python3";
}

absl::Status Gone() {
  return absl::AbortedError(absl::StrCat(
      "the Python process that runs the module has ended. If it never began, set KSTEP_PYTHON to a "
      "Python that imports kstep and torch; this was ",
      Python()));
}

class SocketChannel final : public ModuleChannel {
 public:
  ~SocketChannel() override { close(socket_); }

  absl::Status Connect(const std::string& name, int torch_threads, const std::string& arguments) {
    sockaddr_un address = {AF_UNIX};
    const size_t length = name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
    ucred peer = {};
    socklen_t size = sizeof peer;
    if (connect(socket_, reinterpret_cast<sockaddr*>(&address),
                offsetof(sockaddr_un, sun_path) + 1 + length) != 0 ||
        getsockopt(socket_, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || peer.uid != geteuid() ||
        !Send(Message({static_cast<uint64_t>(torch_threads)}, arguments))) {
      return Gone();
    }
    return absl::OkStatus();
  }

  absl::StatusOr<std::string> Ask(const ModuleRequest& request) override {
    const auto& [call, seed, numbers, batch] = request;
    std::string message =
        Message({static_cast<uint64_t>(call), seed, batch.size(), batch.width()},
                {reinterpret_cast<const char*>(numbers.data()), numbers.size_bytes()});
    if (call == ModuleCall::kScores || call == ModuleCall::kForward) {
      for (const std::string& name : used_fields_) message += Message({}, batch.Field(name));
    }
    bool open = Send(message);
    for (Header header; open && Receive(reinterpret_cast<char*>(&header), sizeof header);) {
      std::string bytes(header.back(), 0);
      if (!Receive(bytes.data(), bytes.size())) break;
      if (header[0] == kAnswer) return bytes;
      if (header[0] == kFault) return Invalid(bytes);
      open = Send(Message({}, batch.Field(used_fields_.emplace_back(bytes))));
    }
    return Gone();
  }

 private:
  static std::string Message(Header header, absl::string_view bytes) {
    header.back() = bytes.size();
    return absl::StrCat(absl::string_view(reinterpret_cast<char*>(&header), sizeof header), bytes);
  }

  bool Send(absl::string_view message) const {
    for (absl::string_view rest = message; !rest.empty();) {
      const ssize_t sent =
          TEMP_FAILURE_RETRY(send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL));
      if (sent < 0) return false;
      rest.remove_prefix(sent);
    }
    return true;
  }

  bool Receive(char* into, size_t size) const {
    for (size_t done = 0; done < size;) {
      const ssize_t got = TEMP_FAILURE_RETRY(recv(socket_, into + done, size - done, MSG_WAITALL));
      if (got <= 0) return false;
      done += got;
    }
    return true;
  }

  const int socket_ = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::vector<std::string> used_fields_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const ModuleHost>> ModuleHost::StartIfNamed(
    const std::string& module, Device device, std::string arguments) {
  if (module.empty()) return nullptr;
  if (ClassOf(module).empty()) return Invalid("`network` must be FILE.py:Class, not ", module);
  auto host = std::make_shared<ModuleHost>();
  host->module_ = module;
  host->arguments_ = std::move(arguments);
  host->device_ = device;
  if (const char* shared = std::getenv(kHostVariable); shared != nullptr && IsChild()) {
    host->name_ = shared;
    return host;
  }
  KSTEP_RETURN_IF_ERROR(host->StartServer());
  KSTEP_RETURN_IF_ERROR(host->Open(1, 1).status());
  return host;
}

absl::Status ModuleHost::StartServer() {
  // It listens from the start, so nobody has to wait for Python. The kernel picks its name.
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const absl::Cleanup close_ours = [&] { close(listener); };
  sockaddr_un address = {AF_UNIX};
  socklen_t size = sizeof address;
  if (bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address.sun_family) != 0 ||
      listen(listener, SOMAXCONN) != 0 ||
      getsockname(listener, reinterpret_cast<sockaddr*>(&address), &size) != 0) {
    return absl::ErrnoToStatus(errno, "a socket for the module");
  }
  name_ = address.sun_path + 1;
  KSTEP_ASSIGN_OR_RETURN(
      server_,
      Child::Start(
          {.program = "/usr/bin/env",
           .arguments = {Python(), "-m", "kstep._host", module_, absl::UnparseFlag(device_)},
           // A pool of threads would not survive a fork. Memory that is given back to the system
           // after each call would only be faulted in again by the next.
           .environment = {{"OMP_NUM_THREADS", "1"},
                           {"OPENBLAS_NUM_THREADS", "1"},
                           {"MALLOC_MMAP_THRESHOLD_", "33554432"},
                           {"MALLOC_TRIM_THRESHOLD_", "134217728"}},
           .inherited = listener}));
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const Network>> ModuleHost::Open(int copies,
                                                                int torch_threads) const {
  const auto connect = [torch_threads, self = shared_from_this()] {
    auto channel = std::make_unique<SocketChannel>();
    const absl::Status status = channel->Connect(self->name_, torch_threads, self->arguments_);
    return status.ok() ? absl::StatusOr<std::unique_ptr<ModuleChannel>>(std::move(channel))
                       : status;
  };
  const bool on_gpu = device_ == Device::kCuda;
  return MakeModuleNetwork({connect, on_gpu ? 1 : copies, on_gpu});
}

ChildCommand ModuleHost::ForChildren() const {
  return {.arguments = {"--network=" + module_, "--device=" + absl::UnparseFlag(device_)},
          .environment = {{kHostVariable, name_}}};
}

absl::StatusOr<std::shared_ptr<const Network>> OpenSameModule(const ModuleHost* host,
                                                              const NetworkInfo& wanted, int copies,
                                                              int torch_threads) {
  const std::string name = absl::CHexEscape(wanted.name);
  if (host == nullptr) {
    if (name.empty()) return nullptr;
    return Invalid("the learner trains the module ", name,
                   " and sends no code: give `network` too");
  }
  if (name.empty()) return Invalid("the learner trains no module: leave out `network`");
  KSTEP_ASSIGN_OR_RETURN(auto network, host->Open(copies, torch_threads));
  if (network->info().name == wanted.name && network->info().code == wanted.code) return network;
  return absl::FailedPreconditionError(absl::StrCat(
      "refused: the code of `network` differs from that of the learner's module, ", name));
}

std::string ClassOf(const std::string& module) {
  const size_t colon = module.rfind(':');
  return colon == std::string::npos || colon == 0 ? "" : module.substr(colon + 1);
}

}  // namespace kstep
