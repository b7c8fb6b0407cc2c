#include "common/formats/vertex_names.h"

#include "absl/strings/str_cat.h"
#include "common/base/lines.h"

namespace kstep {

VertexNames VertexNames::Counting(uint64_t first, Vertex count) {
  VertexNames names;
  names.first_ = first;
  names.size_ = count;
  return names;
}

void VertexNames::Add(absl::string_view name) {
  text_.append(name.data(), name.size());
  ends_.push_back(text_.size());
  ++size_;
}

std::string VertexNames::operator[](Vertex v) const {
  return ends_.empty() ? absl::StrCat(first_ + v) : std::string(Stored(v));
}

absl::string_view VertexNames::Stored(Vertex v) const {
  const uint32_t begin = v == 0 ? 0 : ends_[v - 1];
  return {text_.data() + begin, ends_[v] - begin};
}

VertexIndex::VertexIndex(const VertexNames& names) : names_(names) {
  stored_.reserve(names.ends_.size());
  for (Vertex v = 0; v < names.ends_.size(); ++v) stored_.emplace(names.Stored(v), v);
}

std::optional<Vertex> VertexIndex::Find(absl::string_view name) const {
  if (names_.ends_.empty()) {
    const std::optional<uint64_t> id = ParseId(name);
    if (!id || *id - names_.first_ >= names_.size()) return std::nullopt;
    return *id - names_.first_;
  }
  const auto found = stored_.find(name);
  if (found == stored_.end()) return std::nullopt;
  return found->second;
}

}  // namespace kstep
