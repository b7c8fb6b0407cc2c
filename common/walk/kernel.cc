// Floats are only ever added and multiplied lane by lane, never fused, and of equal scores the
// lowest slot wins. So the width of the vectors changes nothing.
#include "common/walk/kernel.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "common/base/vector_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "common/walk/kernel.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep
#include "hwy/highway.h"

#ifndef KSTEP_WALK_KERNEL_ONCE
#define KSTEP_WALK_KERNEL_ONCE
namespace kstep {
namespace {

constexpr SlotIndex kFanOut = WalkGraph::kFanOut;
// Slot s reads the noise at (s mod kNoiseWrap) + an offset. Offsets stay within a window of the
// table until the next rule, so that they stay in the cache.
constexpr uint32_t kNoiseWrap = 8192, kNoiseWindow = 1024;

const float* GumbelNoise() {
  static const std::vector<float> table = [] {
    Random random({0});
    std::vector<float> draws(2 * kNoiseWrap + kNoiseWindow);
    for (float& draw : draws)
      draw = static_cast<float>(-std::log(0x1p-60 - std::log(1 - random.Uniform())));
    return draws;
  }();
  return table.data();
}

struct Choice {
  float score = kBarred;
  uint32_t at = 0;
};

}  // namespace
}  // namespace kstep
#endif

HWY_BEFORE_NAMESPACE();
namespace kstep::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, WalkGraph::kBlock> d;
constexpr hn::RebindToSigned<decltype(d)> di;
using Floats = hn::Vec<decltype(d)>;
using Ints = hn::Vec<decltype(di)>;

// The highest score so far in each lane, and where the vector that held it began.
HWY_INLINE void Offer(Floats scores, SlotIndex first, Floats& highest, Ints& firsts) {
  firsts = hn::IfThenElse(hn::RebindMask(di, hn::Gt(scores, highest)), hn::Set(di, first), firsts);
  highest = hn::Max(highest, scores);
}

HWY_INLINE Choice Winner(Floats highest, Ints firsts) {
  const Floats top = hn::MaxOfLanes(d, highest);
  const Ints places = hn::IfThenElse(hn::RebindMask(di, hn::Eq(highest, top)),
                                     hn::Add(firsts, hn::Iota(di, 0)), hn::Set(di, INT32_MAX));
  return {hn::GetLane(top), static_cast<uint32_t>(hn::GetLane(hn::MinOfLanes(di, places)))};
}

HWY_INLINE float HighestOf(const float* scores, size_t count) {
  Floats highest = hn::Load(d, scores);
  for (size_t i = hn::Lanes(d); i < count; i += hn::Lanes(d))
    highest = hn::Max(highest, hn::Load(d, scores + i));
  return hn::GetLane(hn::MaxOfLanes(d, highest));
}

// Bit i is set if the comparison holds in lane i.
HWY_INLINE uint64_t BitsOf(hn::Mask<decltype(d)> mask) {
  uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<uint8_t*>(&bits));
  return bits;
}

// The first of the highest among kFanOut scores.
HWY_INLINE Choice BestOfNode(const float* scores) {
  const float top = HighestOf(scores, kFanOut);
  uint64_t bits = 0;
  for (size_t i = 0; i < kFanOut; i += hn::Lanes(d))
    bits |= BitsOf(hn::Eq(hn::Load(d, scores + i), hn::Set(d, top))) << i;
  return {top, static_cast<uint32_t>(std::countr_zero(bits))};
}

template <bool kTree>
class Stepper {
 public:
  Stepper(const WalkGraph& graph, WalkState& state)
      : graph_(graph),
        state_(state),
        rule_(state.rule),
        fields_(state.fields.data()),
        signs_(state.signs.data()),
        biases_(state.biases.data()),
        scores_(state.tree[0].data()),
        window_(GumbelNoise() + state.noise_window),
        noise_(window_) {}

