// `kstep solve`: a large cut of a graph, in the time given.
#include "common/solve/solve.h"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <iostream>
#include <thread>

#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/time/time.h"
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/json.h"
#include "common/base/file.h"
#include "common/base/status.h"
#include "common/formats/partition.h"
#include "common/process/cores.h"
#include "common/process/signals.h"
#include "common/wire/model_file.h"
#include "models/built_in.h"
#include "spdlog/spdlog.h"

ABSL_FLAG(kstep::Method, method, kstep::Method::kSweep,
          "sweep, anneal, tabu, greedy, lookahead or policy");
ABSL_FLAG(std::string, time_limit, "1s",
          "Such as 100ms, 2m, a number of seconds, or inf. It starts once the graph is read");
ABSL_FLAG(int64_t, steps, 0,
          "A budget for each thread in sweeps (sweep, anneal) or flips, in place of the default "
          "time limit, so that a seed repeats its answer");
ABSL_FLAG(std::string, target, "", "Stop on reaching a cut this large");
ABSL_FLAG(std::string, start, "", "A partition file to start from; the answer is never worse");
ABSL_FLAG(std::string, output, "", "Write the partition to this file; - is standard output");
ABSL_FLAG(bool, merge, true, "Combine the replicas of sweep and anneal");
ABSL_FLAG(bool, reduce, true, "Remove vertices that can be settled exactly, for sweep and anneal");

