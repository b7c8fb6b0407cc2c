// Keeps the learner's own actors and oracle running.
#pragma once

#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>

#include "absl/base/thread_annotations.h"
#include "common/process/child.h"

namespace kstep {

// A child that ends is started again. Any thread may call anything.
class Children {
 public:
  // A child is given up after this many deaths with no progress between them.
  static constexpr int kMaxDeaths = 8;

  // `progress` grows whenever the run gets anywhere. Both are called from other threads.
  Children(std::function<int64_t()> progress, std::function<void(const absl::Status&)> give_up)
      : progress_(std::move(progress)), give_up_(std::move(give_up)) {}
  ~Children() { EndAll(); }

  // `name` is for messages.
  absl::Status Start(const std::string& name, const ChildCommand& command);

  // Says whether the process is connected to the learner. Other processes than children are
  // ignored.
  void SetPresent(int pid, bool present);

  // Kills the children that have stayed away for too long, so that they start again.
  void RestartHung();

  // Workers keep nothing worth saving, so they are simply killed. Waits until they are gone.
  void EndAll();

 private:
  using Clock = std::chrono::steady_clock;
  struct Slot {
    std::string name;
    ChildCommand command;
    std::unique_ptr<Child> child;
    Clock::time_point due;  // When it is taken for hung.
    std::thread keeper;
  };

  absl::Status Spawn(Slot& slot);
  void Keep(Slot& slot);

  const std::function<int64_t()> progress_;
  const std::function<void(const absl::Status&)> give_up_;
  std::stop_source ending_;
  std::mutex mutex_;
  std::list<Slot> slots_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace kstep
