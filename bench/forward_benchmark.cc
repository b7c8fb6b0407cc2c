// The forward pass on Highway beside LibTorch's, on one core, features included on both sides.
// The argument is the number of 20-vertex states in the batch.
#include "benchmark/benchmark.h"
#include "common/base/status.h"
#include "common/policy/lookahead.h"
#include "common/settings/settings.h"
#include "learner/network/network.h"

namespace kstep {
namespace {

const Shape kShape = {Settings().width, Settings().layers};

template <typename Score>
void Time(benchmark::State& timer, Score score) {
  Random random({1});
  const std::vector<float> weights = InitialWeights(kShape, random);
  // Many batches in turn, or the processor would learn one batch's branches by heart.
  std::vector<States> batches(4096 / timer.range(0));
  for (States& batch : batches) {
    while (batch.size() < timer.range(0)) {
      const Problem problem(GenerateGraph({}, random));
      batch.Add(problem, DrawSides(problem, StateKind::kMixed, random), {}, 3);
    }
  }
  size_t next = 0;
  for (auto _ : timer) benchmark::DoNotOptimize(score(weights, batches[next++ % batches.size()]));
  timer.SetItemsProcessed(timer.iterations() * timer.range(0));
}

void Highway(benchmark::State& timer) {
  Time(timer,
       [](const auto& weights, const States& batch) { return ScoreRows(kShape, weights, batch); });
}

void Torch(benchmark::State& timer, Backend backend) {
  KSTEP_CHECK(StartTorch(Device::kCpu, 1).ok());
  Time(timer, [&](const auto& weights, const States& batch) {
    return ScoreRowsInTorch(kShape, backend, weights, batch);
  });
}

BENCHMARK(Highway)->Arg(1)->Arg(128);
BENCHMARK_CAPTURE(Torch, own_operators, Backend{.fused = false})->Arg(1)->Arg(128);
BENCHMARK_CAPTURE(Torch, our_fused_operators, Backend{})->Arg(1)->Arg(128);

}  // namespace
}  // namespace kstep

BENCHMARK_MAIN();
