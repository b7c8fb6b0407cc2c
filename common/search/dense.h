// The kernel for small problems. It visits every set of k − 1 vertices, and tries all the vertices
// that complete it at once, one in each vector lane. That gives every move value.
#pragma once

#include <cstdint>
#include <vector>

#include "common/search/subproblem.h"

namespace kstep::search {

class DenseKernel {
 public:
  using Value = int64_t;

  // The work for `vertices` of the problem's vertices, in steps of about one 64-byte vector. It is
  // the same on every processor, so that the choice of kernel is too.
  static double Work(const Subproblem<Value>& problem, Vertex vertices);

  // For k of 2 or more. It cannot be stopped, so keep the work small.
  void Solve(const Subproblem<Value>& problem, BestSets<Value>* answer);

  struct Memory {
    std::vector<uint8_t> table;
    std::vector<uint32_t> row_steps;
    std::vector<Vertex> members;
  };

 private:
  Memory memory_;
};

}  // namespace kstep::search