  void Step() {
    Release();
    const uint64_t bits = state_.random.Bits();
    noise_ = window_ + bits % kNoiseWindow;
    // Uniform up to twice the mean, and rounded at random.
    const auto draw = [](float mean, uint64_t share, uint64_t rounding) {
      return static_cast<uint32_t>(mean * 0x1p-11f * (share & 0xfff) +
                                   0x1p-12f * (rounding & 0xfff));
    };
    tenure_off_ = draw(rule_.tenure_off, bits >> 12, bits >> 24);
    tenure_on_ = draw(rule_.tenure_on, bits >> 36, bits >> 48);

    const int64_t before = state_.objective;
    const Choice choice = kTree ? BestInTree() : graph_.permutation ? BestExchange() : BestOfAll();
    if (choice.score > kBarred) {
      state_.tally.counts += state_.counts[choice.at];
      if (choice.at >= graph_.first_free) {
        FlipFree(choice.at);
      } else if (graph_.permutation) {
        Exchange(choice.at);
      } else {
        Reassign(choice.at);
      }
    }
    Record(state_.objective - before);
  }

  // Changes one slot, with the objective and the fields.
  HWY_INLINE void Flip(SlotIndex slot, int32_t sign) {
    state_.objective += sign * fields_[slot];
    state_.on[slot] = sign > 0;
    state_.ones += signs_[slot] != 0 ? sign : 0;
    if (state_.best_on.empty()) state_.journal.push_back(slot);
    int32_t* HWY_RESTRICT const fields = fields_;
    if (kTree || graph_.matrix.empty()) {
      for (const auto [other, cost] : graph_.ArcsOf(slot)) {
        fields[other] -= sign * cost;
        if constexpr (kTree) Touch(other);
      }
      return;
    }
    const size_t slots = graph_.slots();
    const int32_t* HWY_RESTRICT const row = &graph_.matrix[slot * slots];
    for (size_t i = 0; sign > 0 && i < slots; i += hn::Lanes(di))
      hn::Store(hn::Sub(hn::Load(di, fields + i), hn::Load(di, row + i)), di, fields + i);
    for (size_t i = 0; sign < 0 && i < slots; i += hn::Lanes(di))
      hn::Store(hn::Add(hn::Load(di, fields + i), hn::Load(di, row + i)), di, fields + i);
  }

  void FillTree() {
    ForEachScore([&](Floats scores, SlotIndex first)
                     HWY_ATTR { hn::Store(scores, d, scores_ + first); });
    for (size_t level = 1; level < state_.tree.size(); ++level) {
      const AlignedVector<float>& below = state_.tree[level - 1];
      for (size_t i = 0; i < below.size(); i += kFanOut)
        state_.tree[level][i / kFanOut] = HighestOf(&below[i], kFanOut);
    }
  }

 private:
  HWY_INLINE Floats BiasAndNoise(SlotIndex i) const {
    const Floats noise = hn::LoadU(d, noise_ + i % kNoiseWrap);
    return hn::Add(hn::Load(d, biases_ + i), hn::Mul(noise, hn::Set(d, rule_.noise)));
  }

  // The part of a score that comes from the variable that would leave its group, but for its field.
  HWY_INLINE float Leaving(uint32_t group) const {
    const SlotIndex holder = state_.holders[group];
    const auto conflict = static_cast<float>(graph_.bare[holder] - fields_[holder]);
    const float regret = signs_[holder] == 0 ? state_.unit : std::clamp(conflict, 0.f, state_.unit);
    return state_.locks[group] - state_.leans[holder] + rule_.regret * regret;
  }

  template <typename Visit>
  HWY_INLINE void ForEachScoreOfGroup(uint32_t group, Visit visit) const {
    const Ints held = hn::Set(di, fields_[state_.holders[group]]);
    const Floats leaving = hn::Set(d, Leaving(group));
    if constexpr (kTree) state_.leaving[group] = hn::GetLane(leaving);
    for (SlotIndex i = graph_.groups[group].first; i < graph_.groups[group].end;
         i += hn::Lanes(d)) {
      const Floats gains = hn::ConvertTo(d, hn::Sub(hn::Load(di, fields_ + i), held));
      visit(hn::Add(hn::Add(gains, leaving), BiasAndNoise(i)), i);
    }
  }

