// The cost of one k-flip decision at a local optimum, on one core: the network, our exact search
// and plain enumeration. A case is named DECIDER/n/k; the graphs are Erdős–Rényi with p = 0.15.
#include <cmath>
#include <limits>

#include "benchmark/benchmark.h"
#include "common/base/status.h"
#include "common/evaluation/draw.h"
#include "common/graph/cut.h"
#include "common/policy/highway_network.h"
#include "common/search/search.h"
#include "common/settings/settings.h"

namespace kstep {
namespace {

// Enumeration is left out where it would visit more sets than this.
constexpr double kMostSets = 2e8;

template <typename Decide>
void Time(benchmark::State& timer, Decide decide) {
  const int nodes = timer.range(0);
  Random random({kReportStream});
  std::vector<std::pair<Problem, Sides>> states(std::max(8, 400'000 / (nodes * nodes)));
  for (auto& [problem, sides] : states) {
    problem = Problem(GenerateGraph({.nodes = {nodes}}, random));
    sides = DrawSides(problem, StateKind::kLocal, random);
  }
  size_t next = 0;
  for (auto _ : timer) {
    const auto& [problem, sides] = states[next++ % states.size()];
    benchmark::DoNotOptimize(decide(problem, sides, static_cast<int>(timer.range(1))));
  }
}

// Its cost does not depend on its weights, so it needs no training for each k.
void Network(benchmark::State& timer) {
  const Settings settings = *FromText({{"k", std::to_string(timer.range(1))}});
  const HighwayNetwork network(settings.shape());
  const std::vector<float> weights = *network.InitialWeights(1);
  States state;
  Time(timer, [&](const Problem& problem, const Sides& sides, int k) {
    state.Clear();
    state.Add(problem, sides, {}, k);
    return network.Scores(weights, state);
  });
}

void Search(benchmark::State& timer) {
  Label label;
  Time(timer, [&](const Problem& problem, const Sides& sides, int k) {
    KSTEP_CHECK(FindLabel({&problem, sides, k}, &label).ok());
    return label.improvement;
  });
}

// The best value of a set of at most k vertices from `first` on. Gains are kept up to date, so the
// last vertex of a set costs one comparison.
double BestSet(Cut& cut, Vertex first, int k) {
  double best = -std::numeric_limits<double>::infinity();
  for (Vertex v = first; v < cut.graph().vertices(); ++v) {
    double value = cut.gains()[v];
    if (k > 1) {
      cut.Flip(v);
      value += std::max(0.0, BestSet(cut, v + 1, k - 1));
      cut.Flip(v);
    }
    best = std::max(best, value);
  }
  return best;
}

void Enumeration(benchmark::State& timer) {
  Time(timer, [](const Problem& problem, const Sides& sides, int k) {
    Cut cut(problem.graph(), sides);
    return BestSet(cut, 0, k);
  });
}

void Cases(auto* cases, double most_sets) {
  for (const int n : {20, 100, 500}) {
    double sets = 1;
    for (int k = 1; k <= 8; ++k) {
      sets = sets * (n - k + 1) / k;
      if (sets <= most_sets) cases->Args({n, k});
    }
  }
  cases->Unit(benchmark::kMicrosecond);
}

BENCHMARK(Network)->Apply([](auto* cases) { Cases(cases, INFINITY); });
BENCHMARK(Search)->Apply([](auto* cases) { Cases(cases, INFINITY); });
BENCHMARK(Enumeration)->Apply([](auto* cases) { Cases(cases, kMostSets); });

}  // namespace
}  // namespace kstep

BENCHMARK_MAIN();
