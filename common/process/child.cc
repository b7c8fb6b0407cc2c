#include "common/process/child.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "common/base/file.h"

namespace kstep {
namespace {

constexpr char kChildVariable[] = "KSTEP_CHILD";

std::vector<std::string> Environment(std::map<std::string, std::string> variables) {
  variables.emplace(kChildVariable, "1");
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::pair<std::string, std::string> inherited =
        absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    variables.insert(inherited);
  }
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.push_back(absl::StrCat(name, "=", value));
  return entries;
}

std::vector<char*> Pointers(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (std::string& string : strings) pointers.push_back(string.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

absl::StatusOr<std::unique_ptr<Child>> Child::Start(const ChildCommand& command) {
  std::vector<std::string> words = command.arguments;
  words.insert(words.begin(), command.program);
  std::vector<std::string> environment = Environment(command.environment);
  std::array<int, 2> lifeline;
  if (pipe2(lifeline.data(), O_CLOEXEC) != 0) return FileError(command.program);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, lifeline[0], STDIN_FILENO);
  // An inherited lock or socket would stay held for a moment after the parent's death.
  int kept = STDERR_FILENO;
  if (command.inherited >= 0) posix_spawn_file_actions_adddup2(&actions, command.inherited, ++kept);
  std::error_code ignored;
  for (const auto& open : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
    const int descriptor = std::stoi(open.path().filename());
    if (descriptor > kept) posix_spawn_file_actions_addclose(&actions, descriptor);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t pid = 0;
  const int error = posix_spawn(&pid, command.program.c_str(), &actions, &attributes,
                                Pointers(words).data(), Pointers(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(lifeline[0]);
  if (error == 0) return std::unique_ptr<Child>(new Child(pid, lifeline[1]));
  close(lifeline[1]);
  errno = error;
  return FileError(command.program);
}

Child::~Child() {
  Kill();
  TEMP_FAILURE_RETRY(waitpid(pid_, nullptr, 0));
  close(lifeline_);
}

absl::Status Child::Wait() const {
  // Only the destructor reaps, so Kill can never hit another process that was given the same id.
  siginfo_t end = {};
  TEMP_FAILURE_RETRY(waitid(P_PID, pid_, &end, WEXITED | WNOWAIT));
  if (end.si_code != CLD_EXITED) {
    return absl::AbortedError(
        absl::StrCat("ended by signal ", end.si_status, " (", strsignal(end.si_status), ")"));
  }
  if (end.si_status == 0) return absl::OkStatus();
  return absl::AbortedError(absl::StrCat("exited with status ", end.si_status));
}

void Child::Kill() const { kill(pid_, SIGKILL); }

bool IsChild() { return std::getenv(kChildVariable) != nullptr; }

std::filesystem::path SiblingProgram(const std::string& name) {
  std::error_code ignored;  // Starting the program then fails, and says so.
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path() / name;
}

}  // namespace kstep
