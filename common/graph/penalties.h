// Writes constraints as penalties, for the problems in problems/.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "common/graph/problem.h"
#include "common/graph/random.h"

namespace kstep {

inline Terms EmptyQubo(Vertex variables) {
  return {ProblemKind::kQubo, variables, {}, std::vector<double>(variables)};
}

// `count` variables, from `first` on.
inline std::vector<Vertex> Variables(Vertex count, Vertex first = 0, Vertex step = 1) {
  std::vector<Vertex> variables;
  for (Vertex i = 0; i < count; ++i) variables.push_back(first + i * step);
  return variables;
}

// Adds penalty · (Σ loads[i] x(variables[i]) − total)².
inline void AddEquality(Terms& qubo, double penalty, std::span<const Vertex> variables,
                        std::span<const double> loads, double total) {
  qubo.offset += penalty * total * total;
  for (size_t i = 0; i < loads.size(); ++i) {
    qubo.linear[variables[i]] += penalty * loads[i] * (loads[i] - 2 * total);
    for (size_t j = i + 1; j < loads.size(); ++j)
      qubo.couplings.push_back({variables[i], variables[j], 2 * penalty * loads[i] * loads[j]});
  }
}

// Exactly `total` of the variables are 1.
inline void AddCount(Terms& qubo, double penalty, std::span<const Vertex> variables, double total) {
  AddEquality(qubo, penalty, variables, std::vector(variables.size(), 1.0), total);
}

// Variable a · side + b puts item a at place b.
inline Terms PermutationQubo(Vertex side, double penalty) {
  Terms qubo = EmptyQubo(side * side);
  for (Vertex i = 0; i < side; ++i) {
    AddCount(qubo, penalty, Variables(side, i * side), 1);
    AddCount(qubo, penalty, Variables(side, i, side), 1);
  }
  return qubo;
}

// What a penalty that is just enough is multiplied by: 1 half the time, or else up to 100.
inline double DrawStrictness(Random& random) {
  return random.Below(2) ? 1 : std::round(random.LogUniform(1, 100));
}

}  // namespace kstep
