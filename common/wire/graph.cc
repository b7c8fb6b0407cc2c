#include "common/wire/graph.h"

#include <cmath>
#include <vector>

#include "common/base/status.h"
#include "common/formats/edges.h"
#include "kstep/v1/oracle.pb.h"

namespace kstep {

void ToProto(const Graph& graph, v1::Graph* proto) {
  proto->Clear();
  proto->set_vertices(graph.vertices());
  const int edges = static_cast<int>(graph.edges());
  proto->mutable_u()->Reserve(edges);
  proto->mutable_v()->Reserve(edges);
  bool weighted = false;
  graph.ForEachEdge([&](Vertex u, Vertex v, double weight) {
    proto->add_u(u);
    proto->add_v(v);
    weighted |= weight != 1;
  });
  if (!weighted) return;
  proto->mutable_weights()->Reserve(edges);
  graph.ForEachEdge([&](Vertex, Vertex, double weight) { proto->add_weights(weight); });
}

absl::StatusOr<Graph> FromProto(const v1::Graph& proto) {
  const auto view = [](const auto& field) { return std::span(field.data(), field.size()); };
  return GraphFromArrays(proto.vertices(), view(proto.u()), view(proto.v()), view(proto.weights()));
}

absl::StatusOr<Graph> GraphFromArrays(uint32_t vertices, std::span<const uint32_t> u,
                                      std::span<const uint32_t> v,
                                      std::span<const double> weights) {
  if (vertices > kMaxWireVertices) {
    return Invalid("vertices: ", vertices, " is past the limit of ", kMaxWireVertices);
  }
  if (u.size() > kMaxWireEdges) {
    return Invalid("u: ", u.size(), " edges are past the limit of ", kMaxWireEdges);
  }
  if (v.size() != u.size()) return Invalid("v: has ", v.size(), " entries, but u has ", u.size());
  if (!weights.empty() && weights.size() != u.size()) {
    return Invalid("weights: has ", weights.size(), " entries for ", u.size(), " edges");
  }
  std::vector<Edge> edges(u.size());
  for (size_t i = 0; i < u.size(); ++i) {
    const double weight = weights.empty() ? 1 : weights[i];
    if (u[i] >= vertices) return Invalid("u[", i, "]: vertex ", u[i], " is not below ", vertices);
    if (v[i] >= vertices) return Invalid("v[", i, "]: vertex ", v[i], " is not below ", vertices);
    if (!std::isfinite(weight)) return Invalid("weights[", i, "]: ", weight, " is not finite");
    edges[i] = {u[i], v[i], weight};
  }
  if (const auto repeat = Simplify(vertices, edges).ambiguous) {
    return Invalid("u[", repeat->later, "]: repeats edge ", repeat->earlier, ", between vertices ",
                   u[repeat->later], " and ", v[repeat->later],
                   "; list an edge once, or once each way with one weight");
  }
  return Graph(vertices, edges);
}

}  // namespace kstep
