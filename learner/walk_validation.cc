#include "learner/walk_validation.h"

#include <array>
#include <cmath>
#include <numeric>

#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/walk/policy.h"
#include "common/walk/tabu.h"
#include "common/work/walk_task.h"

namespace kstep {
namespace {

constexpr uint64_t kValidationRuns = 128;

class WalkValidation : public Validation {
 public:
  WalkValidation(const Settings& settings, ProblemSource problems, int threads)
      : settings_(settings), problems_(std::move(problems)), pool_(threads) {}

  // Both make the same number of moves from the same start. Of equal answers, the earlier wins.
  absl::StatusOr<Evaluation> Evaluate(std::span<const float> weights, std::optional<double>,
                                      const std::stop_token& stop) override {
    std::array<double, kValidationRuns> wins;
    const auto compare = [&](size_t index, const StopCheck& stop_item) {
      Random random({kValidationStream, settings_.seed, index});
      const SettledWalk start(problems_.Draw(random)->graph(), random);
      const double spans = random.LogUniform(
          std::sqrt(1.0 * settings_.flips.low * settings_.flips.high), settings_.flips.high);
      const double lead = start.Score(WalkPolicy(weights), spans, stop_item) -
                          start.Score(TabuRule, spans, stop_item);
      wins[index] = lead == 0 ? 0.5 : lead > 0;
      return absl::OkStatus();
    };
    KSTEP_RETURN_IF_ERROR(
        pool_.ForEach(wins.size(), compare, [&] { return stop.stop_requested(); }));
    if (stop.stop_requested()) return absl::CancelledError("stopped");
    const double share = std::accumulate(wins.begin(), wins.end(), 0.0) / kValidationRuns;
    return Evaluation{.metrics = {{"ahead_of_tabu", share}},
                      .summary = absl::StrFormat("ahead of tabu search in %.0f%% of %d runs",
                                                 100 * share, kValidationRuns),
                      .beaten_by = share < 0.5 ? "tabu search" : ""};
  }

  std::string NextCommand(const std::string& model) const override {
    return absl::StrCat("solve PROBLEM --model=", model);
  }

 private:
  const Settings settings_;
  const ProblemSource problems_;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Validation> MakeWalkValidation(const Settings& settings, ProblemSource problems,
                                               int threads) {
  return std::make_unique<WalkValidation>(settings, std::move(problems), threads);
}

}  // namespace kstep
