#include "common/search/hubs.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/base/status.h"
#include "common/search/planner.h"
#include "common/search/shortlist.h"

namespace kstep::search {
namespace {

// Bit i says whether hub i flips.
using Choice = uint32_t;

template <typename Value>
class HubSearch {
 public:
  HubSearch(const Subproblem<Value>& problem, std::span<const Vertex> hubs, const StopCheck& stop,
            BestSets<Value>& answer)
      : problem_(problem), hubs_(hubs), stop_(stop), answer_(answer) {
    others_.Reset(problem);
    others_.Remove(hubs);
    rest_ = others_.Restrict();
  }

  // Improves the answer with the sets that hold just these hubs and are worth `least`. Of those
  // that hold other vertices too, it returns the best value, and counts all within `slack` as tied.
  absl::StatusOr<Value> Try(Choice choice, Goal goal, Value least, Value slack) {
    if (stop_ && stop_()) return Stopped();
    const Value base = Flip(choice);
    rest_.k = problem_.k - static_cast<int>(set_.size());
    if (!set_.empty() && (rest_.k == 0 || !problem_.exactly)) Offer(base);
    if (rest_.k == 0) return kLowest<Value>;
    rest_.gains = gains_;
    rest_.scale.tolerance = slack;
    KSTEP_RETURN_IF_ERROR(planner_.Solve(rest_, goal, least - base, stop_, &part_));
    if (part_.best == kLowest<Value>) return kLowest<Value>;
    for (size_t v = 0; goal != Goal::kOneSet && v < gains_.size(); ++v) {
      Raise(others_.vertices()[v], base + part_.values[v]);
    }
    for (const Vertex v : part_.set) set_.push_back(others_.vertices()[v]);
    Offer(base + part_.best);
    return base + part_.best;
  }

 private:
  // Sets set_ and gains_, and returns the value of the hubs alone.
  Value Flip(Choice choice) {
    all_gains_.assign(problem_.gains.begin(), problem_.gains.end());
    set_.clear();
    Value value = 0;
    for (; choice != 0; choice &= choice - 1) {
      const Vertex hub = set_.emplace_back(hubs_[std::countr_zero(choice)]);
      value += all_gains_[hub];
      for (uint32_t i = problem_.offsets[hub]; i < problem_.offsets[hub + 1]; ++i) {
        all_gains_[problem_.neighbors[i]] += problem_.bonuses[i];
      }
    }
    gains_.clear();
    for (const Vertex v : others_.vertices()) gains_.push_back(all_gains_[v]);
    return value;
  }

  // set_ is worth `value`.
  void Offer(Value value) {
    for (const Vertex v : set_) Raise(v, value);
    if (value <= answer_.best) return;
    answer_.best = value;
    answer_.set = set_;
  }

  void Raise(Vertex v, Value value) { answer_.values[v] = std::max(answer_.values[v], value); }

  const Subproblem<Value>& problem_;
  const std::span<const Vertex> hubs_;
  const StopCheck& stop_;
  BestSets<Value>& answer_;
  Shortlist<Value> others_;
  Subproblem<Value> rest_;
  Planner<Value> planner_{/*splits_hubs=*/false};
  BestSets<Value> part_;
  std::vector<Value> all_gains_;
  std::vector<Value> gains_;
  std::vector<Vertex> set_;
};

}  // namespace

std::vector<Vertex> FindHubs(std::span<const uint32_t> offsets) {
  constexpr size_t kMostHubs = 10;
  // It also leaves more than kMaxFlips other vertices.
  constexpr double kLeastDegree = kMaxFlips + kMostHubs;
  const double least = std::max(kLeastDegree, std::sqrt(8.0 * offsets.back()));
  const auto degree = [&](Vertex v) { return offsets[v + 1] - offsets[v]; };
  std::vector<Vertex> hubs;
  for (Vertex v = 0; v + 1 < offsets.size(); ++v) {
    if (degree(v) >= least) hubs.push_back(v);
  }
  std::ranges::stable_sort(hubs, std::ranges::greater(), degree);
  hubs.resize(std::min(hubs.size(), kMostHubs));
  return hubs;
}

template <typename Value>
absl::Status SolveAroundHubs(const Subproblem<Value>& problem, std::span<const Vertex> hubs,
                             Goal goal, Value least, const StopCheck& stop,
                             BestSets<Value>* answer) {
  *answer = {.values = std::vector<Value>(problem.vertices(), kLowest<Value>)};
  HubSearch search(problem, hubs, stop, *answer);
  const Value tolerance = problem.scale.tolerance;
  std::vector<Value> bests(size_t{1} << hubs.size(), kLowest<Value>);
  for (Choice choice = 0; choice < bests.size(); ++choice) {
    if (std::popcount(choice) > problem.k) continue;
    const bool all = goal == Goal::kMoveValues;
    const Value floor = all ? kLowest<Value> : std::max(least, answer->best) - tolerance;
    KSTEP_ASSIGN_OR_RETURN(bests[choice], search.Try(choice, all ? goal : Goal::kOneSet, floor, 0));
  }
  // Ties are measured from the best of all, which is only now known.
  const Value tied = answer->best - tolerance;
  for (Choice choice = 0; goal == Goal::kFirstMoves && choice < bests.size(); ++choice) {
    if (bests[choice] < tied) continue;
    KSTEP_RETURN_IF_ERROR(search.Try(choice, goal, tied, bests[choice] - tied).status());
  }
  return absl::OkStatus();
}

template absl::Status SolveAroundHubs(const Subproblem<int64_t>&, std::span<const Vertex>, Goal,
                                      int64_t, const StopCheck&, BestSets<int64_t>*);
template absl::Status SolveAroundHubs(const Subproblem<Exact>&, std::span<const Vertex>, Goal,
                                      Exact, const StopCheck&, BestSets<Exact>*);

}  // namespace kstep::search
