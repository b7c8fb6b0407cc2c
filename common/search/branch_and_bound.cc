#include "common/search/branch_and_bound.h"

#include <algorithm>
#include <bit>
#include <tuple>

namespace kstep::search {

template <typename Value>
bool BranchAndBound<Value>::Solve(const Subproblem<Value>& problem, Goal goal, Value least,
                                  Value usual_gain, const StopCheck& stop,
                                  BestSets<Value>* answer) {
  stop_ = &stop;
  stopped_ = false;
  answer_ = answer;
  answer->best = kLowest<Value>;
  answer->set.clear();
  Load(problem);

  phase_ = Phase::kTable;
  constexpr size_t kSmallTable = 1 << 19;
  block_bits_ = std::bit_width(size_t{n_} * k_ / std::max<size_t>(kSmallTable, n_ / 2));
  columns_ = Column(n_) + 1;
  table_.clear();
  table_.reserve((k_ + 1) * columns_);
  table_.resize(columns_, {0, 0, n_});
  for (int size = 1; size <= k_ && !stopped_; ++size) {
    // Knowing how far a set falls below what its size usually brings would prune little.
    const Value floor = Times(size, usual_gain) - scale_.tolerance - 1;
    FillTable(size, size == k_ ? kValueLimit<Value> : exactly_ ? floor : std::max<Value>(floor, 0));
  }
  if (stopped_) return false;

  phase_ = Phase::kBest;
  Aim(least, kHighest<Value>);
  AddPiece(0, k_, 0);
  if (goal != Goal::kOneSet && !stopped_ && !answer->set.empty()) SettleVertices(goal);
  return !stopped_;
}

template <typename Value>
void BranchAndBound<Value>::Load(const Subproblem<Value>& problem) {
  n_ = problem.vertices();
  k_ = problem.k;
  exactly_ = problem.exactly;
  scale_ = problem.scale;
  nodes_.resize(n_ + 1);
  reaches_.clear();
  arcs_.resize(problem.offsets[n_]);
  cursors_.resize(n_);
  for (Vertex v = 0; v < n_; ++v) cursors_[v] = problem.offsets[v + 1];
  nodes_[n_].arcs = arcs_.size();
  for (Vertex v = 0; v < n_; ++v) {
    Largest<Value> bonuses(k_ - 1, 0);
    for (uint32_t i = problem.offsets[v]; i < problem.offsets[v + 1]; ++i) {
      const Value bonus = problem.bonuses[i];
      arcs_[--cursors_[problem.neighbors[i]]] = {v, bonus};
      bonuses.See(bonus);
    }
    Node& node = nodes_[v] = {.gain = problem.gains[v],
                              .arcs = problem.offsets[v],
                              .reaches = static_cast<uint32_t>(reaches_.size())};
    reaches_.push_back(0);
    while (node.partners < k_ - 1 && bonuses[node.partners] > 0) {
      reaches_.push_back(reaches_.back() + bonuses[node.partners++]);
    }
  }
}

// No bound in the new row is below `floor`.
template <typename Value>
void BranchAndBound<Value>::FillTable(int size, Value floor) {
  table_.resize(table_.size() + columns_);
  At(size, n_) = {floor, -scale_.magnitude / k_ - 1, n_};
  for (Vertex v = n_; v-- > 0 && !stopped_;) {
    Suffix suffix = At(size, v + 1);
    suffix.potential = std::max(suffix.potential, Potential(nodes_[v], size));
    Aim(suffix.best + 1, kHighest<Value>);
    StartPiece(v, 0, size);
    if (found_ > suffix.best) {
      suffix.best = found_;
      suffix.witness = v;
    }
    At(size, v) = suffix;
  }
}

// Most vertices do best by taking a place in the best set.
template <typename Value>
void BranchAndBound<Value>::SeedValues() {
  const std::vector<Vertex>& best = answer_->set;
  answer_->values.assign(n_, kLowest<Value>);
  const size_t variants = best.size() + (best.size() < k_);
  for (size_t left_out = 0; left_out < variants; ++left_out) {
    Value value = 0;
    for (size_t i = 0; i < best.size(); ++i) {
      if (i == left_out) continue;
      value += nodes_[best[i]].gain + nodes_[best[i]].link;
      Link(best[i], 0);
    }
    for (Vertex v = 0; v < n_; ++v) {
      const Node& node = nodes_[v];
      if (node.barred) continue;
      answer_->values[v] = std::max(answer_->values[v], value + node.gain + node.link);
    }
    while (!set_.empty()) Unlink(set_.back(), 0, 0);
  }
}

template <typename Value>
void BranchAndBound<Value>::SettleVertices(Goal goal) {
  SeedValues();
  phase_ = Phase::kVertices;
  const Value enough = answer_->best - (goal == Goal::kFirstMoves ? scale_.tolerance : 0);
  Vertex from = 0;
  for (Vertex v = 0; v < n_ && !stopped_; ++v) {
    const Value& value = answer_->values[v];
    if (value >= enough) continue;
    Node& node = nodes_[v];
    Aim(goal == Goal::kFirstMoves ? enough : value + 1, enough);
    if (node.gain + Reach(node, k_ - 1) + At(k_ - 1, from).best >= need_) Add(v, 0, k_, from);
    // A vertex that is in no best set cannot help another into one.
    node.barred = goal == Goal::kFirstMoves && value < enough;
    if (node.barred && v == from) ++from;
  }
}

template <typename Value>
void BranchAndBound<Value>::Add(Vertex v, Value value, int room, Vertex from) {
  value += nodes_[v].gain + nodes_[v].link;
  if (value >= need_ && (room == 1 || !exactly_)) {
    set_.push_back(v);
    Record(value);
    set_.pop_back();
  }
  if (room == 1) return;
  const size_t linked = linked_.size();
  Link(v, from);
  AddLinked(value, room - 1, from);
  Unlink(v, from, linked);
}

template <typename Value>
void BranchAndBound<Value>::AddLinked(Value value, int room, Vertex from) {
  Spend(linked_.size());
  const size_t first = candidates_.size();
  for (const Vertex v : linked_) {
    Node& node = nodes_[v];
    if (node.link <= 0 || node.barred || v < from) continue;
    const Value gain = node.gain + node.link;
    const Value reach = Reach(node, room - 1);
    candidates_.push_back({v, node.link, gain, reach});
  }
  const size_t end = candidates_.size();
  size_t viable = Prune(first, end, value, room, from);
  if (room > 2 && viable > first) {
    for (size_t i = first; i < viable; ++i) Inspect(candidates_[i], from);
    viable = Prune(first, viable, value, room, from);
  }

  // Each candidate is barred after its turn, so the largest links left are the next in line.
  std::sort(candidates_.begin() + first, candidates_.begin() + viable,
            [](const Candidate& a, const Candidate& b) {
              return std::tie(b.link, b.gain, a.vertex) < std::tie(a.link, a.gain, b.vertex);
            });
  Value best_alone = kLowest<Value>;
  for (size_t i = first; i < viable; ++i) {
    const Candidate candidate = candidates_[i];
    Value links = 0;
    for (size_t j = i + 1; j < std::min(viable, i + room); ++j) links += candidates_[j].link;
    const Value rest = std::min(candidate.link + At(room, from).best,
                                candidate.gain + candidate.reach + At(room - 1, from).best);
    // Such as the leaves of a hub: an earlier one could take this one's place in any set.
    const bool replaceable = candidate.alone && candidate.gain <= best_alone;
    if (candidate.alone) best_alone = std::max(best_alone, candidate.gain);
    if (!replaceable && value + links + rest >= need_) Add(candidate.vertex, value, room, from);
    nodes_[candidate.vertex].barred = true;
  }
  AddPiece(value, room, from);
  for (size_t i = first; i < end; ++i) nodes_[candidates_[i].vertex].barred = false;
  candidates_.resize(first);
}

// Moves the candidates that could be in a set of interest to the front, and returns their end.
// It bars the rest.
template <typename Value>
size_t BranchAndBound<Value>::Prune(size_t first, size_t last, Value value, int room, Vertex from) {
  const int others = room - 1;
  const auto begin = candidates_.begin() + first;
  auto end = candidates_.begin() + last;
  while (begin != end) {
    Largest<Value> links(others, 0);
    Largest<Value> potentials(others, Times(1, At(room, from).potential));
    Largest<Value> totals(others, Times(1, -scale_.magnitude / k_ - 1));
    for (auto candidate = begin; candidate != end; ++candidate) {
      links.See(candidate->link);
      potentials.See(candidate->gain + candidate->reach / 2);
      totals.See(candidate->gain + candidate->reach);
    }
    // Two bounds on what the others add, for each number of them that are candidates.
    Value rest = At(others, from).best;
    Value by_links = rest;
    Value by_totals = 0;
    for (int i = 0; i < others; ++i) {
      by_links += links[i];
      by_totals += totals[i];
      rest = std::max(rest, std::min(by_links, by_totals + At(others - 1 - i, from).best));
    }
    const Value least_total = need_ - value - rest;
    const Value least_potential = need_ - value - potentials.Sum(others);
    const auto before = end - begin;
    end = std::partition(begin, end, [&](const Candidate& candidate) {
      return candidate.gain + candidate.reach >= least_total &&
             candidate.gain + candidate.reach / 2 >= least_potential;
    });
    if (others == 0 || 4 * (end - begin) >= 3 * before) break;
  }
  const size_t viable = end - candidates_.begin();
  for (size_t i = viable; i < last; ++i) nodes_[candidates_[i].vertex].barred = true;
  return viable;
}

// Looks at which of the candidate's neighbours may still join.
template <typename Value>
void BranchAndBound<Value>::Inspect(Candidate& candidate, Vertex from) {
  const uint32_t begin = nodes_[candidate.vertex].arcs;
  const uint32_t end = nodes_[candidate.vertex + 1].arcs;
  Spend(end - begin);
  Value sum = 0;
  candidate.alone = true;
  for (uint32_t i = begin; i < end && arcs_[i].to >= from; ++i) {
    const bool barred = nodes_[arcs_[i].to].barred;
    sum += std::max<Value>(arcs_[i].bonus, 0) * !barred;
    candidate.alone &= barred;
    if (sum > candidate.reach) return;
  }
  candidate.reach = sum;
}

// No vertex that may join has a positive link.
template <typename Value>
void BranchAndBound<Value>::AddPiece(Value value, int room, Vertex from) {
  Value link = 0;
  const auto hopeless = [&](Vertex v) {
    if (v == n_) return true;
    for (int size = room; size >= (exactly_ || link == 0 ? room : 1); --size) {
      const Suffix& suffix = At(size, v);
      const Value alone = std::min(suffix.best, Times(size, suffix.potential));
      if (value + alone + size * link >= need_) return false;
    }
    return true;
  };
  if (hopeless(from)) return;
  // In a nearly complete graph every vertex that is left may pay for joining.
  link = -scale_.magnitude / k_ * 2;
  for (Vertex v = n_; v-- > from && link < 0;) {
    if (!nodes_[v].barred) link = std::max(link, nodes_[v].link);
  }
  if (hopeless(from)) return;
  // In a large graph the best piece is seldom near the set, and then nothing else need be tried.
  const Vertex witness = At(room, from).witness;
  if (witness != n_ && witness >= from) StartPiece(witness, value, room);
  for (Vertex v = from; !hopeless(v); ++v) {
    if (v != witness) StartPiece(v, value, room);
  }
}

// Tries v as the first of all the vertices still to come.
template <typename Value>
void BranchAndBound<Value>::StartPiece(Vertex v, Value value, int room) {
  Spend(1);
  const Node& node = nodes_[v];
  if (node.barred) return;
  const Value reach = Reach(node, room - 1);
  const Value rest = std::min(reach + At(room - 1, v + 1).best,
                              reach / 2 + Times(room - 1, At(room, v + 1).potential));
  if (value + node.gain + node.link + rest >= need_) Add(v, value, room, v + 1);
}

template <typename Value>
void BranchAndBound<Value>::Link(Vertex v, Vertex from) {
  set_.push_back(v);
  nodes_[v].barred = true;
  const uint32_t end = nodes_[v + 1].arcs;
  Spend(end - nodes_[v].arcs);
  for (uint32_t i = nodes_[v].arcs; i < end && arcs_[i].to >= from; ++i) {
    Node& node = nodes_[arcs_[i].to];
    node.link += arcs_[i].bonus;
    if (node.link > 0 && !node.linked && !node.barred) {
      node.linked = true;
      linked_.push_back(arcs_[i].to);
    }
  }
}

template <typename Value>
void BranchAndBound<Value>::Unlink(Vertex v, Vertex from, size_t linked) {
  const uint32_t end = nodes_[v + 1].arcs;
  for (uint32_t i = nodes_[v].arcs; i < end && arcs_[i].to >= from; ++i) {
    nodes_[arcs_[i].to].link -= arcs_[i].bonus;
  }
  for (size_t i = linked; i < linked_.size(); ++i) nodes_[linked_[i]].linked = false;
  linked_.resize(linked);
  nodes_[v].barred = false;
  set_.pop_back();
}

template <typename Value>
void BranchAndBound<Value>::Record(Value value) {
  found_ = value;
  need_ = value >= enough_ ? kHighest<Value> : value + 1;
  if (phase_ == Phase::kBest) {
    answer_->best = value;
    answer_->set = set_;
  } else if (phase_ == Phase::kVertices) {
    for (const Vertex v : set_) answer_->values[v] = std::max(answer_->values[v], value);
  }
}

template <typename Value>
void BranchAndBound<Value>::Aim(Value need, Value enough) {
  need_ = need;
  enough_ = enough;
  found_ = kLowest<Value>;
}

template <typename Value>
void BranchAndBound<Value>::Spend(size_t work) {
  constexpr size_t kWorkBetweenChecks = 1 << 16;
  work_ += work;
  if (work_ < kWorkBetweenChecks) [[likely]]
    return;
  work_ = 0;
  if (*stop_ && (*stop_)()) {
    stopped_ = true;
    need_ = kHighest<Value>;
  }
}

template class BranchAndBound<int64_t>;
template class BranchAndBound<Exact>;

}  // namespace kstep::search
