// A state in 64-bit fixed point, without its frozen vertices.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/search/subproblem.h"

namespace kstep::search {

// Keeps its memory from one state to the next.
class FixedPointState {
 public:
  using Value = int64_t;

  // The query has been checked, and its problem outlives subproblem(). Whole numbers that fit stay
  // as they are, and others get all the bits that sets of k vertices leave.
  void Load(const Query& query);
  void Load(const Landscape& landscape, int k, bool exactly);

  // Its tolerance covers all rounding, so its best sets include the true ones.
  const Subproblem<Value>& subproblem() const { return subproblem_; }

  double ToDouble(Value value) const { return static_cast<double>(value) / root_ / root_; }

  // The query's number for one of the subproblem's vertices.
  Vertex Original(Vertex v) const { return vertices_.empty() ? v : vertices_[v]; }

 private:
  Value ToFixed(double x) const { return static_cast<Value>(x * root_ * root_); }
  void FillBits(double magnitude);
  void Couple(const Graph& graph, std::span<const uint8_t> sides);
  void Remove(std::span<const Vertex> frozen);
  void Finish(int k, bool exactly, double largest_coupling, Value tolerance);

  double root_ = 1;  // A power of two. Its square, which a double may not hold, is the factor.
  Subproblem<Value> subproblem_;
  std::vector<Vertex> places_;
  std::vector<Vertex> vertices_;  // The free ones; empty if none is frozen.
  std::vector<uint32_t> steps_;
  std::vector<Value> gains_;
  std::vector<uint32_t> offsets_;
  std::vector<Vertex> neighbors_;
  std::vector<Value> bonuses_;
};

}  // namespace kstep::search
