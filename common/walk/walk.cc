#include "common/walk/walk.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace kstep {
namespace {

constexpr int kSettlingMoves = 16;  // With no better value, after which a climb is over.
constexpr int kMeasuredMoves = 128;
// A rule lasts for this many moves, or for this share of the span if that is more.
constexpr int64_t kShortestRule = 100;
constexpr int64_t kRulesInSpan = 10;
constexpr int kMovesAtOnce = 256;
constexpr int kRulesInMood = 10;
constexpr float kLearningRate = 0.3f;

// The noise only breaks ties.
constexpr WalkRule kClimbing = {.tenure_off = 2, .tenure_on = 1, .noise = 1e-4f, .regret = 1e-2f};

}  // namespace

Walk::Walk(const WalkGraph& graph) : graph_(graph) {
  state_.unit = graph.typical_cost;
  constexpr size_t kFanOut = WalkGraph::kFanOut;
  for (size_t size = graph.slots();; size = (size / kFanOut + kFanOut - 1) & -kFanOut) {
    state_.tree.emplace_back(size, kBarred);
    if (!graph.uses_tree || size <= kFanOut) break;
  }
  state_.leaving.resize(graph.groups.size());
  state_.next_due.resize(graph.slots() + graph.groups.size());
}

void Walk::StartAt(const Sides& sides, Random& random) {
  Sides by_slot(graph_.slots());
  for (SlotIndex slot = 0; slot < graph_.slots(); ++slot) {
    by_slot[slot] = graph_.vertices[slot] != WalkGraph::kNoVertex && sides[graph_.vertices[slot]];
  }
  Start(by_slot, random);
}

void Walk::StartAtRandom(Random& random) {
  Sides by_slot(graph_.slots());
  for (const WalkGraph::Group& group : graph_.groups) {
    if (!graph_.permutation) by_slot[group.first + random.Below(group.empty - group.first)] = 1;
  }
  if (graph_.loads.empty()) {
    for (SlotIndex slot = graph_.first_free; slot < graph_.free_end; ++slot)
      by_slot[slot] = random.Below(2);
  } else {
    FillToCapacity(by_slot, random);
  }
  Start(by_slot, random);
}

// Greedily, by field for each unit of load, with noise. A flip that changes the load much is never
// the best move, so the start settles the heavy variables for good.
void Walk::FillToCapacity(Sides& by_slot, Random& random) const {
  const std::vector<double>& loads = graph_.equality.loads;
  const double noise = state_.unit * random.Uniform() * (1 + std::sqrt(graph_.mean_degree));
  std::vector<std::pair<double, SlotIndex>> order;
  double room = graph_.equality.capacity, lightest = graph_.largest_load;
  for (SlotIndex slot = 0; slot < graph_.free_end; ++slot) {
    // Each variable begins on the side where it adds least to the load.
    by_slot[slot] = loads[slot] == 0 ? random.Below(2) : loads[slot] < 0;
    if (loads[slot] == 0) continue;
    room -= by_slot[slot] * loads[slot];
    lightest = std::min(lightest, std::abs(loads[slot]));
    order.emplace_back((graph_.bare[slot] + noise * random.Gaussian()) / loads[slot], slot);
  }
  std::ranges::sort(order, std::greater());
  for (const auto& [worth, slot] : order) {
    if (std::abs(loads[slot]) > room + lightest / 2) continue;
    by_slot[slot] ^= 1;
    room -= std::abs(loads[slot]);
  }
}

void Walk::ChooseHolders(const Sides& by_slot, Random& random) {
  const size_t count = graph_.groups.size();
  state_.holders.clear();
  state_.row_at.assign(graph_.permutation ? count : 0, WalkState::kNobody);
  for (const WalkGraph::Group& group : graph_.groups) {
    SlotIndex slot = group.first;
    const auto taken = [&] {
      return graph_.permutation && state_.row_at[slot - group.first] != WalkState::kNobody;
    };
    while (slot < group.empty && (!by_slot[slot] || taken())) ++slot;
    if (graph_.permutation && slot < group.empty)
      state_.row_at[slot - group.first] = state_.holders.size();
    state_.holders.push_back(slot);
  }
  if (!graph_.permutation) return;
  std::vector<uint32_t> vacant;
  for (uint32_t column = 0; column < count; ++column) {
    if (state_.row_at[column] == WalkState::kNobody) vacant.push_back(column);
  }
  random.Shuffle(vacant);
  for (uint32_t row = 0; row < count; ++row) {
    if (state_.holders[row] != graph_.groups[row].empty) continue;
    state_.holders[row] = graph_.groups[row].first + vacant.back();
    state_.row_at[vacant.back()] = row;
    vacant.pop_back();
  }
  state_.exchange_costs.assign(count * count, UnknownCosts(graph_));
}

