// `kstep solve`: a large cut or a low energy, in the time given.
#include "common/solve/solve.h"

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <iostream>

#include "absl/strings/numbers.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/solution_output.h"
#include "common/base/file.h"
#include "common/base/names.h"
#include "common/base/status.h"
#include "common/formats/partition.h"
#include "common/process/signals.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(kstep::Method, method, kstep::Method::kAuto,
          "auto, sweep, walk, anneal, tabu, greedy, lookahead or policy");
ABSL_FLAG(std::string, time_limit, "1s",
          "Such as 100ms, 2m, a number of seconds, or inf. It starts once the file is read");
ABSL_FLAG(
    int64_t, steps, 0,
    "A budget for each search in sweeps (auto, sweep, anneal) or moves, in place of the default "
    "time limit, so that a seed gives the same answer anywhere. --threads then defaults to 1");
ABSL_FLAG(std::string, target, "", "Stop on reaching a cut this large, or an energy this low");
ABSL_FLAG(std::string, start, "", "A partition file to start from; the answer is never worse");
ABSL_FLAG(std::string, fixed, "", "A partition file of some variables, which keep those values");
ABSL_FLAG(int, samples, 1, "How many distinct answers to return, best first");
ABSL_FLAG(std::string, output, "", "Write the answer to this CSV file; - is standard output");
ABSL_FLAG(std::string, trace, "", "Write the best value against time and steps to this CSV file");
ABSL_FLAG(bool, merge, true,
          "Combine the answers of replicas and runs; not for greedy, lookahead, policy");
ABSL_FLAG(bool, reduce, true, "Settle exactly all that can be; not for greedy, lookahead, policy");

