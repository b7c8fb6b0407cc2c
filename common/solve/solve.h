// Finds a good answer to a problem in the time given. docs/solving.md describes the methods.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "common/base/stop.h"
#include "common/graph/problem.h"
#include "common/policy/model.h"

namespace kstep {

// kAuto shares the budget between kSweep and kWalk. Its steps are sweeps, or as much of a walk as
// costs the same.
enum class Method { kAuto, kSweep, kWalk, kAnneal, kTabu, kGreedy, kLookahead, kPolicy };
inline auto Names(Method) {
  return std::array{"auto", "sweep", "walk", "anneal", "tabu", "greedy", "lookahead", "policy"};
}

inline constexpr int kMaxSolveThreads = 1024;
inline constexpr int kMaxSamples = 100'000;
inline constexpr double kMaxSampleValues = 1e9;  // Samples times variables.

// Seconds since some fixed moment.
double SteadySeconds();

struct SolveOptions {
  Method method = Method::kAuto;

  // The search ends at the first of these. With neither time nor steps, it has one second.
  std::optional<double> time_limit;  // In seconds, and may be infinite.
  // For each search: sweeps, or flips for the methods with none. With steps alone, the answer
  // depends only on the problem and the options.
  std::optional<int64_t> steps;
  std::optional<double> target;  // An objective that is good enough.
  StopCheck stop;                // Asked on the calling thread, every few milliseconds.

  // Independent searches, or on a huge graph, threads that share one. 0 means one for each core, or
  // just one with `steps`.
  int threads = 0;
  int most_cores = kMaxSolveThreads;  // To run them on, for a caller that shares the machine.
  uint64_t seed = 1;
  std::vector<Sides> starts;  // The answer is at least as good as each.
  Sides fixed;                // Empty, or for each variable the side to hold it on, or kFree.
  int samples = 1;            // How many distinct answers to return.

  // For kAuto, kSweep, kWalk, kAnneal and kTabu.
  bool reduce = true;  // Settle exactly all that can be.
  bool merge = true;   // Combine the answers of replicas and runs.

  // For kAuto, kSweep, kWalk and kPolicy, in place of the built-in one of its kind.
  const Model* model = nullptr;
  int k = 3;  // For kLookahead and kPolicy.

  // Told of each better objective, on any thread but on one at a time.
  std::function<void(double objective)> on_improvement;
  std::function<double()> clock = SteadySeconds;  // An argument, so that tests need not sleep.
};

// Why a search ended. kOptimal is a proof, in exact arithmetic, that no answer is better.
// kPrecision is the same proof on weights whose digits past the 35th or so had to be cut off.
enum class Ending { kTime, kSteps, kTarget, kOptimal, kInterrupted, kPrecision };
inline auto Names(Ending) {
  return std::array{"time_limit", "steps", "target", "optimal", "interrupted", "precision"};
}

struct TracePoint {
  double seconds = 0;
  int64_t steps = 0;  // Of the search that found it.
  double objective = 0;
};

struct Solution {
  // The best answer, which no single flip improves. Problem::ValueOf spells a side as users do.
  const Sides& sides() const { return samples.front(); }
  double objective() const { return objectives.front(); }

  // Best first. There are as many as were asked for, unless the problem has fewer or the solve was
  // interrupted. In Max-Cut, a cut and its mirror image are one answer.
  std::vector<Sides> samples;
  std::vector<double> objectives;  // Recomputed from the samples, in the problem's own terms.
  std::vector<TracePoint> trace;   // Each improvement, and then the end.
  double seconds = 0;
  int64_t steps = 0;  // Of all threads together.
  int threads = 1;
  Ending ending = Ending::kTime;
  Method method = Method::kSweep;  // Under kAuto, the one that took the most steps.
};

inline const char* ObjectiveName(const Problem& problem) {
  return problem.maximizes() ? "cut" : "energy";
}

// CSV, with the columns seconds, steps, and cut or energy.
std::string FormatTrace(const Problem& problem, std::span<const TracePoint> trace);

// From a number of seconds, "inf", or text such as "100ms" or "2m".
absl::StatusOr<double> ParseTimeLimit(absl::string_view text);

// The names of the options that mean nothing to this method.
std::vector<std::string> UnusedOptions(Method method);

// Solve checks too; this needs no problem.
absl::Status CheckOptions(const SolveOptions& options);

// A stop is no error: it returns the best so far.
absl::StatusOr<Solution> Solve(const Problem& problem, const SolveOptions& options = {});

// Solves each problem with one search and the whole budget, on `options.threads` cores at once.
// After a stop, the problems that are left get only their first local optimum. `on_solved` is
// called for each, on any thread.
absl::StatusOr<std::vector<Solution>> SolveMany(std::span<const Problem* const> problems,
                                                const SolveOptions& options = {},
                                                const std::function<void()>& on_solved = {});

// About the most memory, in bytes, that a solve with one sample takes beyond its problem.
double SolveMemory(double variables, double couplings, int threads);

}  // namespace kstep
