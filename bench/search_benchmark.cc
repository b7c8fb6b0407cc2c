// Times exact search in process, on one core:  search_benchmark [GRAPH...] [--benchmark_filter=...]
// With no files it times generated graphs. Each case gives the mean time of a label, and "worst_us"
// for the slowest of its states.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "benchmark/benchmark.h"
#include "common/base/status.h"
#include "common/evaluation/draw.h"
#include "common/formats/problem_file.h"
#include "common/search/search.h"

namespace kstep {
namespace {

using Clock = std::chrono::steady_clock;

struct Case {
  ProblemSource source;
  StateKind kind;
  int k;
  bool exactly = false;
  bool with_move_values = false;
};

void TimeSearch(benchmark::State& timer, const Case& given) {
  // Enough different states that the processor cannot learn their branches.
  constexpr size_t kEntries = 200'000;
  constexpr size_t kFewestStates = 8;
  constexpr auto kPatience = std::chrono::seconds(10);
  std::vector<std::pair<std::shared_ptr<const Problem>, Sides>> states;
  for (size_t entries = 0; entries < kEntries || states.size() < kFewestStates;) {
    Random random({kReportStream, states.size()});
    const auto problem = given.source.Draw(random);
    states.emplace_back(problem, DrawSides(*problem, given.kind, random));
    entries += problem->variables() + problem->graph().edges();
  }
  Label label;
  const auto search = [&](size_t i, const StopCheck& stop) {
    const auto& [problem, sides] = states[i];
    return FindLabel({problem.get(), sides, given.k, given.exactly, {}, given.with_move_values},
                     &label, stop);
  };
  Clock::duration worst{};
  const auto deadline = Clock::now() + kPatience;
  while (timer.KeepRunningBatch(states.size())) {
    if (worst == worst.zero()) {
      timer.PauseTiming();
      for (size_t i = 0; i < states.size(); ++i) {
        const auto start = Clock::now();
        if (!search(i, [&] { return Clock::now() > deadline; }).ok()) {
          return timer.SkipWithError("too slow to time");
        }
        worst = std::max(worst, Clock::now() - start);
      }
      timer.ResumeTiming();
    }
    for (size_t i = 0; i < states.size(); ++i) KSTEP_CHECK(search(i, {}).ok());
  }
  timer.SetItemsProcessed(timer.iterations());
  timer.counters["worst_us"] = std::chrono::duration<double, std::micro>(worst).count();
}

void Register(const std::string& name, const Case& given) {
  const std::string full =
      absl::StrCat(name, "/k=", given.k, "/", AbslUnparseFlag(given.kind),
                   given.exactly ? "/exactly" : "", given.with_move_values ? "/move_values" : "");
  benchmark::RegisterBenchmark(full.c_str(), TimeSearch, given)->Unit(benchmark::kMicrosecond);
}

void RegisterGenerated() {
  for (const int n : {20, 50, 100, 200, 1000}) {
    for (const int k : {2, 3, 4, 5, 6, 8}) {
      for (const StateKind kind : {StateKind::kRandom, StateKind::kLocal}) {
        Register(absl::StrCat("cost/n=", n), {{{.nodes = {n}}}, kind, k});
      }
    }
  }
  const auto hubs = List<Family>{{Family::kBarabasiAlbert}};
  const std::pair<const char*, GraphDistribution> kinds[] = {
      {"real_small", {.weights = {{Weights::kGaussian}}}},
      {"real", {.nodes = {200}, .weights = {{Weights::kGaussian}}}},
      {"heavy_tailed", {.nodes = {200}, .weights = {{Weights::kHeavyTailed}}}},
      {"dense", {.nodes = {200}, .p = {0.5}}},
      {"dense_real", {.nodes = {200}, .p = {1}, .weights = {{Weights::kGaussian}}}},
      {"nearly_complete", {.nodes = {200}, .p = {0.95}}},
      {"complete", {.nodes = {200}, .p = {1}}},
      {"hubs", {.families = hubs, .nodes = {10'000}, .degree = {8}}},
      {"tree", {.families = hubs, .nodes = {10'000}, .degree = {2}}},
      {"torus", {.families = {{Family::kTorus}}, .nodes = {10'000}}},
      {"geometric", {.families = {{Family::kGeometric}}, .nodes = {2'000}, .degree = {20}}},
  };
  for (const auto& [name, distribution] : kinds) {
    const std::string prefix = absl::StrCat("kind/", name);
    for (const int k : {3, 6}) {
      Register(prefix, {{distribution}, StateKind::kRandom, k});
      Register(prefix, {{distribution}, StateKind::kLocal, k});
      Register(prefix, {{distribution}, StateKind::kLocal, k, /*exactly=*/true});
      Register(prefix, {{distribution}, StateKind::kLocal, k, false, /*with_move_values=*/true});
    }
  }
}

}  // namespace
}  // namespace kstep

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc == 1) kstep::RegisterGenerated();
  for (int i = 1; i < argc; ++i) {
    absl::StatusOr<kstep::ProblemFile> file = kstep::ReadProblem(argv[i]);
    if (!file.ok()) {
      std::fprintf(stderr, "%s\n", std::string(file.status().message()).c_str());
      return 1;
    }
    const kstep::ProblemSource source{
        .own = {std::make_shared<kstep::Problem>(std::move(file->problem))}};
    for (const int k : {3, 6}) {
      kstep::Register(std::filesystem::path(argv[i]).stem(), {source, kstep::StateKind::kLocal, k});
    }
  }
  benchmark::RunSpecifiedBenchmarks();
}
