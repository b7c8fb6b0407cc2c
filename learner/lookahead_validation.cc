#include "learner/lookahead_validation.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/evaluation/accuracy.h"

namespace kstep {
namespace {

// Validation states of each kind come in this many parts, so that a hopeless snapshot costs only
// one. These are kept; a target that needs more states draws them again each time.
constexpr size_t kParts = 10;
// A part has up to this many slices of each kind, which threads share.
constexpr size_t kMostSlices = 16;
constexpr size_t kLeastSliceStates = 50;
// A part stops growing at this many rows and edges, which bounds memory on large graphs.
constexpr size_t kPartSize = 1'000'000;
// A target is judged on enough states to hold this many errors at that accuracy.
constexpr double kErrorsForProof = 100;
// A target is reached when the accuracy is this many standard errors above it. It is more than the
// usual two, since many snapshots are tried and the luckiest would pass first.
constexpr double kProofErrors = 3;

// Whether the rest of the states could well bring this tally to a proof.
bool MayProve(const Tally& tally, double target) {
  const double needed = 1 - (1 - target) * (1 - kProofErrors / std::sqrt(kErrorsForProof));
  return tally.Interval(1.5).high >= needed;
}

double ShareOrNan(const Tally& tally) { return tally.states == 0 ? NAN : tally.share(); }

class LookaheadValidation : public Validation {
 public:
  LookaheadValidation(const Settings& settings, ProblemSource problems,
                      std::shared_ptr<const Network> network, int threads)
      : settings_(settings),
        graphs_(std::move(problems)),
        network_(std::move(network)),
        pool_(threads),
        part_states_((settings.validation_states + kParts - 1) / kParts),
        slices_(std::clamp<size_t>(part_states_ / kLeastSliceStates, 1, kMostSlices)),
        kept_(2 * slices_ * kParts) {}

  absl::StatusOr<Evaluation> Evaluate(std::span<const float> weights, std::optional<double> target,
                                      const std::stop_token& stop) override {
    KSTEP_ASSIGN_OR_RETURN(const Validated validated, Validate(weights, target, stop));
    const AccuracyReport& report = validated.report;
    const auto proves = [&](const Tally& tally) {
      return validated.whole && tally.Interval(kProofErrors).low >= *target;
    };
    return Evaluation{
        .metrics = {{"accuracy_random", report.random.policy.share()},
                    {"accuracy_local", report.local.policy.share()},
                    {"accuracy_improvable", ShareOrNan(report.improvable.policy)},
                    {"accuracy_greedy_wrong", ShareOrNan(report.greedy_wrong.policy)},
                    {"greedy_random", report.random.greedy.share()},
                    {"greedy_local", report.local.greedy.share()},
                    {"validation_states",
                     std::min(report.random.policy.states, report.local.policy.states)}},
        .summary =
            absl::StrFormat("random %.2f%% (greedy %.1f%%)  local %.2f%% (greedy %.1f%%)",
                            100 * report.random.policy.share(), 100 * report.random.greedy.share(),
                            100 * report.local.policy.share(), 100 * report.local.greedy.share()),
        .passed = proves(report.random.policy) && proves(report.local.policy),
        .beaten_by = report.random.policy.share() + report.local.policy.share() <
                             report.random.greedy.share() + report.local.greedy.share()
                         ? "greedy"
                         : ""};
  }

  std::string NextCommand(const std::string& model) const override {
    return absl::StrCat("evaluate", graphs_.own.empty() ? "" : " GRAPH", " --model=", model);
  }

 private:
  struct Slice {
    States states;
    Labels labels;
  };

  struct Validated {
    AccuracyReport report;
    bool whole;  // Whether it was judged on all the states that the target needs.
  };

  absl::StatusOr<Validated> Validate(std::span<const float> weights, std::optional<double> target,
                                     const std::stop_token& stop) {
    const int64_t fewest = target ? std::llround(kErrorsForProof / (1 - *target)) : 0;
    AccuracyReport report;
    std::mutex mutex;
    const Tally &random = report.random.policy, &local = report.local.policy;
    const auto judge = [&](size_t first, size_t count, size_t step) -> absl::Status {
      const auto one = [&](size_t i, const StopCheck& stop_item) -> absl::Status {
        KSTEP_ASSIGN_OR_RETURN(const AccuracyReport slice,
                               JudgeSlice(first + i * step, weights, stop_item));
        const std::lock_guard lock(mutex);
        report += slice;
        return absl::OkStatus();
      };
      KSTEP_RETURN_IF_ERROR(pool_.ForEach(count, one, [&] { return stop.stop_requested(); }));
      return stop.stop_requested() ? absl::CancelledError("stopped") : absl::OkStatus();
    };
    KSTEP_RETURN_IF_ERROR(judge(0, target ? 2 * slices_ : kept_.size(), 1));
    // Part by part, of the kind that looks worse, so that a miss shows soon.
    for (size_t parts[2] = {1, 1};
         target && MayProve(random, *target) && MayProve(local, *target);) {
      const bool more_random = parts[0] < kParts || random.states < fewest;
      const bool more_local = parts[1] < kParts || local.states < fewest;
      if (!more_random && !more_local) return Validated{report, true};
      const int kind = more_random && more_local ? local.share() < random.share() : more_local;
      KSTEP_RETURN_IF_ERROR(judge(2 * slices_ * parts[kind]++ + kind, slices_, 2));
    }
    return Validated{report, false};
  }

  // Slices of the two kinds alternate.
  absl::StatusOr<AccuracyReport> JudgeSlice(size_t index, std::span<const float> weights,
                                            const StopCheck& stop) {
    const StateKind kind = index % 2 == 0 ? StateKind::kRandom : StateKind::kLocal;
    std::optional<Slice> passing;
    std::optional<Slice>& slice = index < kept_.size() ? kept_[index] : passing;
    if (!slice) {
      KSTEP_ASSIGN_OR_RETURN(slice, Draw(index, kind, stop));
    }
    KSTEP_ASSIGN_OR_RETURN(const std::vector<float> scores,
                           network_->Scores(weights, slice->states));
    Random ties({kValidationStream, settings_.seed, index, 0});
    return Judge<float>(slice->states, slice->labels, scores, kind, ties);
  }

  absl::StatusOr<Slice> Draw(size_t index, StateKind kind, const StopCheck& stop) const {
    Random random({kValidationStream, settings_.seed, index});
    const size_t count = (part_states_ + index / 2 % slices_) / slices_;
    States states;
    while (states.size() < count && states.rows() + states.neighbors.size() < kPartSize / slices_) {
      const std::shared_ptr<const Problem> problem = graphs_.Draw(random);
      states.Add(*problem, DrawSides(*problem, kind, random), {}, settings_.k);
    }
    KSTEP_ASSIGN_OR_RETURN(Labels labels, LabelStates(states, settings_.exactly, stop));
    return Slice{std::move(states), std::move(labels)};
  }

  const Settings settings_;
  const ProblemSource graphs_;
  const std::shared_ptr<const Network> network_;
  ThreadPool pool_;
  const size_t part_states_, slices_;  // Of each kind, in a part.
  std::vector<std::optional<Slice>> kept_;
};

}  // namespace

std::unique_ptr<Validation> MakeLookaheadValidation(const Settings& settings,
                                                    ProblemSource problems,
                                                    std::shared_ptr<const Network> network,
                                                    int threads) {
  return std::make_unique<LookaheadValidation>(settings, std::move(problems), std::move(network),
                                               threads);
}

}  // namespace kstep
