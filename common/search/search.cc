#include "common/search/search.h"

#include <algorithm>
#include <limits>
#include <memory>

#include "common/base/status.h"
#include "common/search/fixed_point.h"
#include "common/search/planner.h"
#include "common/search/settle.h"

namespace kstep {
namespace {

using search::Goal;
using Value = search::FixedPointState::Value;

absl::Status CheckSize(size_t free, int k, bool exactly) {
  if (k < 1 || k > kMaxFlips) return Invalid("k: must be from 1 to the limit of ", kMaxFlips);
  if (free < (exactly ? k : 1)) {
    return Invalid("k: too few free vertices (", free, ") to flip ", exactly ? k : 1);
  }
  return absl::OkStatus();
}

// The search in 64 bits, which settles most queries.
class Searcher {
 public:
  search::FixedPointState& state() { return state_; }

  absl::Status Find(Goal goal, const StopCheck& stop, Label* label) {
    const search::Subproblem<Value>& subproblem = state_.subproblem();
    const Value tolerance = subproblem.scale.tolerance;
    const Value least = goal == Goal::kOneSet ? tolerance + 1 : search::kLowest<Value>;
    KSTEP_RETURN_IF_ERROR(planner_.Solve(subproblem, goal, least, stop, &sets_));
    label->improvement = state_.ToDouble(sets_.best);
    label->trajectory.clear();
    if (sets_.best < least) return absl::OkStatus();
    for (const Vertex v : sets_.set) label->trajectory.push_back(state_.Original(v));
    if (goal == Goal::kOneSet) return absl::OkStatus();
    label->first_moves.resize(sets_.values.size());
    size_t count = 0;
    for (Vertex v = 0; v < sets_.values.size(); ++v) {
      label->first_moves[count] = state_.Original(v);
      count += sets_.values[v] >= sets_.best - tolerance;
    }
    label->first_moves.resize(count);
    for (Vertex v = 0; goal == Goal::kMoveValues && v < sets_.values.size(); ++v) {
      label->move_values[state_.Original(v)] = state_.ToDouble(sets_.values[v]);
    }
    return absl::OkStatus();
  }

  // How close two values must be to seem tied, in the units of the problem's graph.
  double Blur() const { return state_.ToDouble(state_.subproblem().scale.tolerance); }

  // Whether all that seems tied does tie.
  bool Resolves(const Query& query) const {
    constexpr double kSlack = 4;
    return Blur() <= kSlack * query.problem->tolerance(query.k);
  }

  std::vector<Vertex> FreeVertices() const {
    std::vector<Vertex> free(state_.subproblem().vertices());
    for (Vertex v = 0; v < free.size(); ++v) free[v] = state_.Original(v);
    return free;
  }