  template <typename Visit>
  HWY_INLINE void ForEachScore(Visit visit) const {
    for (uint32_t group = 0; group < graph_.groups.size(); ++group)
      ForEachScoreOfGroup(group, visit);
    const SlotIndex end = graph_.free_end;
    const auto fields_at = [&](SlotIndex i)
                               HWY_ATTR { return hn::ConvertTo(d, hn::Load(di, fields_ + i)); };
    if (graph_.loads.empty()) {
      for (SlotIndex i = graph_.first_free; i < end; i += hn::Lanes(d))
        visit(hn::Add(hn::Mul(fields_at(i), hn::Load(d, signs_ + i)), BiasAndNoise(i)), i);
      return;
    }
    // A flip adds load · (± excess + load / 2) to the penalty.
    const Floats slope =
        hn::Set(d, static_cast<float>(rule_.stiffness * state_.excess + state_.price));
    const Floats half = hn::Set(d, rule_.stiffness / 2);
    for (SlotIndex i = 0; i < end; i += hn::Lanes(d)) {
      const Floats signs = hn::Load(d, signs_ + i), loads = hn::Load(d, &graph_.loads[i]);
      const Floats penalties = hn::Mul(loads, hn::Add(hn::Mul(slope, signs), hn::Mul(half, loads)));
      visit(hn::Add(hn::Sub(hn::Mul(fields_at(i), signs), penalties), BiasAndNoise(i)), i);
    }
  }

  Choice BestOfAll() const {
    Floats highest = hn::Set(d, kBarred);
    Ints firsts = hn::Zero(di);
    ForEachScore([&](Floats scores, SlotIndex first)
                     HWY_ATTR { Offer(scores, first, highest, firsts); });
    return Winner(highest, firsts);
  }

  // Bounds rise with the scores below them, and are lowered only here, when one proves too high.
  Choice BestInTree() {
    std::vector<AlignedVector<float>>& tree = state_.tree;
    for (;;) {
      size_t level = tree.size() - 1;
      Choice choice = BestOfNode(tree[level].data());
      for (; level > 0 && choice.score > kBarred; --level) {
        const Choice child = BestOfNode(&tree[level - 1][choice.at * kFanOut]);
        if (child.score < choice.score) {
          tree[level][choice.at] = child.score;
          break;
        }
        choice.at = choice.at * kFanOut + child.at;
      }
      if (level == 0 || choice.score == kBarred) return choice;
    }
  }

  HWY_INLINE void RaiseBounds(SlotIndex slot, float score) {
    for (size_t level = 1; level < state_.tree.size(); ++level) {
      float& bound = state_.tree[level][slot /= kFanOut];
      bound = std::max(bound, score);
    }
  }

  void TouchGroup(uint32_t group) {
    ForEachScoreOfGroup(group, [&](Floats scores, SlotIndex first)
                                   HWY_ATTR { hn::Store(scores, d, scores_ + first); });
    for (SlotIndex i = graph_.groups[group].first; i < graph_.groups[group].end;
         i += WalkGraph::kBlock)
      RaiseBounds(i, HighestOf(scores_ + i, WalkGraph::kBlock));
  }

  // Scores a slot afresh, in the tree.
  HWY_INLINE void Touch(SlotIndex slot) {
    float gain = static_cast<float>(fields_[slot]) * signs_[slot];
    if (slot < graph_.first_free) {
      const uint32_t group = graph_.GroupOf(slot);
      const SlotIndex holder = state_.holders[group];
      if (slot == holder) return TouchGroup(group);
      gain = static_cast<float>(fields_[slot] - fields_[holder]) + state_.leaving[group];
    }
    scores_[slot] = gain + (biases_[slot] + noise_[slot % kNoiseWindow] * rule_.noise);
    RaiseBounds(slot, scores_[slot]);
  }

  // An exchange turns on two slots, and turns off the holders of their rows. Row r's scores are
  // stored at the row of its holder's column, so that exchanging columns a and b scores
  // scores[a][b] + scores[b][a], less the costs of the pair that leaves and the pair that comes.
  Choice BestExchange() {
    const size_t side = graph_.groups.size(), stride = graph_.groups[0].end;
    for (size_t a = 0; a < side; ++a) {
      const uint32_t row = state_.row_at[a];
      const size_t first = row * stride;
      const Ints held = hn::Set(di, fields_[first + a]);
      const Floats leaving = hn::Set(d, state_.locks[row] - state_.leans[first + a]);
      for (size_t i = 0; i < stride; i += hn::Lanes(d)) {
        const Floats gains = hn::ConvertTo(d, hn::Sub(hn::Load(di, fields_ + first + i), held));
        hn::Store(hn::Add(hn::Add(gains, leaving), BiasAndNoise(first + i)), d,
                  scores_ + a * stride + i);
      }
    }
    const float unknown = UnknownCosts(graph_);
    Choice best;
    for (size_t a = 1; a < side; ++a) {
      float* const costs = &state_.exchange_costs[a * side];
      const float* const along = scores_ + a * stride;
      const float* down = scores_ + a;
      for (size_t b = 0; b < a; ++b, down += stride) {
        const float pair = along[b] + *down;
        if (HWY_LIKELY(pair - costs[b] <= best.score)) continue;
        const SlotIndex first_a = state_.row_at[a] * stride, first_b = state_.row_at[b] * stride;
        if (costs[b] == unknown) {
          costs[b] = static_cast<float>(graph_.Cost(first_a + a, first_b + b) +
                                        graph_.Cost(first_a + b, first_b + a));
        }
        if (pair - costs[b] > best.score)
          best = {pair - costs[b], static_cast<SlotIndex>(first_a + b)};
      }
    }
    return best;
  }

