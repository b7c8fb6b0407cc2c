#include "common/solve/solve.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <new>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/search/search.h"
#include "common/solve/solver.h"

namespace kstep {
namespace {

absl::Status CheckFit(const Problem& problem, const SolveOptions& options) {
  const auto fits = [&](const Sides& sides, uint8_t highest) {
    return sides.size() == problem.variables() &&
           std::ranges::all_of(sides, [&](uint8_t side) { return side <= highest; });
  };
  if (!std::ranges::all_of(options.starts, [&](const Sides& start) { return fits(start, 1); })) {
    return Invalid("`start` must give a side to each of the ", problem.variables(), " variables");
  }
  if (!options.fixed.empty() && !fits(options.fixed, kFree)) {
    return Invalid("`fixed` must have an entry for each of the ", problem.variables(),
                   " variables");
  }
  if (static_cast<double>(options.samples) * problem.variables() > kMaxSampleValues) {
    return Invalid("`samples` times the variables is past the limit of ", kMaxSampleValues);
  }
  return absl::OkStatus();
}

}  // namespace

double SteadySeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::string FormatTrace(const Problem& problem, std::span<const TracePoint> trace) {
  std::string text = absl::StrCat("seconds,steps,", ObjectiveName(problem), "\n");
  for (const auto& [seconds, steps, objective] : trace) {
    std::array<char, 32> digits = {};  // The fewest that read back as the same number.
    std::to_chars(digits.begin(), digits.end(), objective);
    absl::StrAppendFormat(&text, "%.6f,%d,%s\n", seconds, steps, digits.data());
  }
  return text;
}

absl::StatusOr<double> ParseTimeLimit(absl::string_view text) {
  double seconds = 0;
  absl::Duration duration;
  if (absl::SimpleAtod(text, &seconds)) return seconds;
  if (absl::ParseDuration(text, &duration)) return absl::ToDoubleSeconds(duration);
  return Invalid("`time_limit`: give a time such as 100ms, 10s or 2m");
}

std::vector<std::string> UnusedOptions(Method method) {
  std::vector<std::string> unused;
  if (!Reduces(method)) unused = {"reduce", "merge"};
  if (method != Method::kAuto && method != Method::kSweep && method != Method::kWalk &&
      method != Method::kPolicy)
    unused.emplace_back("model");
  if (method != Method::kLookahead && method != Method::kPolicy) unused.emplace_back("k");
  return unused;
}

absl::Status CheckOptions(const SolveOptions& options) {
  if (!(options.time_limit.value_or(1) > 0)) return Invalid("`time_limit` must be more than 0");
  if (options.steps.value_or(1) < 1) return Invalid("`steps` must be at least 1");
  if (options.threads < 0 || options.threads > kMaxSolveThreads) {
    return Invalid("`threads` must be from 0 to ", kMaxSolveThreads);
  }
  if (!std::isfinite(options.target.value_or(0))) return Invalid("`target` must be finite");
  if (options.samples < 1 || options.samples > kMaxSamples) {
    return Invalid("`samples` must be from 1 to ", kMaxSamples);
  }
  if (options.k < 1 || options.k > kMaxFlips) return Invalid("`k` must be from 1 to ", kMaxFlips);
  return absl::OkStatus();
}

absl::StatusOr<Solution> Solve(const Problem& problem, const SolveOptions& options) {
  KSTEP_RETURN_IF_ERROR(CheckOptions(options));
  KSTEP_RETURN_IF_ERROR(CheckFit(problem, options));
  try {
    return Solver(problem, options).Run();
  } catch (const std::bad_alloc&) {
    return OutOfMemory();
  }
}

absl::StatusOr<std::vector<Solution>> SolveMany(std::span<const Problem* const> problems,
                                                const SolveOptions& options,
                                                const std::function<void()>& on_solved) {
  KSTEP_RETURN_IF_ERROR(CheckOptions(options));
  KSTEP_ASSIGN_OR_RETURN(const int threads, ChooseThreads(options.threads));
  std::vector<Solution> solutions(problems.size());
  const auto solve = [&](size_t i, const StopCheck& stop) -> absl::Status {
    SolveOptions own = options;
    own.threads = 1;
    own.stop = stop;
    own.on_improvement = nullptr;
    absl::StatusOr<Solution> solution = Solve(*problems[i], own);
    if (!solution.ok()) return At(absl::StrCat("problem ", i), solution.status());
    solutions[i] = *std::move(solution);
    if (on_solved) on_solved();
    return absl::OkStatus();
  };
  const absl::Status status = ThreadPool(threads).ForEach(problems.size(), solve, options.stop);
  if (!absl::IsCancelled(status)) KSTEP_RETURN_IF_ERROR(status);
  for (size_t i = 0; i < problems.size(); ++i) {
    if (solutions[i].samples.empty()) KSTEP_RETURN_IF_ERROR(solve(i, [] { return true; }));
  }
  return solutions;
}

double SolveMemory(double variables, double couplings, int threads) {
  return (160 + 340.0 * threads) * variables + (130 + 30.0 * threads) * couplings;
}

}  // namespace kstep