 private:
  search::FixedPointState state_;
  search::Planner<Value> planner_;
  search::BestSets<Value> sets_;
};

// Allocating would take longer than a small search, so each thread keeps a searcher from one to the
// next. A large search gives its memory back.
template <typename Use>
absl::Status WithSearcher(size_t size, Use use) {
  constexpr size_t kLargestKept = 1 << 14;
  thread_local std::unique_ptr<Searcher> kept;
  std::unique_ptr<Searcher> searcher = kept ? std::move(kept) : std::make_unique<Searcher>();
  absl::Status status = use(*searcher);
  if (size <= kLargestKept) kept = std::move(searcher);
  return status;
}

template <typename Use>
absl::Status WithQueryLoaded(const Query& query, Use use) {
  KSTEP_RETURN_IF_ERROR(Check(query));
  const Graph& graph = query.problem->graph();
  return WithSearcher(graph.vertices() + graph.edges(), [&](Searcher& searcher) {
    searcher.state().Load(query);
    return use(searcher);
  });
}

// Values are in the units of the problem's graph.
absl::Status LabelLoaded(const Query& query, Searcher& searcher, const StopCheck& stop,
                         Label* label) {
  // Where the weights are rounded, move values may be off by this share of the smallest weight.
  constexpr double kCloseEnough = 1e-6;
  const bool all = query.with_move_values;
  label->move_values.assign(all ? query.sides.size() : 0, -std::numeric_limits<double>::infinity());
  const bool rounded = query.problem->precision() == Problem::Precision::kRounded;
  if (all && searcher.Blur() > rounded * kCloseEnough * query.problem->smallest()) {
    return search::Settle(query, searcher.FreeVertices(), all, stop, label);
  }
  KSTEP_RETURN_IF_ERROR(searcher.Find(all ? Goal::kMoveValues : Goal::kFirstMoves, stop, label));
  if (searcher.Resolves(query)) return absl::OkStatus();
  KSTEP_RETURN_IF_ERROR(search::Settle(query, label->first_moves, false, stop, label));
  if (!all) return absl::OkStatus();
  for (const Vertex v : label->first_moves) label->move_values[v] = label->improvement;
  return absl::OkStatus();
}

}  // namespace

absl::Status Check(const Query& query) {
  const Vertex n = query.problem->variables();
  if (query.sides.size() != n) {
    return Invalid("sides: has ", query.sides.size(), " entries for ", n, " vertices");
  }
  uint8_t bits = 0;
  for (const uint8_t side : query.sides) bits |= side;
  if (bits > 1) return Invalid("sides: has an entry that is neither 0 nor 1");
  for (const Vertex v : query.frozen) {
    if (v >= n) return Invalid("frozen: vertex ", v, " is not below ", n);
  }
  size_t free = n;
  if (!query.frozen.empty()) {
    std::vector<bool> frozen(n);
    for (const Vertex v : query.frozen) {
      free -= !frozen[v];
      frozen[v] = true;
    }
  }
  return CheckSize(free, query.k, query.exactly);
}

absl::Status FindLabel(const Query& query, Label* label, const StopCheck& stop) {
  KSTEP_RETURN_IF_ERROR(WithQueryLoaded(
      query, [&](Searcher& searcher) { return LabelLoaded(query, searcher, stop, label); }));
  label->improvement = query.problem->Improvement(label->improvement);
  for (double& value : label->move_values) value = query.problem->Improvement(value);
  return absl::OkStatus();
}

absl::Status FindLabel(const Landscape& landscape, int k, bool exactly, Label* label,
                       const StopCheck& stop) {
  KSTEP_RETURN_IF_ERROR(CheckSize(landscape.gains.size(), k, exactly));
  label->move_values.clear();
  const size_t edges = (landscape.offsets.back() - landscape.offsets.front()) / 2;
  return WithSearcher(landscape.gains.size() + edges, [&](Searcher& searcher) {
    searcher.state().Load(landscape, k, exactly);
    return searcher.Find(Goal::kFirstMoves, stop, label);
  });
}

absl::Status FindImprovement(const Query& query, std::vector<Vertex>* flips,
                             const StopCheck& stop) {
  Label label;
  KSTEP_RETURN_IF_ERROR(WithQueryLoaded(query, [&](Searcher& searcher) {
    return searcher.Resolves(query) ? searcher.Find(Goal::kOneSet, stop, &label)
                                    : LabelLoaded(query, searcher, stop, &label);
  }));
  flips->clear();
  if (label.improvement > query.problem->tolerance(query.k)) *flips = std::move(label.trajectory);
  return absl::OkStatus();
}

double SearchMemory(double vertices, double edges, bool has_linear_terms, int k) {
  // Only vertices that have a term get as far as branch and bound, whose table is capped.
  const double searched = has_linear_terms ? vertices : std::min(vertices, 2 * edges);
  const double table = std::min((k + 1.0) * (searched + k), 0x1p20 + searched / 2);
  return 90 * vertices + 200 * searched + 48 * table + 250 * edges;
}

}  // namespace kstep
