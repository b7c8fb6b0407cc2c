// Shares the cores among batches of searches.
#pragma once

#include <atomic>
#include <cstddef>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "common/search/search.h"

namespace kstep {

// Any number of threads may call it at once. Each works on its own batch, so a light batch never
// waits for a heavy one, and takes on more threads only while cores are idle.
class Crew {
 public:
  // `searcher` belongs to the thread that does the item, and `stop` is for its searches.
  using Work =
      absl::FunctionRef<absl::Status(size_t item, Searcher& searcher, const StopCheck& stop)>;

  explicit Crew(int threads) : threads_(threads), idle_(threads) {}

  int threads() const { return threads_; }

  // Returns the error of the first item that fails, or CANCELLED once `stop` says true. Only the
  // calling thread asks `stop`, every few milliseconds.
  absl::Status ForEach(size_t items, Work work, const StopCheck& stop = {});

 private:
  class Batch;

  const int threads_;
  std::atomic<int> idle_;
};

}  // namespace kstep
