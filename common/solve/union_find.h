// Sets of vertices that grow by joining.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "common/graph/graph.h"

namespace kstep {

class UnionFind {
 public:
  explicit UnionFind(Vertex vertices) : parents_(vertices) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  // The lowest vertex of v's set.
  Vertex Find(Vertex v) {
    while (parents_[v] != v) v = parents_[v] = parents_[parents_[v]];
    return v;
  }

  bool AllJoined() const { return joins_ + 1 >= parents_.size(); }

  void Join(Vertex u, Vertex v) {
    u = Find(u);
    v = Find(v);
    joins_ += u != v;
    parents_[std::max(u, v)] = std::min(u, v);
  }

  // The sets of two or more vertices, each ascending.
  std::vector<std::vector<Vertex>> Sets() {
    constexpr Vertex kNone = ~Vertex{0};
    std::vector<std::vector<Vertex>> sets;
    std::vector<Vertex> set_of(parents_.size(), kNone);
    for (Vertex v = 0; v < parents_.size(); ++v) {
      const Vertex root = Find(v);
      if (root == v) continue;
      if (set_of[root] == kNone) {
        set_of[root] = sets.size();
        sets.push_back({root});
      }
      sets[set_of[root]].push_back(v);
    }
    return sets;
  }

 private:
  std::vector<Vertex> parents_;
  size_t joins_ = 0;
};

}  // namespace kstep
