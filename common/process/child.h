// A process that does not outlive the one that started it.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"

namespace kstep {

struct ChildCommand {
  std::filesystem::path program;
  std::vector<std::string> arguments;
  std::map<std::string, std::string> environment;  // Added to this process's.
  int inherited = -1;  // A descriptor that the child gets as its number 3.
};

// A child has a process group of its own, so Ctrl-C reaches only the parent. Its standard input is
// a pipe from the parent, whose closing its StopSignal notices, even after `kill -9`.
class Child {
 public:
  static absl::StatusOr<std::unique_ptr<Child>> Start(const ChildCommand& command);

  // Kills the process and waits for it.
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Blocks until the process ends. OK if it exited with 0; otherwise says how it ended.
  absl::Status Wait() const;

  pid_t pid() const { return pid_; }

  // May be called while another thread waits.
  void Kill() const;

 private:
  Child(pid_t pid, int lifeline) : pid_(pid), lifeline_(lifeline) {}

  const pid_t pid_;
  const int lifeline_;
};

// Whether this process was started as a Child.
bool IsChild();

// The program of this name in the running program's folder.
std::filesystem::path SiblingProgram(const std::string& name);

}  // namespace kstep
