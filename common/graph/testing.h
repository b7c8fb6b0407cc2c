// Awkward problems whose numbers the tests know exactly, to judge every solver and search by.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "common/graph/problem.h"
#include "common/graph/random.h"

namespace kstep {

inline Sides SidesFromBits(uint32_t bits, Vertex vertices) {
  Sides sides(vertices);
  for (Vertex v = 0; v < vertices; ++v) sides[v] = (bits >> v) & 1;
  return sides;
}

// A path, cycle, star, wheel, clique or random graph of any kind of problem. Its terms are zeros,
// or short decimals on up to three scales from 10^-9 to 10^15.
class AwkwardProblem {
 public:
  using Units = __int128_t;  // Of 10^-9.

  AwkwardProblem(Vertex n, Random& random) {
    terms_ = {.kind = static_cast<ProblemKind>(random.Below(3)), .variables = n};
    for (int i = 1 + random.Below(3); i > 0; --i) scales_.push_back(random.Below(25));
    const int shape = random.Below(6);
    for (Vertex v = 0; v < n; ++v) {
      for (Vertex u = 0; u < v; ++u) {
        const bool next = u + 1 == v, last = u == 0 && v + 1 == n;
        const bool linked[] = {next, next || last, u == 0, u == 0 || next, true, !random.Below(3)};
        if (linked[shape]) terms_.couplings.push_back({u, v, Draw(random, couplings_)});
      }
    }
    if (terms_.kind != ProblemKind::kMaxCut || random.Below(3) == 0) {
      for (Vertex v = 0; v < n; ++v) terms_.linear.push_back(Draw(random, linear_));
    }
    problem_ = *Problem::Create(terms_);
  }

  const Problem& problem() const { return problem_; }

  // The cut, or minus the energy, straight from the definitions.
  Units Merit(const Sides& x) const {
    const ProblemKind kind = terms_.kind;
    const auto value = [&](Vertex v) { return kind == ProblemKind::kIsing ? 2 * x[v] - 1 : x[v]; };
    Units sum = 0;
    for (size_t i = 0; i < couplings_.size(); ++i) {
      const auto [u, v, weight] = terms_.couplings[i];
      sum += couplings_[i] * (kind == ProblemKind::kMaxCut ? x[u] != x[v] : value(u) * value(v));
    }
    for (Vertex v = 0; v < linear_.size(); ++v) sum += linear_[v] * value(v);
    return kind == ProblemKind::kMaxCut ? sum : -sum;
  }

  static double ToDouble(Units units) { return static_cast<double>(units / 1e9L); }

 private:
  double Draw(Random& random, std::vector<Units>& known) const {
    const int digits = static_cast<int>(random.Below(9)) - 4;
    const int scale = random.Pick(scales_);
    known.push_back(digits);
    for (int i = 0; i < scale; ++i) known.back() *= 10;
    return std::stod(absl::StrCat(digits, "e", scale - 9));
  }

  std::vector<int> scales_;
  Terms terms_;
  std::vector<Units> couplings_, linear_;
  Problem problem_;
};

}  // namespace kstep
