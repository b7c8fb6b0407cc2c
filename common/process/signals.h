// Turns the signals that end a program into a request to stop.
#pragma once

#include <chrono>
#include <stop_token>
#include <thread>

namespace kstep {

// While one exists, SIGINT, SIGTERM, SIGHUP or SIGPIPE requests a stop, on a thread of its own, so
// stop callbacks may lock and block. The last two stay ignored if they were, as under nohup. Either
// of the first two, a second or more after a stop, ends the process at once.
// A process started as a Child also ends at once when its parent does. Make only one at a time.
class StopSignal {
 public:
  StopSignal();
  ~StopSignal();

  std::stop_token token() const { return source_.get_token(); }

 private:
  void Watch();

  std::stop_source source_;
  std::thread watcher_;
};

// Returns false, early, if a stop is requested.
bool SleepFor(std::chrono::nanoseconds time, const std::stop_token& stop);

void WaitForStop(const std::stop_token& stop);

}  // namespace kstep