namespace kstep {
namespace {

absl::StatusOr<SolveOptions> OptionsFromFlags() {
  SolveOptions options = {.method = absl::GetFlag(FLAGS_method),
                          .threads = absl::GetFlag(FLAGS_threads),
                          .seed = absl::GetFlag(FLAGS_seed),
                          .samples = absl::GetFlag(FLAGS_samples),
                          .reduce = absl::GetFlag(FLAGS_reduce),
                          .merge = absl::GetFlag(FLAGS_merge),
                          .k = absl::GetFlag(FLAGS_k)};
  if (FlagWasGiven("time_limit")) {
    KSTEP_ASSIGN_OR_RETURN(options.time_limit, ParseTimeLimit(absl::GetFlag(FLAGS_time_limit)));
  }
  if (FlagWasGiven("steps")) options.steps = absl::GetFlag(FLAGS_steps);
  if (FlagWasGiven("target") &&
      !absl::SimpleAtod(absl::GetFlag(FLAGS_target), &options.target.emplace())) {
    return Invalid("--target must be a number");
  }
  KSTEP_RETURN_IF_ERROR(RefuseUnused(UnusedOptions(options.method),
                                     "with --method=" + absl::UnparseFlag(options.method)));
  KSTEP_RETURN_IF_ERROR(CheckOptions(options));
  return options;
}

// A mistake here must show before the search, not after it.
absl::Status CheckOutputs(std::vector<std::string> inputs) {
  const std::string output = absl::GetFlag(FLAGS_output), trace = absl::GetFlag(FLAGS_trace);
  if (absl::GetFlag(FLAGS_json) + (output == "-") + (trace == "-") > 1) {
    return Invalid("only one of --output=-, --trace=- and --json can write to standard output");
  }
  const auto place = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
  };
  if (!output.empty() && !trace.empty() && place(output) == place(trace)) {
    return Invalid("--output and --trace name the same file");
  }
  inputs.insert(inputs.end(), {absl::GetFlag(FLAGS_model), absl::GetFlag(FLAGS_fixed)});
  inputs.insert(inputs.end(), FlagFiles().begin(), FlagFiles().end());
  if (!output.empty() && output != "-")
    KSTEP_RETURN_IF_ERROR(At("--output", CheckOutput(output, inputs)));
  // The answer may replace its start, since it is never worse.
  inputs.push_back(absl::GetFlag(FLAGS_start));
  return trace.empty() || trace == "-" ? absl::OkStatus()
                                       : At("--trace", CheckOutput(trace, inputs));
}

absl::Status ReadValues(const VertexNames& names, SolveOptions& options) {
  if (const std::string start = absl::GetFlag(FLAGS_start); !start.empty()) {
    KSTEP_ASSIGN_OR_RETURN(options.starts.emplace_back(), ReadPartition(start, names));
  }
  if (const std::string fixed = absl::GetFlag(FLAGS_fixed); !fixed.empty()) {
    KSTEP_ASSIGN_OR_RETURN(options.fixed, ReadPartition(fixed, names, /*partial=*/true));
  }
  return absl::OkStatus();
}

// Logs the best value every few seconds.
absl::StatusOr<Solution> SolveWithProgress(const Problem& problem, SolveOptions options,
                                           const std::stop_token& stop) {
  std::atomic<double> best = NAN;
  const double started = SteadySeconds();
  int next = 2;
  options.on_improvement = [&](double objective) { best = objective; };
  options.stop = [&] {
    if (SteadySeconds() - started >= next && !std::isnan(best)) {
      const int seconds = SteadySeconds() - started;
      spdlog::info("best {} after {} s: {}", ObjectiveName(problem), seconds, best.load());
      next = seconds + std::clamp(seconds / 10, 2, 60);
    }
    return stop.stop_requested();
  };
  return Solve(problem, options);
}

// Files come first, since whoever reads our output may have gone. If the answer cannot be saved,
// it is printed.
absl::Status Report(const ProblemFile& file, const Solution& solution) {
  const std::string output = absl::GetFlag(FLAGS_output), trace = absl::GetFlag(FLAGS_trace);
  const auto write = [](const std::string& path, const std::string& text) {
    return WriteOutput(path == "-" ? "/dev/stdout" : path, text);
  };
  const bool json = absl::GetFlag(FLAGS_json);
  absl::Status status;
  if (!output.empty()) {
    const std::string text = FormatPartition(file.problem, file.names, solution.samples);
    status = At("--output", write(output, text));
    if (!status.ok() && !json && output != "-") std::cout << text;
  }
  const bool printed = !status.ok() || output == "-" || trace == "-";
  if (!trace.empty())
    status.Update(At("--trace", write(trace, FormatTrace(file.problem, solution.trace))));
  if (json) {
    std::cout << SolutionJson(file, solution, FlagWasGiven("samples"));
  } else {
    (printed ? std::cerr : std::cout) << SolutionSummary(file, solution);
  }
  return status;
}

absl::Status Run(const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(SolveOptions options, OptionsFromFlags());
  KSTEP_RETURN_IF_ERROR(CheckOutputs(arguments));
  std::optional<Model> model;
  if (std::ranges::count(UnusedOptions(options.method), "model") == 0) {
    KSTEP_ASSIGN_OR_RETURN(model, ModelFromFlag());
    if (model) options.model = &*model;
  }
  KSTEP_ASSIGN_OR_RETURN(const ProblemFile file, ReadProblemArgument(arguments));
  KSTEP_RETURN_IF_ERROR(ReadValues(file.names, options));
  const StopSignal signal;
  KSTEP_ASSIGN_OR_RETURN(const Solution solution,
                         SolveWithProgress(file.problem, options, signal.token()));
  return Report(file, solution);
}

}  // namespace

Command SolveCommand() {
  return {
      .name = "solve",
      .summary = "Find a large cut or a low energy",
      .usage = {.synopsis = "kstep solve FILE [FLAGS]",
                .about = "Solves the Max-Cut, QUBO or Ising problem in FILE, in the time given. "
                         "Ctrl-C returns the best\nso far.",
                .groups = {{"Budget", {"time_limit", "steps", "target", "threads"}},
                           {"Search",
                            {"method", "seed", "start", "fixed", "model", "k", "merge", "reduce"}},
                           {"Output", {"json", "output", "samples", "trace"}},
                           ReadingFlags()},
                .example = "kstep solve edges.csv --time_limit=10s --output=sides.csv"},
      .run = Run};
}

}  // namespace kstep
