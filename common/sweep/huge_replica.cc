// Kernel::kHuge: one replica, with a vertex in each vector lane. Its neighbours read one byte of a
// vertex, where 32 replicas would take a cache line. Vertices of one colour share no edge, so lanes
// and threads may visit them at once, and the result is that of visiting them in turn.
#include <algorithm>
#include <atomic>
#include <thread>

#include "common/base/thread_pool.h"
#include "common/base/vector_targets.h"
#include "common/graph/cut.h"
#include "common/sweep/replicas.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/sweep/huge_replica.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
// This must follow foreach_target.h.
#include "common/sweep/visit-inl.h"

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE {

void VisitGroup(const SweepGraph& swept, const SweepGraph::Group& group, const Stage& stage,
                int16_t* positions, int16_t* memories, int8_t* high_bytes, const int16_t* draws,
                uint64_t rng_state) {
  using Tag = hn::CappedTag<int16_t, kReplicas>;
  constexpr Tag d;
  // Vectors run past the group's end, so they work on copies.
  alignas(64) int16_t fields[SweepGraph::kLargestGroup], x[SweepGraph::kLargestGroup],
      others[SweepGraph::kLargestGroup];  // The memories, or the temperatures.
  const bool anneals = stage.coefficients.empty();
  const size_t size = group.end - group.begin, padded = hwy::RoundUpTo(size, kReplicas);
  for (int16_t* copy : {fields, x, others}) std::fill(copy + size, copy + padded, 0);
  std::copy_n(positions + group.begin, size, x);
  std::copy_n((anneals ? stage.temperatures.data() : memories) + group.begin, size, others);

  const SweepGraph::Arc* arc = swept.arcs.data() + group.first_arc;
  for (size_t i = 0; i < size; ++i) {
    int64_t sum = swept.biases.empty() ? 0 : swept.biases[group.begin + i] * INT8_MAX;
    for (const SweepGraph::Arc* const end = arc + group.degree; arc != end; ++arc)
      sum += high_bytes[arc->position] * arc->pull[0];
    fields[i] = static_cast<int16_t>(std::clamp<int64_t>(sum / INT8_MAX, -INT16_MAX, INT16_MAX));
  }

  Linear<Tag> rule;
  if (!anneals) rule.Load(stage.coefficients[group.kind], 0);
  const int16_t* slice = draws;
  for (size_t i = 0; i < padded; i += hn::Lanes(d)) {
    if (i % kReplicas == 0) slice = draws + NextDraw(rng_state);
    const auto own = hn::Load(d, x + i), field = hn::Load(d, fields + i);
    const auto draw = hn::LoadU(d, slice + i % kReplicas), other = hn::Load(d, others + i);
    if (anneals) {
      hn::Store(Metropolis(own, field, draw, other), d, x + i);
    } else {
      hn::Store(rule.Position(own, field, draw, other), d, x + i);
      hn::Store(rule.Memory(own, field), d, others + i);
    }
  }
  std::copy_n(x, size, positions + group.begin);
  if (!anneals) std::copy_n(others, size, memories + group.begin);
  std::transform(x, x + size, high_bytes + group.begin, HighByte);
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(VisitGroup);

namespace {

class HugeReplica final : public Replicas {
 public:
  HugeReplica(const SweepGraph& swept, int threads)
      : Replicas(swept), high_bytes_(swept.vertices.size()), pool_(threads) {}

  // Vertices of one group are lanes of one vector, so every lane needs the first's coefficients.
  void Prepare(const Stage& stage) override {
    coefficients_.assign(stage.coefficients.begin(), stage.coefficients.end());
    for (Coefficients& own : coefficients_) {
      for (Lanes& lanes : own.lanes) lanes.fill(int16_t{lanes[0]});
    }
    Replicas::Prepare({coefficients_, stage.temperatures});
  }

  void Sweep() override {
    NextDraw(rng_state_);
    // Groups are taken in order, so whatever a thread waits for is already under way.
    std::atomic<size_t> next = 0, done = 0;
    const auto work = [&](size_t, const StopCheck& recruit) {
      for (size_t i = next++; i < swept_.groups.size(); i = next++, ++done) {
        const SweepGraph::Group& group = swept_.groups[i];
        while (done < group.first_independent) std::this_thread::yield();
        HWY_DYNAMIC_DISPATCH(VisitGroup)
        (swept_, group, stage_, positions(), memories(), high_bytes_.data(), draws(),
         Random({rng_state_, i}).Bits());
        recruit();
      }
      return absl::OkStatus();
    };
    pool_.ForEach(pool_.threads(), work).IgnoreError();
  }

  Population population() override {
    Population population = OnlyReplica();
    population.cuts[0] = CutValue(swept_.graph, population.SidesOf(0));
    return population;
  }

 private:
  void Publish() override {
    std::transform(positions(), positions() + high_bytes_.size(), high_bytes_.begin(), HighByte);
  }

  std::vector<int8_t> high_bytes_;  // Of each x.
  std::vector<Coefficients> coefficients_;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Replicas> MakeHugeReplica(const SweepGraph& swept, int threads) {
  return std::make_unique<HugeReplica>(swept, threads);
}

}  // namespace kstep
#endif  // HWY_ONCE
