// Our network on Highway beside the same in LibTorch, on one core, features included on both sides.
// The argument is the number of 20-vertex states in the batch.
#include "benchmark/benchmark.h"
#include "common/policy/highway_network.h"
#include "common/settings/settings.h"
#include "learner/network/torch_network.h"

namespace kstep {
namespace {

template <typename Pass>
void Time(benchmark::State& timer, const Network& network, Pass pass) {
  Random random({1});
  const std::vector<float> weights = *network.InitialWeights(1);
  // Many batches in turn, or the processor would learn one batch's branches by heart.
  std::vector<States> batches(4096 / timer.range(0));
  for (States& batch : batches) {
    while (batch.size() < timer.range(0)) {
      const Problem problem(GenerateGraph({}, random));
      batch.Add(problem, DrawSides(problem, StateKind::kMixed, random), {}, 3);
    }
  }
  size_t next = 0;
  for (auto _ : timer) benchmark::DoNotOptimize(pass(weights, batches[next++ % batches.size()]));
  timer.SetItemsProcessed(timer.iterations() * timer.range(0));
}

void Scores(benchmark::State& timer) {
  const HighwayNetwork network(Settings().shape());
  Time(timer, network,
       [&](const auto& weights, const States& batch) { return network.Scores(weights, batch); });
}

void Gradient(benchmark::State& timer, const std::shared_ptr<const Network>& network) {
  std::vector<float> gradient(network->info().layout.size());
  Time(timer, *network, [&](const auto& weights, const States& batch) {
    return network->AddGradient(
        weights, batch, [](size_t, size_t, std::span<float>) {}, gradient);
  });
}

BENCHMARK(Scores)->Arg(1)->Arg(128);
BENCHMARK_CAPTURE(Gradient, highway, std::make_shared<HighwayNetwork>(Settings().shape()))
    ->Arg(1)
    ->Arg(128);
BENCHMARK_CAPTURE(Gradient, libtorch, *MakeTorchNetwork(Settings().shape(), "cpu"))
    ->Arg(1)
    ->Arg(128);

}  // namespace
}  // namespace kstep

BENCHMARK_MAIN();
