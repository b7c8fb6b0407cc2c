#include "common/process/signals.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <optional>

#include "common/base/status.h"
#include "common/process/child.h"

namespace kstep {
namespace {

using Clock = std::chrono::steady_clock;

// `timeout` and `make` pass on a signal that the whole process group has had already.
constexpr auto kEchoTime = std::chrono::seconds(1);
constexpr char kQuit = 0;

// A handler and a pipe, not sigwait: libraries start threads before main, with nothing blocked.
// The pipe stays open, since a handler may still be running on one of them.
std::array<int, 2> signal_pipe = {-1, -1};

void Forward(int signal) {
  const int saved_errno = errno;
  const char byte = static_cast<char>(signal);
  [[maybe_unused]] const ssize_t written = write(signal_pipe[1], &byte, 1);
  errno = saved_errno;
}

void Handle(void (*handler)(int)) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  for (const int signal : {SIGHUP, SIGPIPE}) {
    struct sigaction before = {};
    sigaction(signal, nullptr, &before);
    if (before.sa_handler != SIG_IGN) sigaction(signal, &action, nullptr);
  }
}

}  // namespace

StopSignal::StopSignal() {
  if (signal_pipe[0] < 0) KSTEP_CHECK(pipe2(signal_pipe.data(), O_CLOEXEC | O_NONBLOCK) == 0);
  Handle(Forward);
  watcher_ = std::thread(&StopSignal::Watch, this);
}

StopSignal::~StopSignal() {
  Handle(SIG_DFL);
  Forward(kQuit);
  watcher_.join();
}

void StopSignal::Watch() {
  std::array<pollfd, 2> watched = {{{.fd = signal_pipe[0], .events = POLLIN},
                                    {.fd = IsChild() ? STDIN_FILENO : -1, .events = POLLIN}}};
  std::optional<Clock::time_point> first;
  while (true) {
    if (poll(watched.data(), watched.size(), -1) < 0) continue;
    if (watched[1].revents != 0) std::_Exit(EXIT_SUCCESS);
    char signal = kQuit;
    if (read(signal_pipe[0], &signal, 1) != 1) continue;
    if (signal == kQuit) return;
    if (!first) {
      first = Clock::now();
      source_.request_stop();
    } else if ((signal == SIGINT || signal == SIGTERM) && Clock::now() - *first > kEchoTime) {
      std::_Exit(128 + signal);
    }
  }
}

bool SleepFor(std::chrono::nanoseconds time, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, time, [] { return false; });
  return !stop.stop_requested();
}

void WaitForStop(const std::stop_token& stop) {
  while (SleepFor(std::chrono::hours(24), stop)) {
  }
}

}  // namespace kstep
