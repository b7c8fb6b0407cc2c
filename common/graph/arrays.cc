#include "common/graph/arrays.h"

#include <algorithm>
#include <cmath>

#include "common/base/status.h"
#include "common/graph/edges.h"

namespace kstep {

absl::StatusOr<Problem> ProblemFromArrays(const ProblemArrays& arrays, const ArrayRules& rules) {
  const auto& [kind, vertices, u, v, weights, linear, offset] = arrays;
  if (vertices > rules.most_vertices) {
    return Invalid("vertices: ", vertices, " is past the limit of ", rules.most_vertices);
  }
  if (u.size() > rules.most_edges) {
    return Invalid("u: ", u.size(), " edges are past the limit of ", rules.most_edges);
  }
  if (v.size() != u.size()) return Invalid("v: has ", v.size(), " entries, but u has ", u.size());
  if (!weights.empty() && weights.size() != u.size()) {
    return Invalid("weights: has ", weights.size(), " entries for ", u.size(), " edges");
  }
  Terms terms = {
      kind, vertices, std::vector<Edge>(u.size()), {linear.begin(), linear.end()}, offset};
  bool sound = true;  // If not, Create says why.
  for (size_t i = 0; i < u.size(); ++i) {
    terms.couplings[i] = {u[i], v[i], weights.empty() ? 1 : weights[i]};
    sound &= std::max(u[i], v[i]) < vertices && std::isfinite(terms.couplings[i].weight);
  }
  if (sound && kind == ProblemKind::kMaxCut) {
    if (const auto repeat = Simplify(vertices, terms.couplings, rules.duplicates).ambiguous) {
      return Invalid("u[", repeat->later, "]: repeats edge ", repeat->earlier,
                     ", between vertices ", u[repeat->later], " and ", v[repeat->later],
                     "; list an edge once, or once each way with one weight");
    }
  }
  return Problem::Create(std::move(terms));
}

}  // namespace kstep
