#include "learner/lookahead_objective.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_format.h"
#include "common/base/status.h"
#include "common/evaluation/accuracy.h"
#include "common/policy/lookahead.h"
#include "common/wire/states.h"

namespace kstep {
namespace {

// Validation states of each kind come in this many parts, so that a hopeless snapshot costs only
// one. These are kept; a target that needs more states draws them again each time.
constexpr int kParts = 10;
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
  return tally.Interval().high >= needed;
}

double ShareOrNan(const Tally& tally) { return tally.states == 0 ? NAN : tally.share(); }

class LookaheadObjective : public Objective {
 public:
  LookaheadObjective(const Settings& settings, ProblemSource validation, Device device)
      : settings_(settings),
        shape_{settings.width, settings.layers},
        device_(device),
        graphs_(std::move(validation)) {}

  std::vector<float> InitialWeights() const override {
    Random random({kInitialWeightsStream, settings_.seed});
    return kstep::InitialWeights(shape_, random);
  }

  std::vector<Tensor> ToTensors(std::span<const float> weights) const override {
    return kstep::ToTensors(shape_, weights);
  }

  std::vector<std::string> Counts() const override {
    return {"states", "labels_kept", "labels_screened", "episodes"};
  }

  absl::StatusOr<Batch> Prepare(int64_t, const std::vector<Unit>& units) const override {
    TrainingStates batch{.reinforcement = {.clip = settings_.clip}};
    auto& [imitation, reinforcement] = batch;
    double screened = 0;
    for (const Unit& unit : units) {
      KSTEP_RETURN_IF_ERROR(AppendFromProto(unit.labelled.states(), &imitation.states));
      std::ranges::copy(unit.labelled.optimal(), std::back_inserter(imitation.optimal));
      screened += unit.labelled.screened();

      const v1::Rollouts::Moves& moves = unit.rollouts.moves();
      for (int i = 0; i < moves.rows_size(); ++i) {
        reinforcement.rows.push_back(reinforcement.states.rows() + moves.rows(i));
        reinforcement.probabilities.push_back(moves.probabilities(i));
        reinforcement.advantages.push_back(moves.advantages(i));
      }
      KSTEP_RETURN_IF_ERROR(AppendFromProto(moves.states(), &reinforcement.states));
      reinforcement.episodes += moves.episodes();
    }
    KSTEP_ASSIGN_OR_RETURN(LossFunction losses, PrepareLosses(shape_, {device_}, batch));
    return Batch{std::move(losses),
                 {{"states", imitation.states.size() + reinforcement.states.size()},
                  {"labels_kept", imitation.states.size()},
                  {"labels_screened", screened},
                  {"episodes", reinforcement.episodes}}};
  }

  absl::StatusOr<Evaluation> Evaluate(std::span<const float> weights, std::optional<double> target,
                                      const std::stop_token& stop) override {
    KSTEP_ASSIGN_OR_RETURN(const AccuracyReport report, Validate(weights, target, stop));
    const auto proves = [&](const Tally& tally) {
      return target && tally.Interval(kProofErrors).low >= *target;
    };
    return Evaluation{
        .metrics = {{"accuracy_random", report.random.policy.share()},
                    {"accuracy_local", report.local.policy.share()},
                    {"accuracy_improvable", ShareOrNan(report.improvable.policy)},
                    {"accuracy_greedy_wrong", ShareOrNan(report.greedy_wrong.policy)},
                    {"greedy_random", report.random.greedy.share()},
                    {"greedy_local", report.local.greedy.share()},
                    {"validation_states", report.local.policy.states}},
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
  struct Part {
    StateKind kind;
    States states;
    Labels labels;
  };

  absl::StatusOr<AccuracyReport> Validate(std::span<const float> weights,
                                          std::optional<double> target,
                                          const std::stop_token& stop) {
    const int64_t fewest = target ? std::llround(kErrorsForProof / (1 - *target)) : 0;
    AccuracyReport report;
    const Tally &random = report.random.policy, &local = report.local.policy;
    Random ties({kValidationStream, settings_.seed});
    for (size_t index = 0; index < 2 * kParts || std::min(random.states, local.states) < fewest;
         ++index) {
      if (stop.stop_requested()) return absl::CancelledError("stopped");
      if (index >= parts_.size()) {
        KSTEP_ASSIGN_OR_RETURN(Part drawn, DrawPart(index, stop));
        parts_.push_back(std::move(drawn));
      }
      const Part& part = parts_[std::min(index, parts_.size() - 1)];
      report += Judge<float>(part.states, part.labels, ScoreRows(shape_, weights, part.states),
                             part.kind, ties);
      if (index >= 2 * kParts) parts_.pop_back();
      if (target && index % 2 == 1 && !(MayProve(random, *target) && MayProve(local, *target)))
        break;
    }
    return report;
  }

  // Parts of the two kinds alternate.
  absl::StatusOr<Part> DrawPart(size_t index, const std::stop_token& stop) const {
    Part part{index % 2 == 0 ? StateKind::kRandom : StateKind::kLocal};
    Random random({kValidationStream, settings_.seed, index});
    States& states = part.states;
    while (states.size() * kParts < settings_.validation_states &&
           states.rows() + states.neighbors.size() < kPartSize) {
      const std::shared_ptr<const Problem> problem = graphs_.Draw(random);
      states.Add(*problem, DrawSides(*problem, part.kind, random), {}, settings_.k);
    }
    KSTEP_ASSIGN_OR_RETURN(
        part.labels, LabelStates(states, settings_.exactly, [&] { return stop.stop_requested(); }));
    return part;
  }

  const Settings settings_;
  const Shape shape_;
  const Device device_;
  const ProblemSource graphs_;
  std::vector<Part> parts_;
};

}  // namespace

std::unique_ptr<Objective> MakeLookaheadObjective(const Settings& settings,
                                                  ProblemSource validation, Device device) {
  return std::make_unique<LookaheadObjective>(settings, std::move(validation), device);
}

}  // namespace kstep
