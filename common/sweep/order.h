// Orders of vertices that make a sweep quick.
#pragma once

#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "common/graph/graph.h"

namespace kstep {

// Breadth-first order, in which neighbours lie close together. Returns nothing if they would lie
// too far apart for a cache, as they do in any order of a large random graph.
std::optional<std::vector<Vertex>> LocalOrder(const Graph& graph);

// A greedy colouring, from 0. Vertices of one colour share no edge, so their visits can overlap.
std::vector<uint32_t> Colours(const Graph& graph);

// A stable sort by a small whole number.
template <typename Key>
void CountingSort(std::span<Vertex> vertices, Key key) {
  std::vector<uint32_t> keys(vertices.size()), starts(2);
  for (size_t i = 0; i < vertices.size(); ++i) {
    keys[i] = key(vertices[i]);
    if (keys[i] + 2 > starts.size()) starts.resize(keys[i] + 2);
    ++starts[keys[i] + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  const std::vector<Vertex> unsorted(vertices.begin(), vertices.end());
  for (size_t i = 0; i < unsorted.size(); ++i) vertices[starts[keys[i]]++] = unsorted[i];
}

}  // namespace kstep
