#include "common/graph/descend.h"

#include <cmath>
#include <limits>
#include <vector>

#include "common/graph/cut.h"
#include "common/graph/exact.h"
#include "common/graph/gain_queue.h"

namespace kstep {
namespace {

// In passes over the graph.
constexpr size_t kWorkInOrder = 12;
constexpr size_t kWorkUnasked = 60;
constexpr size_t kWorkBetweenChecks = 1 << 16;  // In edges.

double RoundingError(const Graph& graph, Vertex v) {
  double size = std::abs(graph.linear(v));
  for (const double weight : graph.weights(v)) size += std::abs(weight);
  return size * std::numeric_limits<double>::epsilon() * (graph.degree(v) + 2);
}

// gains(v, gain) says whether flipping v truly gains, given what doubles make of it.
template <typename Gains>
class Descent {
 public:
  Descent(const Graph& graph, Sides& sides, Gains gains, const StopCheck& stop)
      : graph_(graph),
        sides_(sides),
        gains_(gains),
        stop_(stop),
        pass_(graph.vertices() + 2 * graph.edges()),
        next_check_(kWorkUnasked * pass_) {}

  // Visiting in order is quickest, but on a path of rising weights each pass undoes the one before.
  // Steepest descent settles the heavy edges first.
  void Run() {
    while (!FlipInOrder() && !Stopped()) FlipSteepest();
  }

 private:
  // Returns whether it reached a local optimum.
  bool FlipInOrder() {
    std::vector<uint8_t> unsettled(graph_.vertices(), true);
    for (const size_t end = work_ + kWorkInOrder * pass_; work_ < end;) {
      bool flipped = false;
      work_ += 1 + graph_.vertices() / 8;
      for (Vertex v = 0; v < graph_.vertices(); ++v) {
        if (!unsettled[v]) continue;
        unsettled[v] = false;
        work_ += 1 + graph_.degree(v);
        if (!gains_(v, Gain(graph_, sides_, v))) continue;
        sides_[v] ^= 1;
        flipped = true;
        for (const Vertex u : graph_.neighbors(v)) unsettled[u] = true;
      }
      if (!flipped) return true;
    }
    return pass_ == 0;
  }

  void FlipSteepest() {
    Cut cut(graph_, sides_);
    const auto key = [&](Vertex v) {
      return cut.gains()[v] > 0 ? std::bit_cast<int64_t>(cut.gains()[v]) : GainQueue::kAbsent;
    };
    GainQueue queue(graph_.vertices());
    queue.Fill(graph_.vertices(), key);
    while (queue.top_key() != GainQueue::kAbsent && !Stopped()) {
      const Vertex v = queue.Top();
      queue.Set(v, GainQueue::kAbsent);
      work_ += 1 + graph_.degree(v);
      // The gains that the cut keeps may have drifted.
      if (!gains_(v, Gain(graph_, sides_, v))) continue;
      sides_[v] ^= 1;
      cut.Flip(v);
      for (const Vertex u : graph_.neighbors(v)) queue.Set(u, key(u));
    }
  }

  bool Stopped() {
    if (work_ < next_check_) return false;
    if (stop_ && stop_()) return true;
    next_check_ = work_ + kWorkBetweenChecks;
    return false;
  }

  const Graph& graph_;
  Sides& sides_;
  const Gains gains_;
  const StopCheck& stop_;
  const size_t pass_;
  size_t work_ = 0;
  size_t next_check_;
};

bool GainsExactly(const Problem& problem, const Sides& sides, Vertex v) {
  const ExactGraph exact(problem, {&v, 1}, sides, 1);
  const Exact slack = exact.truncated ? 2 * (problem.graph().degree(v) + 1) : 0;
  return Coupling(exact.graph.linear(0), sides[v], 0) > slack;
}

}  // namespace

void Descend(const Problem& problem, Sides& sides, std::span<const uint8_t> fixed,
             const StopCheck& stop) {
  const Graph& graph = problem.graph();
  const double most_error = problem.rounding() * (problem.largest_degree() + 2);
  const auto gains = [&](Vertex v, double gain) {
    if (!fixed.empty() && fixed[v]) return false;
    if (std::abs(gain) >= most_error) return gain > 0;
    const double error = RoundingError(graph, v);
    return std::abs(gain) >= error ? gain > 0 : GainsExactly(problem, sides, v);
  };
  Descent(graph, sides, gains, stop).Run();
}

void Descend(const Graph& graph, Sides& sides) {
  const auto gains = [&](Vertex v, double gain) {
    return gain > 0 && gain > RoundingError(graph, v);
  };
  Descent(graph, sides, gains, [] { return true; }).Run();
}

}  // namespace kstep
