// Cheap bounds that rule most vertices out of every best set before a kernel runs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/search/subproblem.h"

namespace kstep::search {

// What k greedy flips show.
template <typename Value>
struct Greedy {
  Value value = kLowest<Value>;        // Of the best allowed set on their way.
  Value least_gain = kHighest<Value>;  // Of any of them.
};

template <typename Value>
class Shortlist {
 public:
  // Starts with every vertex. The problem's arrays must outlive the calls that follow.
  Greedy<Value> Reset(const Subproblem<Value>& problem);

  // Drops vertices that are in no set that is both worth `least` and tied with the best.
  void Narrow(Value least);

  void Remove(std::span<const Vertex> vertices);

  // Vertices with no edge and no gain are all alike, and no set needs more than k of them. Removes
  // the others and returns them, after one that stays.
  std::vector<Vertex> RemoveSpare();

  // Puts the most promising vertices first.
  void Sort();

  std::span<const Vertex> vertices() const { return vertices_; }

  // The problem on vertices(), numbered in that order. It lasts until the next call.
  Subproblem<Value> Restrict();

 private:
  Greedy<Value> FlipGreedily();
  void TightenReach();
  void Drop(Value least);

  // A set's value is at most the sum of these, since each bonus is shared between two members.
  Value Potential(Vertex v) const { return problem_.gains[v] + reach_[v] / 2; }

  Subproblem<Value> problem_;
  std::vector<Vertex> vertices_;
  std::vector<uint8_t> listed_;
  std::vector<Value> reach_;  // At least the sum of the bonuses that a vertex has in any set.
  std::vector<std::pair<Value, Vertex>> order_;
  std::vector<Vertex> place_;

  std::vector<Value> gains_;
  std::vector<uint32_t> offsets_;
  std::vector<Vertex> neighbors_;
  std::vector<Value> bonuses_;
};

}  // namespace kstep::search
