// A graph as the walk's kernel reads it: the QUBO of fields.h, in 32-bit whole numbers, without the
// penalties that the walk's moves take care of.
#pragma once

#include <cstdint>
#include <new>
#include <span>
#include <vector>

#include "common/graph/graph.h"
#include "common/walk/equality.h"
#include "common/walk/groups.h"

namespace kstep {

template <typename T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr std::align_val_t kLine{64};

  T* allocate(size_t count) { return static_cast<T*>(operator new(count * sizeof(T), kLine)); }
  void deallocate(T* items, size_t) { operator delete(items, kLine); }
  bool operator==(const CacheLineAllocator&) const = default;
};

template <typename T>
using AlignedVector = std::vector<T, CacheLineAllocator<T>>;

// A variable's place in the kernel's arrays. The groups come first, each in whole blocks, and then
// the free variables. After a group's members comes its empty slot, which is on when none of them
// is. Other slots are padding.
using SlotIndex = uint32_t;

struct WalkGraph {
  static constexpr SlotIndex kBlock = 16;
  static constexpr SlotIndex kFanOut = 64;  // Of the tree of scores. The slots fill its nodes.
  static constexpr Vertex kNoVertex = UINT32_MAX;

  struct Arc {
    SlotIndex slot;
    int32_t cost;
  };
  struct Group {
    SlotIndex first;
    SlotIndex empty;  // One past its members. A permutation never uses it.
    SlotIndex end;
  };

  // Without groups, it looks for an equality. The graph must outlive its layout.
  WalkGraph(const Graph& graph, const Groups& found);

  SlotIndex slots() const { return vertices.size(); }
  // The slot is below first_free.
  uint32_t GroupOf(SlotIndex slot) const { return group_of_block[slot / kBlock]; }
  std::span<const Arc> ArcsOf(SlotIndex slot) const {
    return {arcs.data() + offsets[slot], offsets[slot + 1] - offsets[slot]};
  }
  // 0 within a group, or within a permutation's column.
  int32_t Cost(SlotIndex a, SlotIndex b) const;

  const Graph& graph;
  std::vector<Vertex> vertices;  // By slot.
  std::vector<Group> groups;
  std::vector<uint32_t> group_of_block;
  SlotIndex first_free = 0;
  SlotIndex free_end = 0;
  bool permutation = false;

  // The graph's numbers are multiplied by a power of two and rounded. Whole weights stay exact
  // unless a field could pass 2^29.
  double scale = 1;
  AlignedVector<int32_t> bare;
  AlignedVector<int32_t> matrix;  // The costs of a dense graph, by rows. If it is empty, they are:
  std::vector<uint32_t> offsets;
  std::vector<Arc> arcs;
  int32_t lowest_cost = 0;  // At most 0.
  float typical_cost = 1;
  // By slot: √Σ cost² over its mean, less 1. It is held below 4.
  AlignedVector<float> sizes;
  float unevenness = 0;  // Their root mean square.

  // The equality, by slot and on the same scale. It has no loads if there is none.
  Equality equality;
  AlignedVector<float> loads;
  float typical_load = 0;
  float largest_load = 0;

  // Whether scores are kept in a tree, because a move changes few of them. If not, each move
  // computes them all.
  bool uses_tree = false;
  float mean_degree = 0;
  float asymmetry = 0;  // The linear terms' share of the size of all the terms.
  // The number of moves that counts as one for each variable. It is less where a move flips
  // several.
  int64_t span = 1;
  // What a move costs, in visits of one arc by a plain pass over the graph.
  double move_work = 1;
};

}  // namespace kstep
