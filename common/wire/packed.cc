#include "common/wire/packed.h"

#include <algorithm>
#include <bit>
#include <span>
#include <string>
#include <tuple>

#include "common/base/status.h"
#include "common/wire/graph.h"
#include "kstep/v1/oracle.pb.h"

namespace kstep {
namespace {

static_assert(std::endian::native == std::endian::little);

// A string's storage is aligned for any number.
template <typename T>
std::span<const T> View(const std::string& bytes) {
  return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
}

// Returns `count` new zeros at the end of `bytes`.
template <typename T>
T* Grow(std::string* bytes, size_t count) {
  const size_t size = bytes->size();
  bytes->resize(size + count * sizeof(T));
  return reinterpret_cast<T*>(bytes->data() + size);
}

PackedLabels GrowLabels(size_t states, size_t vertices, bool with_move_values,
                        v1::PackedResponse* response) {
  return {Grow<double>(response->mutable_improvements(), states),
          Grow<uint8_t>(response->mutable_first_moves(), vertices),
          Grow<uint8_t>(response->mutable_trajectories(), vertices),
          Grow<double>(response->mutable_move_values(), with_move_values ? vertices : 0)};
}

}  // namespace

absl::StatusOr<PackedBatch> OpenPacked(const v1::PackedRequest& request,
                                       v1::PackedResponse* response) {
  const std::tuple<const char*, size_t, size_t> widths[] = {
      {"vertices", request.vertices().size(), 4},
      {"edges", request.edges().size(), 4},
      {"u", request.u().size(), 4},
      {"v", request.v().size(), 4},
      {"k", request.k().size(), 4},
      {"weights", request.weights().size(), 8},
      {"linear", request.linear().size(), 8}};
  for (const auto& [field, bytes, width] : widths) {
    if (bytes % width != 0)
      return Invalid(field, ": has ", bytes, " bytes, not a multiple of ", width);
  }
  KSTEP_ASSIGN_OR_RETURN(const ProblemKind kind, KindFromProto(request.problem()));
  response->Clear();
  return PackedBatch::Open(
      {request.states(), kind, View<uint32_t>(request.vertices()), View<uint32_t>(request.edges()),
       View<uint32_t>(request.u()), View<uint32_t>(request.v()), View<double>(request.weights()),
       View<double>(request.linear()), View<uint8_t>(request.sides()),
       View<uint8_t>(request.frozen()), View<uint32_t>(request.k()), request.exactly(),
       request.with_move_values()},
      GrowLabels(request.states(), request.sides().size(), request.with_move_values(), response));
}

void Append(const Query& query, const Label& label, v1::PackedDataSet* data) {
  const Terms terms = query.problem->terms();
  const Vertex n = terms.variables;
  v1::PackedRequest& states = *data->mutable_states();
  states.set_states(states.states() + 1);
  states.set_problem(static_cast<v1::Problem>(terms.kind));
  *Grow<uint32_t>(states.mutable_vertices(), 1) = n;
  *Grow<uint32_t>(states.mutable_edges(), 1) = terms.couplings.size();
  uint32_t* us = Grow<uint32_t>(states.mutable_u(), terms.couplings.size());
  uint32_t* vs = Grow<uint32_t>(states.mutable_v(), terms.couplings.size());
  double* weights = Grow<double>(states.mutable_weights(), terms.couplings.size());
  for (const Edge& edge : terms.couplings)
    std::tie(*us++, *vs++, *weights++) = std::tie(edge.u, edge.v, edge.weight);
  if (!terms.linear.empty() || !states.linear().empty()) {
    states.mutable_linear()->resize(states.sides().size() * sizeof(double));
    std::ranges::copy(terms.linear, Grow<double>(states.mutable_linear(), n));
  }
  std::ranges::copy(query.sides, Grow<uint8_t>(states.mutable_sides(), n));
  uint8_t* frozen = Grow<uint8_t>(states.mutable_frozen(), n);
  for (const Vertex v : query.frozen) frozen[v] = 1;
  *Grow<uint32_t>(states.mutable_k(), 1) = query.k;
  states.set_exactly(query.exactly);
  states.set_with_move_values(query.with_move_values);
  GrowLabels(1, n, query.with_move_values, data->mutable_labels()).Put(0, 0, label);
}

}  // namespace kstep
