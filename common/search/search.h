// Exact k-flip search: the best sets of at most k vertices to flip, every tie included.
//
// Flipping the set S gains  value(S) = Σ_{v∈S} g(v) − 2 Σ_{u<v∈S} J(u, v).  Values tie only when
// equal if all the numbers are whole, and otherwise within 1e-9 of the graph's largest weight.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "common/graph/cut.h"
#include "common/graph/graph.h"

namespace kstep {

inline constexpr int kMaxFlips = 64;

struct Query {
  const Graph* graph = nullptr;
  std::span<const uint8_t> sides;
  int k = 1;
  bool exactly = false;            // Sets of k vertices, rather than of 1 to k.
  std::span<const Vertex> frozen;  // In no set.
  bool with_move_values = false;
};

// A malformed query is INVALID_ARGUMENT, with a message that starts with the field's name.
absl::Status Check(const Query& query);

// A state reduced to its free vertices, as sparse rows. It is trusted to be well formed.
struct Landscape {
  std::span<const double> gains;
  std::span<const uint32_t> offsets;  // One more than gains. The first may be above 0.
  std::span<const Vertex> neighbors;  // Sorted in each row, and listed in both directions.
  std::span<const double> couplings;
  // Of the whole graph, in size. If 0, the largest gain or coupling stands in for it.
  double largest_weight = 0;
};

struct Label {
  double improvement = 0;           // The best value. It is negative if every set loses.
  std::vector<Vertex> first_moves;  // Every vertex of every best set, ascending.
  std::vector<Vertex> trajectory;   // One best set, ascending.
  // On request, for each vertex, the best value of a set that contains it; −∞ if it is frozen.
  std::vector<double> move_values;

  bool operator==(const Label&) const = default;
};

// Asked now and then during a long search. Once it says true, the search returns CANCELLED.
using StopCheck = std::function<bool()>;

// Keeps its memory between calls, so use one for each thread. Labels do not depend on earlier
// calls or on the processor.
class Searcher {
 public:
  Searcher();
  Searcher(Searcher&&) noexcept;
  Searcher& operator=(Searcher&&) noexcept;
  ~Searcher();

  // Checks the query first.
  absl::Status Search(const Query& query, Label* label, const StopCheck& stop = {});

  absl::Status Search(const Landscape& landscape, int k, bool exactly, Label* label,
                      const StopCheck& stop = {});

  // Cheaper than a label: one best set of at most k vertices if it improves the cut, else none.
  absl::Status FindImprovement(const Cut& cut, int k, std::vector<Vertex>* flips,
                               const StopCheck& stop = {});

 private:
  class Engine;
  std::unique_ptr<Engine> engine_;
};

}  // namespace kstep