  HWY_INLINE void SetBar(SlotIndex slot, float bar) {
    state_.bars[slot] = bar;
    biases_[slot] = bar + (signs_[slot] * state_.leans[slot] -
                           (rule_.wear * state_.counts[slot] - rule_.hubs * graph_.sizes[slot]));
  }

  // Returns the bar for something that sits out that many moves.
  HWY_INLINE float Bench(uint32_t who, uint32_t tenure) {
    if (tenure == 0) return 0;
    const size_t ring = state_.due.size();
    uint32_t& due =
        state_.due[(state_.moves + 1 + std::min<size_t>(tenure, ring - 1)) & (ring - 1)];
    state_.next_due[who] = std::exchange(due, who);
    return kBarred;
  }

  HWY_INLINE void Release() {
    uint32_t who =
        std::exchange(state_.due[state_.moves & (state_.due.size() - 1)], WalkState::kNobody);
    for (; who != WalkState::kNobody; who = state_.next_due[who]) {
      if (who < graph_.slots()) {
        SetBar(who, 0);
        if constexpr (kTree) Touch(who);
      } else {
        state_.locks[who - graph_.slots()] = 0;
        if constexpr (kTree) TouchGroup(who - graph_.slots());
      }
    }
  }

  HWY_INLINE void FlipFree(SlotIndex slot) {
    const auto sign = static_cast<int32_t>(signs_[slot]);
    signs_[slot] = -signs_[slot];
    ++state_.counts[slot];
    SetBar(slot, Bench(slot, sign > 0 ? tenure_on_ : tenure_off_));
    if constexpr (kTree) Touch(slot);
    Flip(slot, sign);
    if (graph_.loads.empty()) return;
    state_.excess += sign * graph_.equality.loads[slot];
    state_.price += rule_.price_rate * rule_.stiffness * state_.excess;
  }

  void Reassign(SlotIndex slot) {
    const uint32_t group = graph_.GroupOf(slot);
    const SlotIndex holder = std::exchange(state_.holders[group], slot);
    ++state_.counts[slot];
    SetBar(slot, kBarred);
    SetBar(holder, Bench(holder, tenure_off_));
    state_.locks[group] = Bench(graph_.slots() + group, tenure_on_);
    Flip(holder, -1);
    Flip(slot, 1);
    if constexpr (kTree) TouchGroup(group);
  }

  void Exchange(SlotIndex slot) {
    const uint32_t side = graph_.groups.size(), stride = graph_.groups[0].end;
    const uint32_t row = slot / stride, column = slot % stride;
    const uint32_t other = state_.row_at[column], vacated = state_.holders[row] % stride;
    Reassign(slot);
    Reassign(other * stride + vacated);
    std::swap(state_.row_at[column], state_.row_at[vacated]);
    for (const uint32_t moved : {column, vacated}) {
      for (uint32_t i = 0; i < side; ++i)
        state_.exchange_costs[std::max(i, moved) * side + std::min(i, moved)] =
            UnknownCosts(graph_);
    }
  }

  HWY_INLINE void Record(int64_t gain) {
    WalkTally& tally = state_.tally;
    const double value = state_.value();
    ++state_.moves;
    ++tally.moves;
    tally.ties += gain == 0;
    tally.swings += static_cast<double>(std::abs(gain + std::exchange(state_.last_gain, gain)));
    tally.peak = std::max(tally.peak, value);
    // The margin is for the rounding of the excess.
    if (value > state_.best + 0.5) {
      state_.best = value;
      state_.best_move = state_.moves;
      state_.journal.clear();
      state_.best_on.clear();
    } else if (state_.journal.size() > graph_.slots()) {
      state_.best_on = state_.BestBySlot();
      state_.journal.clear();
    }
  }

