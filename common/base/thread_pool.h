// Shares the cores among batches of work.
#pragma once

#include <atomic>
#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "common/base/stop.h"

namespace kstep {

inline constexpr int kMaxThreads = 4096;

// Checks a user's number of threads, the option of this name, and turns 0 into the number of cores.
absl::StatusOr<int> ChooseThreads(int threads, absl::string_view option = "threads");

// Any number of threads may call it at once. Each works on its own batch, so a light batch never
// waits for a heavy one, and takes on more threads only while cores are idle. No thread outlives
// its batch, so a process that has used a pool may fork.
class ThreadPool {
 public:
  // A long item must ask `stop` now and then: that is also when other threads are started.
  using Work = absl::FunctionRef<absl::Status(size_t item, const StopCheck& stop)>;

  explicit ThreadPool(int threads) : threads_(threads), idle_(threads) {}

  int threads() const { return threads_; }

  // Returns the error of the first item that fails, or CANCELLED once `stop` says true. Only the
  // calling thread asks `stop`, every few milliseconds. Running out of memory on any thread is
  // RESOURCE_EXHAUSTED. If the system has no more threads to give, the batch goes on with fewer.
  absl::Status ForEach(size_t items, Work work, const StopCheck& stop = {},
                       int most_threads = kMaxThreads);

 private:
  class Job;

  const int threads_;
  std::atomic<int> idle_;
};

}  // namespace kstep
