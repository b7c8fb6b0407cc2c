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

void Mark(std::span<const Vertex> vertices, char* mask) {
  for (const Vertex v : vertices) mask[v] = 1;
}

}  // namespace

absl::StatusOr<PackedBatch> PackedBatch::Open(const v1::PackedRequest& request,
                                              v1::PackedResponse* response) {
  PackedBatch batch(request);
  KSTEP_RETURN_IF_ERROR(batch.Measure());
  if (batch.edge_starts_.size() == 2 && batch.size() > 1) {
    KSTEP_ASSIGN_OR_RETURN(batch.shared_, batch.GraphAt(0));
  }
  const size_t vertices = batch.vertex_starts_.back();
  response->Clear();
  batch.improvements_ = Grow<double>(response->mutable_improvements(), batch.size());
  batch.first_moves_ = Grow<char>(response->mutable_first_moves(), vertices);
  batch.trajectories_ = Grow<char>(response->mutable_trajectories(), vertices);
  batch.move_values_ =
      Grow<double>(response->mutable_move_values(), request.with_move_values() ? vertices : 0);
  return batch;
}

absl::Status PackedBatch::Measure() {
  const v1::PackedRequest& request = *request_;
  const size_t states = request.states();
  const auto vertices = View<uint32_t>(request.vertices());
  const size_t graphs = vertices.size() == 1 ? 1 : states;
  if (vertices.size() == graphs) {
    for (size_t i = 0; i < states; ++i) {
      vertex_starts_.push_back(vertex_starts_.back() + vertices[graphs == 1 ? 0 : i]);
    }
  }
  for (const uint32_t count : View<uint32_t>(request.edges())) {
    edge_starts_.push_back(edge_starts_.back() + count);
  }
  const size_t edges = edge_starts_.back();
  const size_t sides = vertex_starts_.back();
  const std::tuple<const char*, size_t, size_t> lengths[] = {
      {"vertices", request.vertices().size(), 4 * graphs},
      {"edges", request.edges().size(), 4 * graphs},
      {"u", request.u().size(), 4 * edges},
      {"v", request.v().size(), 4 * edges},
      {"weights", request.weights().size(), request.weights().empty() ? 0 : 8 * edges},
      {"sides", request.sides().size(), sides},
      {"frozen", request.frozen().size(), request.frozen().empty() ? 0 : sides},
      {"k", request.k().size(), request.k().size() == 4 ? 4 : 4 * states}};
  for (const auto& [field, given, expected] : lengths) {
    if (given != expected) return Invalid(field, ": has ", given, " bytes, not ", expected);
  }
  return absl::OkStatus();
}

uint32_t PackedBatch::k(size_t i) const {
  const auto ks = View<uint32_t>(request_->k());
  return ks[ks.size() == 1 ? 0 : i];
}

absl::StatusOr<std::shared_ptr<const Graph>> PackedBatch::GraphAt(size_t i) const {
  const size_t start = edge_starts_[i];
  const size_t count = edge_starts_[i + 1] - start;
  const auto weights = View<double>(request_->weights());
  absl::StatusOr<Graph> graph = GraphFromArrays(
      View<uint32_t>(request_->vertices())[i], View<uint32_t>(request_->u()).subspan(start, count),
      View<uint32_t>(request_->v()).subspan(start, count),
      weights.empty() ? weights : weights.subspan(start, count));
  if (!graph.ok()) return InField("graph", graph.status());
  return std::make_shared<const Graph>(*std::move(graph));
}

absl::StatusOr<OwnedQuery> PackedBatch::Get(size_t i) const {
  const size_t start = vertex_starts_[i];
  const size_t n = vertex_starts_[i + 1] - start;
  const auto sides = View<uint8_t>(request_->sides()).subspan(start, n);
  OwnedQuery query = {.graph = shared_,
                      .sides = {sides.begin(), sides.end()},
                      .k = static_cast<int>(std::min<uint32_t>(k(i), kMaxFlips + 1)),
                      .exactly = request_->exactly(),
                      .with_move_values = request_->with_move_values()};
  if (shared_ == nullptr) {
    KSTEP_ASSIGN_OR_RETURN(query.graph, GraphAt(i));
  }
  for (Vertex v = 0; v < n && !request_->frozen().empty(); ++v) {
    if (request_->frozen()[start + v] != 0) query.frozen.push_back(v);
  }
  KSTEP_RETURN_IF_ERROR(Check(query.view()));
  return query;
}

void PackedBatch::Put(size_t i, const Label& label) const {
  const size_t start = vertex_starts_[i];
  improvements_[i] = label.improvement;
  Mark(label.first_moves, first_moves_ + start);
  Mark(label.trajectory, trajectories_ + start);
  if (!label.move_values.empty()) std::ranges::copy(label.move_values, move_values_ + start);
}

void Append(const Query& query, const Label& label, v1::PackedDataSet* data) {
  const Graph& graph = *query.graph;
  const Vertex n = graph.vertices();
  v1::PackedRequest& states = *data->mutable_states();
  states.set_states(states.states() + 1);
  *Grow<uint32_t>(states.mutable_vertices(), 1) = n;
  *Grow<uint32_t>(states.mutable_edges(), 1) = graph.edges();
  uint32_t* us = Grow<uint32_t>(states.mutable_u(), graph.edges());
  uint32_t* vs = Grow<uint32_t>(states.mutable_v(), graph.edges());
  double* weights = Grow<double>(states.mutable_weights(), graph.edges());
  graph.ForEachEdge([&](Vertex u, Vertex v, double weight) {
    *us++ = u;
    *vs++ = v;
    *weights++ = weight;
  });
  std::ranges::copy(query.sides, Grow<uint8_t>(states.mutable_sides(), n));
  Mark(query.frozen, Grow<char>(states.mutable_frozen(), n));
  *Grow<uint32_t>(states.mutable_k(), 1) = query.k;
  states.set_exactly(query.exactly);
  states.set_with_move_values(query.with_move_values);

  v1::PackedResponse& labels = *data->mutable_labels();
  *Grow<double>(labels.mutable_improvements(), 1) = label.improvement;
  Mark(label.first_moves, Grow<char>(labels.mutable_first_moves(), n));
  Mark(label.trajectory, Grow<char>(labels.mutable_trajectories(), n));
  std::ranges::copy(label.move_values,
                    Grow<double>(labels.mutable_move_values(), label.move_values.size()));
}

}  // namespace kstep
