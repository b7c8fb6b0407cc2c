// Problems as flat arrays, on their way to Python.
#pragma once

#include "python/core/calls.h"

namespace kstep::python {

// The terms of any number of problems, one after another.
class FlatTerms {
 public:
  void Add(const Terms& terms) {
    vertices_.push_back(terms.variables);
    edges_.push_back(terms.couplings.size());
    for (const auto& [u, v, weight] : terms.couplings) {
      u_.push_back(u);
      v_.push_back(v);
      weights_.push_back(weight);
    }
    if (!terms.linear.empty() || !linear_.empty()) {
      linear_.resize(all_vertices_);
      linear_.insert(linear_.end(), terms.linear.begin(), terms.linear.end());
      linear_.resize(all_vertices_ + terms.variables);
    }
    all_vertices_ += terms.variables;
    kind_ = terms.kind;
  }

  // The fields of a kstep.Graphs, in order.
  nb::tuple Take() && {
    const bool has_linear = !linear_.empty();
    return nb::make_tuple(
        ToNumPy(std::move(vertices_)), ToNumPy(std::move(edges_)), ToNumPy(std::move(u_)),
        ToNumPy(std::move(v_)), ToNumPy(std::move(weights_)),
        has_linear ? ToNumPy(std::move(linear_)) : nb::none(), AbslUnparseFlag(kind_));
  }

 private:
  std::vector<uint32_t> vertices_, edges_, u_, v_;
  std::vector<double> weights_, linear_;
  size_t all_vertices_ = 0;
  ProblemKind kind_ = ProblemKind::kMaxCut;
};

}  // namespace kstep::python
