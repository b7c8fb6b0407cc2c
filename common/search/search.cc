#include "common/search/search.h"

#include <algorithm>
#include <limits>

#include "common/base/status.h"
#include "common/search/free_state.h"
#include "common/search/planner.h"
#include "common/search/problem.h"
#include "common/search/scale.h"

namespace kstep {

using search::Goal;
using search::Problem;
using search::Value;

namespace {

absl::Status CheckSize(size_t free, int k, bool exactly) {
  if (k < 1 || k > kMaxFlips) return Invalid("k: must be from 1 to the limit of ", kMaxFlips);
  if (free < (exactly ? k : 1)) {
    return Invalid("k: too few free vertices (", free, ") to flip ", exactly ? k : 1);
  }
  return absl::OkStatus();
}

// A sum of whole weights can pass what a double holds. Wrapping on the way does no harm.
Value WholeGain(const Query& query, Vertex v) {
  const auto neighbors = query.graph->neighbors(v);
  const auto weights = query.graph->weights(v);
  uint64_t gain = 0;
  for (size_t i = 0; i < neighbors.size(); ++i) {
    gain += static_cast<Value>(Coupling(weights[i], query.sides[v], query.sides[neighbors[i]]));
  }
  return static_cast<Value>(gain);
}

}  // namespace

absl::Status Check(const Query& query) {
  const Vertex n = query.graph->vertices();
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

// Brings a state into fixed point, and reads the answer back.
class Searcher::Engine {
 public:
  absl::Status Load(const Landscape& landscape, int k, bool exactly) {
    const size_t n = landscape.gains.size();
    KSTEP_RETURN_IF_ERROR(CheckSize(n, k, exactly));
    k = static_cast<int>(std::min<size_t>(k, n));
    KSTEP_ASSIGN_OR_RETURN(const search::Scale scale, search::ChooseScale(landscape, k));
    reduced_ = false;
    gains_.resize(n);
    for (size_t v = 0; v < n; ++v) gains_[v] = scale.Fixed(landscape.gains[v]);
    problem_ = {gains_, landscape.offsets, landscape.neighbors, landscape.couplings, scale, k,
                exactly};
    return absl::OkStatus();
  }

  absl::Status Load(const Query& query) {
    KSTEP_RETURN_IF_ERROR(Check(query));
    state_.Load(query);
    KSTEP_RETURN_IF_ERROR(Load(state_.landscape(), query.k, query.exactly));
    reduced_ = !query.frozen.empty();
    const double largest_sum = state_.landscape().largest_weight * query.graph->vertices();
    if (problem_.scale.tolerance == 0 && largest_sum > search::kLargestWhole) {
      for (size_t i = 0; i < gains_.size(); ++i) gains_[i] = WholeGain(query, state_.Original(i));
    }
    return absl::OkStatus();
  }

  // With kOneSet it may find no set, if none improves.
  absl::Status Solve(Goal goal, const StopCheck& stop) {
    const Value least = goal == Goal::kOneSet ? problem_.scale.tolerance + 1 : search::kLowest;
    return planner_.Solve(problem_, goal, least, stop, &answer_);
  }

  void ReadSet(std::vector<Vertex>* set) const {
    *set = answer_.set;
    Rename(*set);
  }

  void ReadLabel(Label* label) const {
    label->improvement = problem_.scale.Real(answer_.best);
    ReadSet(&label->trajectory);
    const Value least = answer_.best - problem_.scale.tolerance;
    label->first_moves.resize(answer_.values.size());
    size_t count = 0;
    for (Vertex v = 0; v < answer_.values.size(); ++v) {
      label->first_moves[count] = v;
      count += answer_.values[v] >= least;
    }
    label->first_moves.resize(count);
    Rename(label->first_moves);
    label->move_values.clear();
  }

  void ReadMoveValues(Vertex vertices, std::vector<double>* values) const {
    values->assign(vertices, -std::numeric_limits<double>::infinity());
    for (Vertex i = 0; i < answer_.values.size(); ++i) {
      const Vertex v = Original(i);
      (*values)[v] = problem_.scale.Real(answer_.values[i]);
    }
  }

  bool Improves() const { return answer_.best > problem_.scale.tolerance; }

 private:
  // The caller's number for one of the answer's vertices.
  Vertex Original(Vertex v) const { return reduced_ ? state_.Original(v) : v; }

  void Rename(std::vector<Vertex>& vertices) const {
    if (!reduced_) return;
    for (Vertex& v : vertices) v = Original(v);
  }

  search::FreeState state_;
  std::vector<Value> gains_;
  Problem problem_;
  search::Planner planner_;
  search::Answer answer_;
  bool reduced_ = false;  // The problem leaves out a query's frozen vertices.
};

Searcher::Searcher() : engine_(std::make_unique<Engine>()) {}
Searcher::Searcher(Searcher&&) noexcept = default;
Searcher& Searcher::operator=(Searcher&&) noexcept = default;
Searcher::~Searcher() = default;

absl::Status Searcher::Search(const Landscape& landscape, int k, bool exactly, Label* label,
                              const StopCheck& stop) {
  KSTEP_RETURN_IF_ERROR(engine_->Load(landscape, k, exactly));
  KSTEP_RETURN_IF_ERROR(engine_->Solve(Goal::kFirstMoves, stop));
  engine_->ReadLabel(label);
  return absl::OkStatus();
}

absl::Status Searcher::Search(const Query& query, Label* label, const StopCheck& stop) {
  KSTEP_RETURN_IF_ERROR(engine_->Load(query));
  KSTEP_RETURN_IF_ERROR(
      engine_->Solve(query.with_move_values ? Goal::kMoveValues : Goal::kFirstMoves, stop));
  engine_->ReadLabel(label);
  if (query.with_move_values) engine_->ReadMoveValues(query.graph->vertices(), &label->move_values);
  return absl::OkStatus();
}

absl::Status Searcher::FindImprovement(const Cut& cut, int k, std::vector<Vertex>* flips,
                                       const StopCheck& stop) {
  flips->clear();
  if (cut.graph().vertices() == 0) return absl::OkStatus();
  KSTEP_RETURN_IF_ERROR(engine_->Load({&cut.graph(), cut.sides(), k}));
  KSTEP_RETURN_IF_ERROR(engine_->Solve(Goal::kOneSet, stop));
  if (engine_->Improves()) engine_->ReadSet(flips);
  return absl::OkStatus();
}

}  // namespace kstep
