// The kernel for deep searches and large graphs.
//
// Call link(t) the sum of t's bonuses with the set S chosen so far. For any further vertices T,
//
//     value(S ∪ T) = value(S) + value(T) + Σ_{t∈T} link(t).
//
// So S grows either by a vertex with a positive link, or by a new piece that is worth no more than
// it would be alone. A table bounds value(T) for every smaller size, among the vertices from each
// one on. The same search fills it, from the smallest size and the last vertex (Russian dolls).
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/search/search.h"
#include "common/search/subproblem.h"

namespace kstep::search {

// The most that k times the vertices may be: the table takes that many small searches to fill.
inline constexpr size_t kMaxTableSize = 100'000'000;

template <typename Value>
class BranchAndBound {
 public:
  // Looks only at sets worth `least` or more, and leaves answer->set empty if there is none. It is
  // fastest when promising vertices come first, and `usual_gain` is about what the least member of
  // a good set brings. Returns false if it was stopped.
  bool Solve(const Subproblem<Value>& problem, Goal goal, Value least, Value usual_gain,
             const StopCheck& stop, BestSets<Value>* answer);

 private:
  struct Arc {
    Vertex to;
    Value bonus;
  };

  struct Node {
    Value gain;
    Value link;
    uint32_t arcs;     // Where its arcs start; they descend by vertex.
    uint32_t reaches;  // Where its sums of 0, 1, 2, ... largest bonuses start.
    uint8_t partners;  // The most bonuses that such a sum holds.
    bool linked;       // It is in linked_.
    bool barred;       // It is in the set, or may not join it.
  };

  // Bounds for sets of one size, among the vertices from one on.
  struct Suffix {
    Value best;
    Value potential;  // The largest of any vertex.
    Vertex witness;   // The first vertex of a set that is worth `best`, if one is known.
  };

  struct Candidate {
    Vertex vertex;
    Value link;
    Value gain;          // With its link.
    Value reach;         // Of its bonuses with the vertices still to come.
    bool alone = false;  // It is known to have no edge to any of those.
  };

  void Load(const Subproblem<Value>& problem);
  void FillTable(int size, Value floor);
  void SeedValues();
  void SettleVertices(Goal goal);

  // In all of these the set so far is worth `value`, and may take `room` more vertices, none
  // before `from`.
  void Add(Vertex v, Value value, int room, Vertex from);
  void AddLinked(Value value, int room, Vertex from);
  size_t Prune(size_t first, size_t last, Value value, int room, Vertex from);
  void Inspect(Candidate& candidate, Vertex from);
  void AddPiece(Value value, int room, Vertex from);
  void StartPiece(Vertex v, Value value, int room);

  void Link(Vertex v, Vertex from);
  void Unlink(Vertex v, Vertex from, size_t linked);
  void Record(Value value);
  void Aim(Value need, Value enough);
  void Spend(size_t work);

  Value Reach(const Node& node, int partners) const {
    return reaches_[node.reaches + std::min<int>(partners, node.partners)];
  }
  // A set of `size` is worth no more than its members' potentials, as two share each bonus.
  Value Potential(const Node& node, int size) const {
    return node.gain + Reach(node, size - 1) / 2;
  }
  // The most that `count` vertices add if none adds more than `each`.
  Value Times(int count, Value each) const { return exactly_ || each > 0 ? count * each : 0; }
  // Past the most promising vertices, a large table keeps one entry for a block of them: that of
  // its first vertex, which bounds the others' too.
  size_t Column(Vertex from) const {
    return from < kOwnColumns ? from : kOwnColumns + ((from - kOwnColumns) >> block_bits_);
  }
  Suffix& At(int size, Vertex from) { return table_[size * columns_ + Column(from)]; }

  static constexpr Vertex kOwnColumns = 1 << 12;

  Vertex n_ = 0;
  int k_ = 0;
  bool exactly_ = false;
  Scale<Value> scale_;
  std::vector<Node> nodes_;
  std::vector<Arc> arcs_;
  std::vector<uint32_t> cursors_;
  std::vector<Value> reaches_;
  std::vector<Suffix> table_;
  size_t columns_ = 0;
  int block_bits_ = 0;

  std::vector<Vertex> set_;
  std::vector<Vertex> linked_;         // Every vertex that has a positive bonus with the set.
  std::vector<Candidate> candidates_;  // Those of every depth, as a stack.

  Value need_ = 0;    // Only sets worth this much are of interest.
  Value enough_ = 0;  // One worth this much ends the search.
  Value found_ = 0;   // The last such set's value.
  enum class Phase { kTable, kBest, kVertices } phase_ = Phase::kTable;
  BestSets<Value>* answer_ = nullptr;

  const StopCheck* stop_ = nullptr;
  size_t work_ = 0;
  bool stopped_ = false;
};

}  // namespace kstep::search
