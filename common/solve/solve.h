// Finds a large cut of a graph in the time given. docs/solving.md describes the methods.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>

#include "absl/status/statusor.h"
#include "common/base/names.h"
#include "common/graph/cut.h"
#include "common/policy/model.h"
#include "common/solve/budget.h"

namespace kstep {

enum class Method { kSweep, kAnneal, kTabu, kGreedy, kLookahead, kPolicy };
inline auto Names(Method) {
  return std::array{"sweep", "anneal", "tabu", "greedy", "lookahead", "policy"};
}

inline bool NeedsModel(Method method) {
  return method == Method::kSweep || method == Method::kPolicy;
}

inline constexpr int kMaxSolveThreads = 1024;

double SteadySeconds();

struct SolveOptions {
  Method method = Method::kAnneal;
  // The search ends at the first of these. With steps alone, the answer depends only on the graph
  // and the options.
  double seconds = 1;
  int64_t steps = kNoStepLimit;  // For each thread: sweeps, or flips for the methods with none.
  std::optional<double> target;
  std::stop_token stop;

  int threads = 1;
  bool spare_memory = false;  // Use fewer threads if each needs a lot for so large a graph.
  uint64_t seed = 1;
  Sides start;  // If not empty, the answer is at least as good.

  // For kSweep and kAnneal.
  bool reduce = true;  // Remove the vertices that can be settled exactly.
  bool merge = true;   // Combine replicas.

  const Model* model = nullptr;  // For kSweep and kPolicy.
  int k = 3;                     // For kLookahead and kPolicy.

  // Told of each better cut, on any thread but on one at a time.
  std::function<void(double cut)> on_improvement;
  SecondsClock clock = SteadySeconds;
};

// Why a search ended. kOptimal means that no better cut exists.
enum class Ending { kTime, kSteps, kTarget, kOptimal, kInterrupted };
inline auto Names(Ending) {
  return std::array{"time_limit", "steps", "target", "optimal", "interrupted"};
}

struct Solution {
  Sides sides;     // No single flip improves them.
  double cut = 0;  // Recomputed from the sides.
  double seconds = 0;
  int64_t steps = 0;  // Of all threads together.
  int threads = 1;
  Ending ending = Ending::kTime;
};

// An error names the option that is wrong, as its flag. Solve checks too; this needs no graph.
absl::Status CheckOptions(const SolveOptions& options);

absl::StatusOr<Solution> Solve(const Graph& graph, const SolveOptions& options);

}  // namespace kstep
