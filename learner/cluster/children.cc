#include "learner/cluster/children.h"

#include <utility>

#include "common/base/status.h"
#include "common/process/signals.h"
#include "spdlog/spdlog.h"

namespace kstep {
namespace {

constexpr std::chrono::seconds kTimeToJoin(15);
constexpr std::chrono::seconds kTimeToRejoin(1);
constexpr std::chrono::milliseconds kPausePerDeath(50);

}  // namespace

absl::Status Children::Start(const std::string& name, const ChildCommand& command) {
  const std::lock_guard lock(mutex_);
  Slot slot = {name, command};
  KSTEP_RETURN_IF_ERROR(Spawn(slot));
  Slot& kept = slots_.emplace_back(std::move(slot));
  kept.keeper = std::thread(&Children::Keep, this, std::ref(kept));
  return absl::OkStatus();
}

void Children::SetPresent(int pid, bool present) {
  const std::lock_guard lock(mutex_);
  for (Slot& slot : slots_) {
    if (slot.child->pid() != pid) continue;
    slot.due = present ? Clock::time_point::max() : Clock::now() + kTimeToRejoin;
  }
}

void Children::RestartHung() {
  const std::lock_guard lock(mutex_);
  for (Slot& slot : slots_) {
    if (Clock::now() < slot.due) continue;
    spdlog::warn("{} does not answer", slot.name);
    slot.due = Clock::time_point::max();
    slot.child->Kill();
  }
}

void Children::EndAll() {
  std::list<Slot> slots;
  {
    const std::lock_guard lock(mutex_);
    ending_.request_stop();
    // The oracle is first, and actors would complain if it went before them.
    for (auto slot = slots_.rbegin(); slot != slots_.rend(); ++slot) slot->child->Kill();
    slots.swap(slots_);
  }
  for (Slot& slot : slots) slot.keeper.join();
}

absl::Status Children::Spawn(Slot& slot) {
  KSTEP_ASSIGN_OR_RETURN(slot.child, At("cannot start " + slot.name, Child::Start(slot.command)));
  slot.due = Clock::now() + kTimeToJoin;
  return absl::OkStatus();
}

// Only this thread replaces slot.child, so it may read that without the lock.
void Children::Keep(Slot& slot) {
  int deaths = 0;
  for (int64_t progress = progress_();;) {
    const std::string end(slot.child->Wait().message());
    if (ending_.stop_requested()) return;
    const int64_t before = std::exchange(progress, progress_());
    deaths = progress == before ? deaths + 1 : 1;
    const std::string how = end.empty() ? "was stopped" : end;
    if (deaths == kMaxDeaths) {
      return give_up_(absl::AbortedError(absl::StrCat(slot.name, " keeps dying: it ", how, ", ",
                                                      deaths, " times with no work done between")));
    }
    spdlog::warn("{} {}; starting it again", slot.name, how);
    if (!SleepFor((deaths - 1) * kPausePerDeath, ending_.get_token())) return;
    std::unique_lock lock(mutex_);
    if (ending_.stop_requested()) return;
    const absl::Status status = Spawn(slot);
    lock.unlock();
    if (!status.ok()) return give_up_(status);
  }
}

}  // namespace kstep
