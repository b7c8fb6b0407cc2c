#include "common/evaluation/evaluate.h"

#include <algorithm>
#include <mutex>

#include "absl/strings/numbers.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/evaluation/accuracy.h"

namespace kstep {
namespace {

template <typename Score>
absl::StatusOr<AccuracyReport> JudgeQuery(const Query& query, const std::vector<Score>& scores,
                                          StateKind kind, Random& random, const StopCheck& stop) {
  Label label;
  KSTEP_RETURN_IF_ERROR(
      FindLabel({query.problem, query.sides, query.k, query.exactly, query.frozen}, &label, stop));
  States state;
  state.Add(*query.problem, query.sides, query.frozen, query.k);
  std::vector<bool> frozen(scores.size());
  for (const Vertex v : query.frozen) frozen[v] = true;
  Labels labels = {.improvements = {label.improvement}};
  std::vector<Score> rows;
  for (Vertex v = 0; v < scores.size(); ++v) {
    if (frozen[v]) continue;
    labels.optimal.push_back(std::ranges::binary_search(label.first_moves, v));
    rows.push_back(scores[v]);
  }
  return Judge<Score>(state, labels, rows, kind, random);
}

// judge(i, random, stop) gives state i's report. `random` is the state's own.
template <typename JudgeOne>
absl::StatusOr<AccuracyReport> JudgeAll(size_t count, uint64_t seed, int threads,
                                        const StopCheck& stop, JudgeOne judge) {
  KSTEP_ASSIGN_OR_RETURN(threads, ChooseThreads(threads));
  std::mutex mutex;
  AccuracyReport total;
  const auto add = [&](size_t i, const StopCheck& stop_item) -> absl::Status {
    Random random({kReportStream, seed, i});
    KSTEP_ASSIGN_OR_RETURN(const AccuracyReport one, judge(i, random, stop_item));
    const std::lock_guard lock(mutex);
    total += one;
    return absl::OkStatus();
  };
  KSTEP_RETURN_IF_ERROR(ThreadPool(threads).ForEach(count, add, stop));
  return total;
}

}  // namespace

absl::Status AdoptTask(const Model& model, DrawOptions& options) {
  for (const auto& [name, text] : model.settings) {
    if (std::ranges::count(kDistributionOptions, name) > 0) {
      KSTEP_RETURN_IF_ERROR(At("`model`", SetOption(options.source.distribution, name, text)));
    } else if ((name == "k" && !absl::SimpleAtoi(text, &options.k)) ||
               (name == "exactly" && !absl::SimpleAtob(text, &options.exactly))) {
      return Invalid("`model`: its setting ", name, " is not valid");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<AccuracyReport> Evaluate(const Predictor& predictor, const DrawOptions& states,
                                        int threads, const StopCheck& stop) {
  KSTEP_RETURN_IF_ERROR(Check(states));
  const auto& own = states.source.own;
  const size_t each = 2 * states.count;
  return JudgeAll(
      each * std::max<size_t>(own.size(), 1), states.seed, threads, stop,
      [&](size_t i, Random& random, const StopCheck& stop_item) -> absl::StatusOr<AccuracyReport> {
        const StateKind kind = i % 2 == 0 ? StateKind::kRandom : StateKind::kLocal;
        const auto problem = own.empty() ? states.source.Draw(random) : own[i / each];
        const Sides sides = DrawSides(*problem, kind, random);
        const Query query = {problem.get(), sides, states.k, states.exactly};
        KSTEP_ASSIGN_OR_RETURN(const std::vector<float> scores, predictor.Scores(query));
        return JudgeQuery(query, scores, kind, random, stop_item);
      });
}

absl::StatusOr<AccuracyReport> Evaluate(std::span<const OwnedQuery> queries, Scorer scorer,
                                        absl::FunctionRef<std::string(size_t i)> where,
                                        uint64_t seed, int threads, const StopCheck& stop) {
  return JudgeAll(queries.size(), seed, threads, stop,
                  [&](size_t i, Random& random, const StopCheck& stop_item) {
                    const absl::StatusOr<std::vector<double>> scores = scorer(i);
                    absl::StatusOr<AccuracyReport> report =
                        scores.status().ok() ? JudgeQuery(queries[i].view(), *scores,
                                                          StateKind::kMixed, random, stop_item)
                                             : scores.status();
                    return report.ok() ? report : At(where(i), report.status());
                  });
}

}  // namespace kstep
