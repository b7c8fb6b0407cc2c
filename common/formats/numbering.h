// Turning the names in an edge list into vertices.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "common/formats/listing.h"

namespace kstep {

// While all names are small whole numbers they stand for themselves, and nothing is hashed.
class Numbering {
 public:
  // Memory is in proportion to `text_size` at most, however large the ids.
  Numbering(Listing& listing, size_t text_size);

  // The ends of the listing's edges mean nothing until Finish. It refuses too many edges.
  absl::Status AddEdge(absl::string_view u, absl::string_view v, double weight, uint32_t line);

  // Names the vertices, in numeric order if all names are whole numbers.
  void Finish();

 private:
  Vertex Hashed(absl::string_view name);
  void HashPending();
  void StartHashing();
  void RankIds();
  void SortNumericNames();

  Listing& listing_;
  const uint64_t id_limit_;
  Vertex largest_id_ = 0;
  bool hashing_ = false;
  absl::flat_hash_map<std::string, Vertex> vertices_;
  // The last few edges' names wait here while their places in the map are fetched from memory.
  std::array<std::string, 64> pending_;
  size_t pending_count_ = 0;
};

}  // namespace kstep
