// `kstep evaluate`: how often a policy's move is optimal, beside greedy's.
#include <iostream>

#include "absl/functional/function_ref.h"
#include "absl/synchronization/mutex.h"
#include "cli/accuracy_output.h"
#include "cli/command.h"
#include "cli/distribution_flags.h"
#include "cli/flags.h"
#include "cli/policies.h"
#include "cli/prediction_file.h"
#include "cli/query_flags.h"
#include "common/base/status.h"
#include "common/formats/text.h"

ABSL_FLAG(std::string, predictions, "",
          "Another model's answers to --queries: one {\"move\": vertex} or {\"scores\": [...]} a "
          "line");

namespace kstep {
namespace {

constexpr int64_t kRandomGraphStates = 10'000;

// Adds state i to the report. `state` is empty, and `random` is the state's own.
using Judge =
    absl::FunctionRef<absl::Status(size_t i, States& state, Random& random, AccuracyReport&)>;

absl::StatusOr<AccuracyReport> JudgeAll(size_t count, Crew& crew, Judge judge) {
  absl::Mutex mutex;
  AccuracyReport total;
  const uint64_t seed = absl::GetFlag(FLAGS_seed);
  KSTEP_RETURN_IF_ERROR(crew.ForEach(count, [&](size_t i, Searcher&, const StopCheck&) {
    thread_local States state;
    state.Clear();
    Random random({kReportStream, seed, i});
    AccuracyReport one;
    KSTEP_RETURN_IF_ERROR(judge(i, state, random, one));
    const absl::MutexLock lock(&mutex);
    total += one;
    return absl::OkStatus();
  }));
  return total;
}

absl::Status JudgePolicy(const Policies& policies, const Graph& graph, const States& state,
                         bool exactly, StateKind kind, Random& random, AccuracyReport& report) {
  KSTEP_ASSIGN_OR_RETURN(const LookaheadPolicy* policy,
                         policies.For(graph, state.steps_left[0], exactly));
  KSTEP_ASSIGN_OR_RETURN(const Labels labels, LabelStates(state, exactly));
  report.Add<float>(state, labels, policy->ScoreRows(state), kind, random);
  return absl::OkStatus();
}

absl::StatusOr<AccuracyReport> EvaluateDrawn(const Policies& policies,
                                             const std::vector<std::string>& files, Crew& crew) {
  KSTEP_RETURN_IF_ERROR(policies.AdoptSettings({"k", "exactly"}));
  KSTEP_RETURN_IF_ERROR(policies.AdoptSettings(DistributionFlags().flags));
  KSTEP_ASSIGN_OR_RETURN(const int k, KFromFlag());
  KSTEP_ASSIGN_OR_RETURN(const GraphSource source, GraphSourceFromFlags(files, k));
  KSTEP_ASSIGN_OR_RETURN(int64_t count, CountFromFlag());
  if (files.empty() && !FlagWasGiven("count")) count = kRandomGraphStates;
  const bool exactly = absl::GetFlag(FLAGS_exactly);
  return JudgeAll(2 * count * std::max<size_t>(files.size(), 1), crew,
                  [&](size_t i, States& state, Random& random, AccuracyReport& report) {
                    const StateKind kind = i % 2 == 0 ? StateKind::kRandom : StateKind::kLocal;
                    const auto graph =
                        files.empty() ? source.Draw(random) : source.own[i / (2 * count)];
                    state.Add(*graph, DrawSides(*graph, kind, random), {}, k);
                    return JudgePolicy(policies, *graph, state, exactly, kind, random, report);
                  });
}

absl::StatusOr<AccuracyReport> EvaluateQueries(const Policies& policies,
                                               const std::vector<std::string>& files, Crew& crew) {
  KSTEP_ASSIGN_OR_RETURN(const QueryFile file, QueryFileFromFlags(files, crew));
  if (file.queries.empty()) return Invalid(ShownPath(file.path), ": it holds no queries");
  std::vector<std::vector<double>> predictions;
  if (FlagWasGiven("predictions")) {
    const std::string path = absl::GetFlag(FLAGS_predictions);
    if (path.empty()) return Invalid("--predictions is empty");
    if (FlagWasGiven("model")) return Invalid("give --predictions or --model, not both");
    KSTEP_ASSIGN_OR_RETURN(predictions, ReadPredictionFile(path, file));
  }
  return JudgeAll(
      file.queries.size(), crew,
      [&](size_t i, States& state, Random& random, AccuracyReport& report) -> absl::Status {
        const OwnedQuery& query = file.queries[i];
        state.Add(*query.graph, query.sides, query.frozen, query.k);
        if (predictions.empty()) {
          return At(file.Where(i), JudgePolicy(policies, *query.graph, state, query.exactly,
                                               StateKind::kMixed, random, report));
        }
        KSTEP_ASSIGN_OR_RETURN(const Labels labels, LabelStates(state, query.exactly));
        report.Add<double>(state, labels, predictions[i], StateKind::kMixed, random);
        return absl::OkStatus();
      });
}

absl::Status Run(const std::vector<std::string>& arguments) {
  const bool has_queries = FlagWasGiven("queries");
  if (FlagWasGiven("predictions") && !has_queries) {
    return Invalid("--predictions needs the --queries that they answer");
  }
  KSTEP_ASSIGN_OR_RETURN(const Policies policies, Policies::FromFlag());
  KSTEP_ASSIGN_OR_RETURN(const int threads, ThreadsFromFlag());
  Crew crew(threads);
  KSTEP_ASSIGN_OR_RETURN(
      const AccuracyReport report,
      (has_queries ? EvaluateQueries : EvaluateDrawn)(policies, arguments, crew));
  std::cout << (absl::GetFlag(FLAGS_json) ? AccuracyJson : AccuracyTable)(report);
  return absl::OkStatus();
}

}  // namespace

Command EvaluateCommand() {
  return {
      .name = "evaluate",
      .summary = "Measure how often a policy's move is optimal",
      .usage = {.synopsis = "kstep evaluate [GRAPH...] [FLAGS]",
                .about = "Reports the share of states whose top-scored move is in a best set of k "
                         "flips, beside greedy's.\nIt draws --count states of each kind on each "
                         "GRAPH, or else 10000 on unseen random graphs.\nWith --model, the task "
                         "and the random graphs default to those that it was trained on.",
                .groups = {{"Policy", {"model", "k", "exactly"}},
                           {"States", {"count", "seed"}},
                           DistributionFlags(),
                           {"Given states", {"queries", "predictions"}},
                           {"Output", {"json", "threads"}},
                           GraphFileFlags()},
                .example = "kstep evaluate --model=runs/1/model.kstep examples/graph.txt"},
      .run = Run};
}

}  // namespace kstep
