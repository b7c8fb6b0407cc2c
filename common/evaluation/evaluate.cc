#include "common/evaluation/evaluate.h"

#include <algorithm>
#include <mutex>

#include "absl/strings/numbers.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/evaluation/accuracy.h"

namespace kstep {
namespace {

// A query with its label, which judges any number of policies.
class LabelledQuery {
 public:
  absl::Status Set(const Query& query, const StopCheck& stop) {
    Label label;
    KSTEP_RETURN_IF_ERROR(FindLabel(
        {query.problem, query.sides, query.k, query.exactly, query.frozen}, &label, stop));
    state_.Add(*query.problem, query.sides, query.frozen, query.k);
    frozen_.resize(query.sides.size());
    for (const Vertex v : query.frozen) frozen_[v] = true;
    labels_.improvements = {label.improvement};
    for (Vertex v = 0; v < frozen_.size(); ++v) {
      if (!frozen_[v]) labels_.optimal.push_back(std::ranges::binary_search(label.first_moves, v));
    }
    return absl::OkStatus();
  }

  // `scores` has one for each vertex. `ties` is a copy, so that greedy is the same for each policy.
  template <typename Score>
  AccuracyReport JudgeScores(const std::vector<Score>& scores, StateKind kind, Random ties) const {
    std::vector<Score> rows;
    for (Vertex v = 0; v < scores.size(); ++v) {
      if (!frozen_[v]) rows.push_back(scores[v]);
    }
    return Judge<Score>(state_, labels_, rows, kind, ties);
  }

 private:
  States state_;
  Labels labels_;
  std::vector<bool> frozen_;
};

// Both reports are of one state.
AccuracyReport Beside(AccuracyReport own, const AccuracyReport& first) {
  for (const auto kind : {&AccuracyReport::random, &AccuracyReport::local,
                          &AccuracyReport::improvable, &AccuracyReport::greedy_wrong}) {
    (own.*kind).wins = (own.*kind).policy.correct > (first.*kind).policy.correct;
    (own.*kind).losses = (own.*kind).policy.correct < (first.*kind).policy.correct;
  }
  return own;
}

StateKind KindOfState(size_t i) { return i % 2 == 0 ? StateKind::kRandom : StateKind::kLocal; }

// On the drawn states from `first` up to `end`.
absl::StatusOr<std::vector<AccuracyReport>> CompareOn(std::span<const Predictor> predictors,
                                                      const DrawOptions& states, size_t first,
                                                      size_t end, const StopCheck& stop) {
  const auto& own = states.source.own;
  std::vector<OwnedQuery> drawn(end - first);
  std::vector<Query> queries;
  std::vector<Random> ties;
  for (size_t i = first; OwnedQuery & query : drawn) {
    Random& random = ties.emplace_back(Random({kReportStream, states.seed, i}));
    query = {.problem = own.empty() ? states.source.Draw(random) : own[i / (2 * states.count)],
             .k = states.k,
             .exactly = states.exactly};
    query.sides = DrawSides(*query.problem, KindOfState(i++), random);
    queries.push_back(query.view());
  }
  std::vector<std::vector<std::vector<float>>> scores;
  for (const Predictor& predictor : predictors) {
    KSTEP_ASSIGN_OR_RETURN(scores.emplace_back(), predictor.Scores(queries));
  }
  std::vector<AccuracyReport> reports(predictors.size());
  for (size_t i = 0; i < queries.size(); ++i) {
    LabelledQuery labelled;
    KSTEP_RETURN_IF_ERROR(labelled.Set(queries[i], stop));
    AccuracyReport baseline;
    for (size_t p = 0; p < predictors.size(); ++p) {
      const AccuracyReport one =
          labelled.JudgeScores(scores[p][i], KindOfState(first + i), ties[i]);
      if (p == 0) baseline = one;
      reports[p] += Beside(one, baseline);
    }
  }
  return reports;
}

// The vertices and edges of its largest problem.
size_t LargestSize(const ProblemSource& source) {
  const double nodes = source.distribution.nodes.high;
  size_t size =
      source.own.empty() ? nodes * (1 + LargestDegree(source.distribution, nodes) / 2) : 0;
  for (const auto& problem : source.own) {
    size = std::max(size, problem->variables() + problem->graph().edges());
  }
  return size;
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
  KSTEP_ASSIGN_OR_RETURN(const auto reports, Compare({&predictor, 1}, states, threads, stop));
  return reports[0];
}

absl::StatusOr<std::vector<AccuracyReport>> Compare(std::span<const Predictor> predictors,
                                                    const DrawOptions& states, int threads,
                                                    const StopCheck& stop) {
  KSTEP_RETURN_IF_ERROR(Check(states));
  KSTEP_ASSIGN_OR_RETURN(threads, ChooseThreads(threads));
  const size_t count = 2 * states.count * std::max<size_t>(states.source.own.size(), 1);
  size_t batch = 1;
  for (const Predictor& predictor : predictors) {
    batch = std::max(batch, predictor.BatchSize(LargestSize(states.source)));
  }
  std::mutex mutex;
  std::vector<AccuracyReport> totals(predictors.size());
  const auto add = [&](size_t i, const StopCheck& stop_item) -> absl::Status {
    KSTEP_ASSIGN_OR_RETURN(
        const std::vector<AccuracyReport> reports,
        CompareOn(predictors, states, i * batch, std::min(count, (i + 1) * batch), stop_item));
    const std::lock_guard lock(mutex);
    for (size_t p = 0; p < totals.size(); ++p) totals[p] += reports[p];
    return absl::OkStatus();
  };
  KSTEP_RETURN_IF_ERROR(ThreadPool(threads).ForEach((count + batch - 1) / batch, add, stop));
  return totals;
}

absl::StatusOr<AccuracyReport> Evaluate(std::span<const OwnedQuery> queries, Scorer scorer,
                                        absl::FunctionRef<std::string(size_t i)> where,
                                        uint64_t seed, int threads, const StopCheck& stop) {
  KSTEP_ASSIGN_OR_RETURN(threads, ChooseThreads(threads));
  std::mutex mutex;
  AccuracyReport total;
  const auto add = [&](size_t i, const StopCheck& stop_item) -> absl::Status {
    const absl::StatusOr<std::vector<double>> scores = scorer(i);
    LabelledQuery labelled;
    const absl::Status status =
        scores.ok() ? labelled.Set(queries[i].view(), stop_item) : scores.status();
    if (!status.ok()) return At(where(i), status);
    const AccuracyReport one =
        labelled.JudgeScores(*scores, StateKind::kMixed, Random({kReportStream, seed, i}));
    const std::lock_guard lock(mutex);
    total += one;
    return absl::OkStatus();
  };
  KSTEP_RETURN_IF_ERROR(ThreadPool(threads).ForEach(queries.size(), add, stop));
  return total;
}

}  // namespace kstep
