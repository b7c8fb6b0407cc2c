#include "common/solve/policy_escape.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "common/base/status.h"

namespace kstep {
namespace {

constexpr size_t kWindow = 128;  // Vertices.
constexpr size_t kCentre = 32;   // This many of a window's first need no window of their own.

class WindowedPolicy {
 public:
  WindowedPolicy(const Problem& problem, const LookaheadPolicy& policy, int k)
      : graph_(problem.graph()),
        policy_(policy),
        k_(k),
        scale_(ScaleOf(problem)),
        row_(graph_.vertices(), kOut),
        centre_in_(graph_.vertices()) {}

  // Goes on round the graph from where the last call stopped.
  absl::Status operator()(const Cut& cut, const Budget& budget, std::vector<Vertex>& flips) {
    flips.clear();
    ++call_;
    for (Vertex tried = 0; tried < graph_.vertices() && flips.empty(); ++tried) {
      seed_ = (seed_ + 1) % graph_.vertices();
      if (centre_in_[seed_] == call_ || graph_.degree(seed_) == 0) continue;
      if (budget.Spent()) break;
      ChooseWindow();
      KSTEP_RETURN_IF_ERROR(Follow(StateOfWindow(cut), flips));
    }
    return absl::OkStatus();
  }

 private:
  static constexpr uint32_t kOut = ~uint32_t{0};

  // The vertices nearest to the seed, in ascending order.
  void ChooseWindow() {
    for (const Vertex v : window_) row_[v] = kOut;
    window_ = {seed_};
    row_[seed_] = 0;
    for (size_t next = 0; next < window_.size() && window_.size() < kWindow; ++next) {
      for (const Vertex u : graph_.neighbors(window_[next])) {
        if (window_.size() == kWindow) break;
        if (std::exchange(row_[u], 0) == kOut) window_.push_back(u);
      }
    }
    const size_t centre = window_.size() < kWindow ? window_.size() : kCentre;
    for (size_t i = 0; i < centre; ++i) centre_in_[window_[i]] = call_;
    std::ranges::sort(window_);
    for (size_t i = 0; i < window_.size(); ++i) row_[window_[i]] = i;
  }

  States StateOfWindow(const Cut& cut) const {
    // The problem may have scaled the cut's graph to whole numbers.
    const double factor = graph_.weights()[0] / cut.graph().weights()[0];
    States state;
    state.starts.push_back(window_.size());
    state.steps_left = {static_cast<uint32_t>(std::min<size_t>(k_, window_.size()))};
    state.scales = {scale_};
    for (const Vertex v : window_) {
      state.gains.push_back(factor * cut.gains()[v]);
      for (size_t i = 0; i < graph_.degree(v); ++i) {
        const Vertex u = graph_.neighbors(v)[i];
        if (row_[u] == kOut) continue;
        state.neighbors.push_back(row_[u]);
        state.couplings.push_back(Coupling(graph_.weights(v)[i], cut.sides()[v], cut.sides()[u]));
      }
      state.offsets.push_back(state.neighbors.size());
    }
    return state;
  }

  absl::Status Follow(States state, std::vector<Vertex>& flips) const {
    std::vector<Vertex> free = window_;
    double gain = 0, best_gain = scale_.tolerance;
    size_t best_length = 0;
    while (true) {
      KSTEP_ASSIGN_OR_RETURN(const std::vector<float> scores, policy_.Scores(state));
      const auto move = static_cast<uint32_t>(std::ranges::max_element(scores) - scores.begin());
      flips.push_back(free[move]);
      free.erase(free.begin() + move);
      gain += state.gains[move];
      if (gain > best_gain) {
        best_gain = gain;
        best_length = flips.size();
      }
      if (state.steps_left[0] == 1) break;
      States next;
      next.AddAfterFlip(state, 0, move);
      state = std::move(next);
    }
    flips.resize(best_length);
    return absl::OkStatus();
  }

  const Graph& graph_;
  const LookaheadPolicy& policy_;
  int k_;
  WeightScale scale_;
  std::vector<Vertex> window_;
  std::vector<uint32_t> row_;        // For each vertex, its place in the window.
  std::vector<uint64_t> centre_in_;  // For each vertex, the last call that had it in a centre.
  uint64_t call_ = 0;
  Vertex seed_ = 0;
};

}  // namespace

Escape PolicyEscape(const Problem& problem, const LookaheadPolicy& policy, int k) {
  return WindowedPolicy(problem, policy, k);
}

}  // namespace kstep