namespace kstep {
namespace {

absl::StatusOr<double> TimeLimit() {
  if (FlagWasGiven("steps") && !FlagWasGiven("time_limit")) return kNoTimeLimit;
  const std::string text = absl::GetFlag(FLAGS_time_limit);
  double seconds = 0;
  absl::Duration duration;
  if (absl::SimpleAtod(text, &seconds)) return seconds;
  if (absl::ParseDuration(text, &duration)) return absl::ToDoubleSeconds(duration);
  return Invalid("--time_limit: give a time such as 100ms, 10s or 2m");
}

absl::StatusOr<SolveOptions> OptionsFromFlags() {
  SolveOptions options = {.method = absl::GetFlag(FLAGS_method),
                          .threads = absl::GetFlag(FLAGS_threads),
                          .seed = absl::GetFlag(FLAGS_seed),
                          .reduce = absl::GetFlag(FLAGS_reduce),
                          .merge = absl::GetFlag(FLAGS_merge),
                          .k = absl::GetFlag(FLAGS_k)};
  KSTEP_ASSIGN_OR_RETURN(options.seconds, TimeLimit());
  if (FlagWasGiven("steps")) options.steps = absl::GetFlag(FLAGS_steps);
  if (options.threads == 0) {
    options.threads = std::min(AvailableCores(), kMaxSolveThreads);
    options.spare_memory = true;
  }
  if (FlagWasGiven("target") &&
      !absl::SimpleAtod(absl::GetFlag(FLAGS_target), &options.target.emplace())) {
    return Invalid("--target must be a number");
  }
  if (!absl::GetFlag(FLAGS_model).empty() && !NeedsModel(options.method)) {
    return Invalid("--model is only for --method=sweep and --method=policy");
  }
  KSTEP_RETURN_IF_ERROR(CheckOptions(options));
  return options;
}

// A mistake here must show before the search, not after it.
absl::Status CheckOutput(const std::vector<std::string>& inputs) {
  const std::filesystem::path output = absl::GetFlag(FLAGS_output);
  if (output.empty()) return absl::OkStatus();
  if (output == "-") {
    return absl::GetFlag(FLAGS_json)
               ? Invalid("--output=- and --json both write to standard output")
               : absl::OkStatus();
  }
  std::error_code error;
  for (const std::string& input : inputs) {
    if (equivalent(output, input, error)) return Invalid("--output would overwrite ", input);
  }
  if (is_directory(output, error)) return Invalid("--output: ", output.string(), " is a folder");
  const auto place = exists(output, error) ? output : absolute(output, error).parent_path();
  return access(place.c_str(), W_OK) == 0 ? absl::OkStatus() : At("--output", FileError(place));
}

absl::StatusOr<Model> ChooseModel(Method method, const Graph& graph) {
  if (const std::string path = absl::GetFlag(FLAGS_model); !path.empty()) return ReadModel(path);
  return BuiltInModel(method == Method::kSweep ? "sweep" : LookaheadModelFor(graph));
}

// Logs the best cut every few seconds, and stops early on Ctrl-C.
absl::StatusOr<Solution> SolveWithProgress(const Graph& graph, SolveOptions options) {
  const StopSignal signal;
  std::atomic<double> best = 0;
  options.stop = signal.token();
  options.on_improvement = [&](double cut) { best = cut; };
  const std::jthread ticker([&](const std::stop_token& done) {
    for (int seconds = 0, wait = 2; SleepFor(std::chrono::seconds(wait), done);) {
      seconds += wait;
      spdlog::info("best cut after {} s: {}", seconds, best.load());
      wait = std::clamp(seconds / 10, 2, 60);
    }
  });
  return Solve(graph, options);
}

void PrintJson(const Solution& solution, Method method, const VertexNames& names) {
  std::string text =
      Json{{"cut", Number(solution.cut)}, {"method", AbslUnparseFlag(method)},
           {"seconds", solution.seconds}, {"steps", solution.steps},
           {"threads", solution.threads}, {"ended_by", AbslUnparseFlag(solution.ending)}}
          .dump();
  // The sides are written directly: a JSON object of millions of members is slow and large.
  text.back() = ',';
  text += "\"sides\":{";
  for (Vertex v = 0; v < names.size(); ++v) {
    absl::StrAppend(&text, v > 0 ? "," : "", Json(names[v]).dump(),
                    solution.sides[v] ? ":1" : ":0");
  }
  std::cout << text << "}}\n";
}

void PrintSummary(const Solution& solution, Method method, std::ostream& out) {
  const size_t ones = std::ranges::count(solution.sides, 1);
  out << absl::StrFormat("cut       %s\nsides     %d and %d vertices\n",
                         Number(solution.cut).dump(), solution.sides.size() - ones, ones)
      << absl::StrFormat("method    %s, %d steps in %.3f s on %d thread%s\nended by  %s\n",
                         AbslUnparseFlag(method), solution.steps, solution.seconds,
                         solution.threads, solution.threads == 1 ? "" : "s",
                         AbslUnparseFlag(solution.ending));
}

absl::Status Run(const std::vector<std::string>& arguments) {
  KSTEP_ASSIGN_OR_RETURN(SolveOptions options, OptionsFromFlags());
  KSTEP_RETURN_IF_ERROR(CheckOutput(arguments));
  KSTEP_ASSIGN_OR_RETURN(const GraphFile file, ReadGraphArgument(arguments));
  Model model;
  if (NeedsModel(options.method)) {
    KSTEP_ASSIGN_OR_RETURN(model, ChooseModel(options.method, file.graph));
    options.model = &model;
  }
  if (const std::string start = absl::GetFlag(FLAGS_start); !start.empty()) {
    KSTEP_ASSIGN_OR_RETURN(options.start, ReadPartition(start, file.names));
  }
  KSTEP_ASSIGN_OR_RETURN(const Solution solution, SolveWithProgress(file.graph, options));
  const std::string output = absl::GetFlag(FLAGS_output);
  if (absl::GetFlag(FLAGS_json)) {
    PrintJson(solution, options.method, file.names);
  } else {
    PrintSummary(solution, options.method, output == "-" ? std::cerr : std::cout);
  }
  return output.empty() ? absl::OkStatus() : WritePartition(output, file.names, solution.sides);
}

}  // namespace

Command SolveCommand() {
  return {
      .name = "solve",
      .summary = "Find a large cut of a graph",
      .usage = {.synopsis = "kstep solve GRAPH [FLAGS]",
                .about = "Finds a large cut of GRAPH in the time given. Ctrl-C returns the best "
                         "so far.",
                .groups = {{"Budget", {"time_limit", "steps", "target", "threads"}},
                           {"Search", {"method", "seed", "start", "model", "k", "merge", "reduce"}},
                           {"Output", {"json", "output"}},
                           GraphFileFlags()},
                .example = "kstep solve edges.csv --time_limit=10s --output=sides.csv"},
      .run = Run};
}

}  // namespace kstep
