#include "common/formats/numbering.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "absl/strings/str_cat.h"
#include "common/base/lines.h"

namespace kstep {
namespace {

void Renumber(std::vector<Edge>& edges, auto renumber) {
  for (Edge& edge : edges) edge = {renumber(edge.u), renumber(edge.v), edge.weight};
}

}  // namespace

Numbering::Numbering(Listing& listing, size_t text_size)
    : listing_(listing), id_limit_(std::min<uint64_t>(8 * text_size, UINT32_MAX)) {}

absl::Status Numbering::AddEdge(absl::string_view u, absl::string_view v, double weight,
                                uint32_t line) {
  if (listing_.edges.size() == kMaxFileEdges) return CheckLimits({0, kMaxFileEdges + 1, line});
  if (!hashing_) {
    const uint64_t a = ParseId(u).value_or(id_limit_), b = ParseId(v).value_or(id_limit_);
    if (std::max(a, b) < id_limit_) {
      largest_id_ = std::max<uint64_t>({largest_id_, a, b});
      listing_.Add({Vertex(a), Vertex(b), weight}, line);
      return absl::OkStatus();
    }
    StartHashing();
  }
  listing_.Add({0, 0, weight}, line);
  for (const absl::string_view name : {u, v}) {
    pending_[pending_count_++].assign(name.data(), name.size());
    vertices_.prefetch(name);
  }
  if (pending_count_ == pending_.size()) HashPending();
  return absl::OkStatus();
}

void Numbering::HashPending() {
  auto edge = listing_.edges.end() - pending_count_ / 2;
  for (size_t i = 0; i < pending_count_; i += 2, ++edge) {
    edge->u = Hashed(pending_[i]);
    edge->v = Hashed(pending_[i + 1]);
  }
  pending_count_ = 0;
}

void Numbering::Finish() {
  HashPending();
  vertices_ = {};
  hashing_ ? SortNumericNames() : RankIds();
}

Vertex Numbering::Hashed(absl::string_view name) {
  const auto [entry, is_new] = vertices_.try_emplace(name, vertices_.size());
  if (is_new) listing_.names.Add(name);
  return entry->second;
}

void Numbering::StartHashing() {
  hashing_ = true;
  Renumber(listing_.edges, [&](Vertex id) { return Hashed(absl::StrCat(id)); });
}

// A bit for each id, and a count for each word of them, stay in the cache where a table would not.
void Numbering::RankIds() {
  std::vector<uint64_t> used(largest_id_ / 64 + 1);
  for (const Edge& edge : listing_.edges) {
    for (const Vertex id : {edge.u, edge.v}) used[id / 64] |= uint64_t{1} << id % 64;
  }
  std::vector<Vertex> before(used.size() + 1);
  for (size_t i = 0; i < used.size(); ++i) before[i + 1] = before[i] + std::popcount(used[i]);
  const Vertex count = before.back(), first = largest_id_ + 1 - count;
  const auto rank = [&](Vertex id) -> Vertex {
    return before[id / 64] + std::popcount(used[id / 64] & ((uint64_t{1} << id % 64) - 1));
  };
  if (count == 0) return;
  if (rank(first) == 0) {
    listing_.names = VertexNames::Counting(first, count);
    if (first != 0) Renumber(listing_.edges, [&](Vertex id) { return id - first; });
    return;
  }
  for (size_t i = 0; i < used.size(); ++i) {
    for (uint64_t bits = used[i]; bits != 0; bits &= bits - 1) {
      listing_.names.Add(absl::AlphaNum(64 * i + std::countr_zero(bits)).Piece());
    }
  }
  Renumber(listing_.edges, rank);
}

void Numbering::SortNumericNames() {
  std::vector<std::pair<uint64_t, Vertex>> ids;
  for (Vertex v = 0; v < listing_.names.size(); ++v) {
    const std::optional<uint64_t> id = ParseId(listing_.names[v]);
    if (!id) return;
    ids.emplace_back(*id, v);
  }
  std::ranges::sort(ids);
  std::vector<Vertex> ranks(ids.size());
  listing_.names = {};
  for (const auto& [id, v] : ids) {
    ranks[v] = listing_.names.size();
    listing_.names.Add(absl::AlphaNum(id).Piece());
  }
  Renumber(listing_.edges, [&](Vertex v) { return ranks[v]; });
}

}  // namespace kstep
