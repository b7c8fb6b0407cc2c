// The best few distinct cuts of a graph.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "common/base/stop.h"
#include "common/graph/graph.h"

namespace kstep {

// For one thread at a time.
class SamplePool {
 public:
  // Without `mirrors`, a cut and its mirror image are one. The graph must outlive the pool.
  SamplePool(const Graph& graph, size_t count, bool mirrors);

  // Which cuts are kept does not depend on the order in which they come.
  void Offer(Sides sides);

  // The best cuts are local optima and their neighbours. So this takes the best cut in the pool,
  // adds all that are one flip from it, takes the best of what is left, and so on. Returns the best
  // that it took, best first: `count` of them, unless the graph has fewer or `stop` says true.
  std::vector<Sides> Explore(const StopCheck& stop);

  bool Same(const Sides& a, const Sides& b) const { return Name(Hash(a)) == Name(Hash(b)); }

 private:
  // A cut that is yet to be taken: these sides, or else cut `parent` with `vertex` flipped.
  struct Entry {
    Sides sides;
    size_t parent = 0;
    Vertex vertex = 0;
  };

  uint64_t Hash(const Sides& sides) const;
  uint64_t Name(uint64_t hash) const { return std::min(hash, hash ^ mirror_); }
  bool Admits(double value) const;
  void Add(double value, uint64_t hash, Entry entry);

  const Graph& graph_;
  const size_t count_;
  std::vector<uint64_t> keys_;  // A cut's hash is the XOR of those of its vertices on side 1.
  uint64_t mirror_ = 0;         // What mirroring does to a hash, or 0 if mirrors are distinct.
  absl::flat_hash_set<uint64_t> names_;  // Of the cuts that wait or have been taken.
  std::map<std::pair<double, uint64_t>, Entry, std::greater<>> waiting_;  // By value and hash.
};

}  // namespace kstep