  const WalkGraph& graph_;
  WalkState& state_;
  const WalkRule rule_;
  int32_t* const fields_;
  float* const signs_;
  float* const biases_;
  float* const scores_;
  const float* const window_;
  const float* noise_;
  uint32_t tenure_off_ = 0, tenure_on_ = 0;
};

void TurnOn(const WalkGraph& graph, SlotIndex slot, WalkState& state) {
  Stepper<false>(graph, state).Flip(slot, 1);
}

void RefreshAll(const WalkGraph& graph, WalkState& state) {
  const WalkRule rule = state.rule;
  const Floats fade = hn::Set(d, rule.fade), per_unit = hn::Set(d, 1 / state.unit);
  const auto blend = [&](float* memory, Floats now) HWY_ATTR {
    const Floats old = hn::Load(d, memory);
    // Adding and taking away 1 rounds tiny numbers to 0, before they turn denormal and slow.
    const Floats one = hn::Set(d, 1);
    const Floats faded = hn::Sub(hn::Add(hn::Add(old, hn::Mul(fade, hn::Sub(now, old))), one), one);
    hn::Store(faded, d, memory);
    return faded;
  };
  for (SlotIndex i = 0; i < graph.slots(); i += hn::Lanes(d)) {
    Ints fields = hn::Load(di, &state.fields[i]);
    if (i < graph.first_free) fields = hn::Sub(fields, hn::Load(di, &graph.bare[i]));
    const Floats clamped = hn::Clamp(hn::Mul(hn::ConvertTo(d, fields), per_unit),
                                     hn::Set(d, -kLargestTrend), hn::Set(d, kLargestTrend));
    const Floats trend = hn::Mul(hn::Set(d, rule.trend), blend(&state.mean_fields[i], clamped));
    const Floats occupancy = blend(&state.occupancy[i], hn::Load(d, &state.on[i]));
    const Floats stay = hn::Mul(hn::Set(d, rule.stay), hn::Sub(occupancy, hn::Set(d, 0.5f)));
    const Floats wear =
        hn::Sub(hn::Mul(hn::Set(d, rule.wear), blend(&state.counts[i], hn::Zero(d))),
                hn::Mul(hn::Set(d, rule.hubs), hn::Load(d, &graph.sizes[i])));
    const Floats signs = hn::Load(d, &state.signs[i]);
    const Floats leans =
        hn::Mul(hn::Abs(signs), hn::Add(hn::Set(d, rule.side), hn::Add(stay, trend)));
    hn::Store(leans, d, &state.leans[i]);
    hn::Store(hn::Add(hn::Load(d, &state.bars[i]), hn::Sub(hn::Mul(signs, leans), wear)), d,
              &state.biases[i]);
  }
  state.noise_window = state.random.Below(kNoiseWrap);
  if (graph.uses_tree) Stepper<true>(graph, state).FillTree();
}

void MakeMoves(const WalkGraph& graph, int count, WalkState& state) {
  if (graph.uses_tree) {
    for (Stepper<true> stepper(graph, state); count > 0; --count) stepper.Step();
  } else {
    for (Stepper<false> stepper(graph, state); count > 0; --count) stepper.Step();
  }
}

}  // namespace kstep::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kstep {

HWY_EXPORT(TurnOn);
HWY_EXPORT(RefreshAll);
HWY_EXPORT(MakeMoves);

Sides WalkState::BestBySlot() const {
  if (!best_on.empty()) return best_on;
  Sides sides(on.begin(), on.end());
  for (const SlotIndex slot : journal) sides[slot] ^= 1;
  return sides;
}

void TurnOn(const WalkGraph& graph, SlotIndex slot, WalkState& state) {
  HWY_DYNAMIC_DISPATCH(TurnOn)(graph, slot, state);
}

void Refresh(const WalkGraph& graph, WalkState& state) {
  HWY_DYNAMIC_DISPATCH(RefreshAll)(graph, state);
}

void MakeMoves(const WalkGraph& graph, int count, WalkState& state) {
  HWY_DYNAMIC_DISPATCH(MakeMoves)(graph, count, state);
}

}  // namespace kstep
#endif  // HWY_ONCE