void Walk::Start(const Sides& by_slot, Random& random) {
  WalkState& s = state_;
  const size_t slots = graph_.slots();
  s.random = Random({random.Bits()});
  s.fields = graph_.bare;
  for (auto* zeros : {&s.on, &s.signs, &s.counts, &s.mean_fields, &s.leans, &s.biases})
    zeros->assign(slots, 0);
  s.bars.assign(slots, kBarred);
  for (SlotIndex slot = 0; slot < slots; ++slot) {
    if (graph_.vertices[slot] == WalkGraph::kNoVertex) continue;
    s.signs[slot] = slot >= graph_.first_free && by_slot[slot] ? -1 : 1;
    s.bars[slot] = 0;
  }
  s.locks.assign(graph_.groups.size(), 0);
  s.due.assign(std::bit_ceil(slots / 2), WalkState::kNobody);
  s.objective = s.ones = s.moves = s.last_gain = s.best_move = 0;
  s.excess = -graph_.equality.capacity;
  s.price = 0;
  s.tally = {};
  ChooseHolders(by_slot, random);
  for (size_t group = 0; group < s.holders.size(); ++group) {
    if (!graph_.permutation) s.bars[graph_.groups[group].empty] = 0;
    s.bars[s.holders[group]] = kBarred;
    TurnOn(graph_, s.holders[group], s);
  }
  for (SlotIndex slot = graph_.first_free; slot < graph_.free_end; ++slot) {
    if (!by_slot[slot]) continue;
    TurnOn(graph_, slot, s);
    if (!graph_.loads.empty()) s.excess += graph_.equality.loads[slot];
  }
  s.occupancy = s.on;
  s.best = s.value();
  s.journal.clear();
  s.best_on.clear();
  experience_ = {};
}

void Walk::Adopt(WalkRule rule) {
  for (float* size : {&rule.noise, &rule.wear, &rule.side, &rule.stay, &rule.trend, &rule.hubs})
    *size *= state_.unit;
  if (!graph_.loads.empty()) {
    const double penalty = double{graph_.typical_load} * graph_.typical_load / 2;
    rule.stiffness = static_cast<float>(std::min(rule.stiffness * (state_.unit / penalty), 1.0));
  }
  // A longer tenure would bar nearly every move.
  const auto choices = static_cast<float>(graph_.graph.vertices());
  const auto movers =
      static_cast<float>(graph_.groups.size() + graph_.free_end - graph_.first_free);
  rule.tenure_off = std::min(rule.tenure_off, choices / (graph_.permutation ? 8 : 4));
  rule.tenure_on = std::min(rule.tenure_on, movers / (graph_.permutation ? 8 : 4));
  state_.rule = rule;
  Refresh(graph_, state_);
}

void Walk::Settle(const Pace& pace) {
  Adopt(kClimbing);
  do {
    Step();
    if (!pace(1)) return;
  } while (state_.moves - state_.best_move < kSettlingMoves);
  MeasureUnit(pace);
  state_.tally = {};
}

// A move that crosses a penalty is mostly followed by one that crosses back, so the sum of the two
// shows the objective's own scale.
void Walk::MeasureUnit(const Pace& pace) {
  WalkRule rule = kClimbing;
  rule.tenure_off = 10;
  rule.tenure_on = 2;
  Adopt(rule);
  std::vector<float> swings;
  double sizes = 0;
  for (int move = 0; move < kMeasuredMoves; ++move) {
    const double value = state_.value();
    const int64_t gain_before = state_.last_gain;
    Step();
    if (!pace(1)) return;
    sizes += std::abs(state_.value() - value);
    // Anything this small is the rounding of the costs.
    const auto swing = static_cast<float>(std::abs(state_.last_gain + gain_before));
    if (swing > 2 * std::sqrt(graph_.mean_degree)) swings.push_back(swing);
  }
  if (!swings.empty()) {
    // The mean of the lower two thirds, which walls do not reach.
    std::ranges::sort(swings);
    swings.resize((2 * swings.size() + 2) / 3);
    state_.unit =
        std::accumulate(swings.begin(), swings.end(), 0.f) / static_cast<float>(swings.size());
  }
  wall_ = static_cast<float>(std::min(sizes / kMeasuredMoves / state_.unit, 1e9));
}

void Walk::Learn() {
  const WalkTally tally = std::exchange(state_.tally, {});
  if (tally.moves == 0) return;
  const auto blend = [](float& mean, double now) {
    mean += kLearningRate * (static_cast<float>(std::min(now, 1e4)) - mean);
  };
  blend(experience_.ties, static_cast<double>(tally.ties) / tally.moves);
  blend(experience_.swing, tally.swings / tally.moves / state_.unit);
  blend(experience_.repeats, tally.counts / tally.moves);
  blend(experience_.depth, std::max(state_.best - tally.peak, 0.0) / state_.unit);
}

void Walk::Run(const Steering& steering, int64_t length, const Pace& pace) {
  const int64_t rule_moves = std::max(kShortestRule, graph_.span / kRulesInSpan);
  for (int64_t done = 0, rules = 0; done < length; ++rules) {
    Learn();
    if (rules % kRulesInMood == 0) mood_ = static_cast<float>(state_.random.Gaussian());
    const int64_t end = std::min(done + rule_moves, length);
    Adopt(steering(*this, static_cast<float>(done + end) / static_cast<float>(2 * length), length));
    while (done < end) {
      const auto moves = static_cast<int>(std::min<int64_t>(end - done, kMovesAtOnce));
      MakeMoves(graph_, moves, state_);
      done += moves;
      if (!pace(moves)) return;
    }
  }
}

Sides Walk::Present() const { return ByVertex({state_.on.begin(), state_.on.end()}); }

Sides Walk::Best() const { return ByVertex(state_.BestBySlot()); }

Sides Walk::ByVertex(const Sides& by_slot) const {
  Sides sides(graph_.graph.vertices());
  for (SlotIndex slot = 0; slot < graph_.slots(); ++slot) {
    if (graph_.vertices[slot] != WalkGraph::kNoVertex) sides[graph_.vertices[slot]] = by_slot[slot];
  }
  return sides;
}

}  // namespace kstep
