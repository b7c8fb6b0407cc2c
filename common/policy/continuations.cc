#include "common/policy/continuations.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

namespace kstep {
namespace {

// A hub joins only the continuation that starts from it. Otherwise each would pay for all its
// edges.
constexpr uint32_t kLeastHubDegree = 64;
constexpr uint32_t kHubFactor = 8;  // Times the mean degree.

// Follows one state's continuations. It keeps its memory from one state to the next.
class Continuations {
 public:
  struct Row {
    double own;       // The value of the best part of its own continuation.
    double bound;     // The most that any continuation's best part with this row is worth.
    double full;      // The same of whole continuations.
    uint32_t length;  // Of its own best part.
    uint32_t votes;   // How many of the best parts that tie for first place have it.
  };

  void Follow(const States& states, size_t state) {
    Load(states, state);
    for (Vertex start = 0; start < rows.size(); ++start) FollowFrom(start);
    best = std::ranges::max(rows, {}, &Row::own).own;
    best_full = std::ranges::max(rows, {}, &Row::full).full;
    voters = 0;
    for (Vertex start = 0; start < rows.size(); ++start) {
      if (rows[start].own < best - states.scales[state].tolerance) continue;
      ++voters;
      for (uint32_t i = 0; i < rows[start].length; ++i) ++rows[sets_[start * steps_ + i]].votes;
    }
  }

  std::vector<Row> rows;
  double best = 0, best_full = 0;
  uint32_t voters = 0;

 private:
  void Load(const States& states, size_t state) {
    const std::span<const double> gains = states.Of(state, states.gains);
    const size_t n = gains.size();
    gains_ = gains.data();
    offsets_ = &states.offsets[states.starts[state]];
    neighbors_ = states.neighbors.data();
    couplings_ = states.couplings.data();
    steps_ = std::min<size_t>(states.steps_left[state], n);
    const uint32_t hub =
        std::max<size_t>(kLeastHubDegree, kHubFactor * (offsets_[n] - offsets_[0]) / n);
    idle_.resize(n);
    order_.clear();
    for (Vertex v = 0; v < n; ++v) {
      idle_[v] = offsets_[v + 1] - offsets_[v] > hub ? -INFINITY : gains[v];
      if (idle_[v] > -INFINITY) order_.push_back(v);
    }
    std::ranges::sort(order_, {}, [&](Vertex v) { return std::pair(-gains[v], v); });
    now_ = idle_;
    rows.assign(n, {-INFINITY, -INFINITY, -INFINITY, 0, 0});
    sets_.resize(n * steps_);
  }

  void FollowFrom(Vertex start) {
    Vertex* const set = &sets_[start * steps_];
    Row& own = rows[start];
    size_t size = 0, drawn = 0;
    double value = gains_[start];
    for (Vertex v = start;;) {
      set[size++] = v;
      if (value > own.own) own.own = value, own.length = size;
      if (size == steps_) break;
      now_[v] = -INFINITY;
      if (drawn_.size() <= drawn + offsets_[v + 1] - offsets_[v]) {
        drawn_.resize(2 * (drawn + offsets_[v + 1] - offsets_[v] + 1));
      }
      for (uint32_t edge = offsets_[v]; edge < offsets_[v + 1]; ++edge) {
        now_[neighbors_[edge]] -= 2 * couplings_[edge];
        drawn_[drawn] = neighbors_[edge];
        drawn += couplings_[edge] < 0;
      }
      v = Next(drawn);
      if (now_[v] == -INFINITY) break;
      value += now_[v];
    }
    for (size_t i = 0; i < size; ++i) {
      const Vertex v = set[i];
      if (i < own.length) rows[v].bound = std::max(rows[v].bound, own.own);
      rows[v].full = std::max(rows[v].full, value);
      now_[v] = idle_[v];
      if (i + 1 == steps_) break;
      for (uint32_t edge = offsets_[v]; edge < offsets_[v + 1]; ++edge) {
        now_[neighbors_[edge]] = idle_[neighbors_[edge]];
      }
    }
  }

  // The row that gains most now. Of equals, it prefers one that the latest flips have helped.
  Vertex Next(size_t drawn) const {
    Vertex next = 0;
    double most = -INFINITY;
    const auto see = [&](Vertex v) {
      next = now_[v] > most ? v : next;
      most = std::max(most, now_[v]);
    };
    for (size_t i = drawn; i-- > 0;) see(drawn_[i]);
    // No other row gains more than it did at first.
    for (size_t i = 0; i < order_.size() && idle_[order_[i]] > most; ++i) see(order_[i]);
    return next;
  }

  const double* gains_ = nullptr;
  const uint32_t* offsets_ = nullptr;
  const Vertex* neighbors_ = nullptr;
  const double* couplings_ = nullptr;
  size_t steps_ = 0;
  std::vector<double> idle_;   // Each row's gain before any flip; −∞ for a hub.
  std::vector<double> now_;    // The same after the flips so far; −∞ for a row that is flipped.
  std::vector<Vertex> order_;  // By falling idle_.
  std::vector<Vertex> drawn_;  // Rows whose gain a flip has raised.
  std::vector<Vertex> sets_;   // Each row's continuation.
};

}  // namespace

void WriteContinuations(const States& states, size_t state, float* inputs, size_t stride) {
  thread_local Continuations kept;
  Continuations& found = kept;
  found.Follow(states, state);
  const auto [typical, tolerance] = states.scales[state];
  const auto scaled = [unit = 1 / typical](double value, double bound) {
    return static_cast<float>(std::clamp(value * unit, -bound, bound));
  };
  for (const auto& [own, bound, full, length, votes] : found.rows) {
    float* input = std::exchange(inputs, inputs + stride);
    *input++ = scaled((own - found.best) / 2, 8);
    *input++ = scaled((bound - found.best) / 2, 8);
    *input++ = scaled((full - found.best_full) / 2, 8);
    *input++ = scaled(4 * (bound - found.best), 1);
    *input++ = own >= found.best - tolerance;
    *input++ = votes > 0;
    *input++ = full >= found.best_full - tolerance;
    *input++ = static_cast<float>(votes) / found.voters;
    *input++ = static_cast<float>(length) / states.steps_left[state];
    *input++ = scaled((found.best - found.best_full) / 2, 2);
  }
}

}  // namespace kstep
