// Turns SIGINT and SIGTERM into a request to stop.
#pragma once

#include <chrono>
#include <stop_token>
#include <thread>

namespace kstep {

// While one exists, the first SIGINT or SIGTERM requests a stop, on a thread of its own, so stop
// callbacks may lock and block. Another, a second or more later, ends the process at once.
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
