// What a file calls its vertices.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "common/graph/graph.h"

namespace kstep {

// Names are valid UTF-8 and distinct, and may hold any character: quote them in output.
class VertexNames {
 public:
  // first, first + 1, and so on. These take no memory.
  static VertexNames Counting(uint64_t first, Vertex count);

  // Names the next vertex. Not for names made by Counting.
  void Add(absl::string_view name);

  Vertex size() const { return size_; }
  std::string operator[](Vertex v) const;

 private:
  friend class VertexIndex;

  absl::string_view Stored(Vertex v) const;

  Vertex size_ = 0;
  uint64_t first_ = 0;
  std::string text_;
  std::vector<uint32_t> ends_;  // Where each name ends in text_. Empty if the names count up.
};

// Finds vertices by name. The names must outlive it.
class VertexIndex {
 public:
  explicit VertexIndex(const VertexNames& names);

  std::optional<Vertex> Find(absl::string_view name) const;

 private:
  const VertexNames& names_;
  absl::flat_hash_map<absl::string_view, Vertex> stored_;
};

}  // namespace kstep
