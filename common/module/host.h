// Runs a PyTorch module in Python processes beside this program, and so keeps the user's torch and
// grpcio apart from our libraries. One server imports the module, and forks a copy for each
// connection. It ends when this program does.
#pragma once

#include <array>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "common/base/names.h"
#include "common/policy/network.h"
#include "common/process/child.h"

namespace kstep {

enum class Device { kCpu, kCuda };
inline auto Names(Device) { return std::array{"cpu", "cuda"}; }

inline constexpr char kNetworkHelp[] =
    "A PyTorch module to use in place of our network, as FILE.py:Class or package.module:Class";

class ModuleHost : public std::enable_shared_from_this<ModuleHost> {
 public:
  // `module` is as kNetworkHelp says; if it is empty, this returns null. Waits until the module has
  // been built once. `arguments` is a JSON list, which its class is called with.
  static absl::StatusOr<std::shared_ptr<const ModuleHost>> StartIfNamed(
      const std::string& module, Device device, std::string arguments = "[]");

  // Up to `copies` of the module compute at once, each on `torch_threads` threads.
  absl::StatusOr<std::shared_ptr<const Network>> Open(int copies, int torch_threads) const;

  // The flags and environment with which a child shares this server.
  ChildCommand ForChildren() const;

 private:
  absl::Status StartServer();

  std::string module_, arguments_;
  std::string name_;  // Of the server's socket, which is abstract, and so leaves no file behind.
  Device device_ = Device::kCpu;
  std::unique_ptr<Child> server_;
};

// For a worker: its own module, if that has the name and code that the learner wants. Null if
// neither of them has a module.
absl::StatusOr<std::shared_ptr<const Network>> OpenSameModule(const ModuleHost* host,
                                                              const NetworkInfo& wanted, int copies,
                                                              int torch_threads);

// The class that `module` names.
std::string ClassOf(const std::string& module);

}  // namespace kstep
