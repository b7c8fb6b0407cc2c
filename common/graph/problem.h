// A quadratic problem on two-valued variables, stated as Max-Cut, QUBO or Ising.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "common/graph/graph.h"

namespace kstep {

// With a variable's side x (0 or 1) and its spin s = 2x − 1:
//
//   kMaxCut  maximizes  offset + Σ linear(v) x(v) + Σ weight(u, v) [x(u) ≠ x(v)]
//   kQubo    minimizes  offset + Σ linear(v) x(v) + Σ weight(u, v) x(u) x(v)
//   kIsing   minimizes  offset + Σ linear(v) s(v) + Σ weight(u, v) s(u) s(v)
enum class ProblemKind { kMaxCut, kQubo, kIsing };
inline auto Names(ProblemKind) { return std::array{"maxcut", "qubo", "ising"}; }

// A problem as its user states it.
struct Terms {
  ProblemKind kind = ProblemKind::kMaxCut;
  Vertex variables = 0;
  // Each entry is one term of the sum above, so repeats add up, and a loop means what it says
  // there.
  std::vector<Edge> couplings;
  std::vector<double> linear;  // Empty, or one for each variable.
  double offset = 0;
};

// The sum of the sizes of a problem's terms. It leaves room to double and add gains.
inline constexpr double kMaxTotalWeight = 1e300;

// Immutable, so threads may share one.
class Problem {
 public:
  // How far arithmetic on doubles can be trusted with the numbers of graph().
  enum class Precision {
    kWhole,    // They are whole, and so small that every gain is exact.
    kDecimal,  // Each is meant exactly, as a decimal of up to 15 digits, but their sums round.
    kRounded,  // Some are themselves rounded, as 1/3 is.
  };

  Problem() = default;

  // Checks everything. An error starts with the name of the field.
  static absl::StatusOr<Problem> Create(Terms terms);

  // Max-Cut on a graph whose numbers are known to be finite.
  explicit Problem(Graph graph);

  ProblemKind kind() const { return kind_; }
  Vertex variables() const { return graph_.vertices(); }
  bool maximizes() const { return kind_ == ProblemKind::kMaxCut; }

  // The cut or the energy. `sides` has a 0 or a 1 for each variable.
  double Objective(std::span<const uint8_t> sides) const;

  // What the user calls a side: itself, or for kIsing its spin.
  int ValueOf(uint8_t side) const { return kind_ == ProblemKind::kIsing ? 2 * side - 1 : side; }

  // The same problem, with each pair once and in order, and no coupling of 0.
  Terms terms() const;

  // The rest is the form that searches work on.

  // Its value rises in proportion as the objective improves. Decimal weights are multiplied by the
  // power of ten that makes them whole, where there is one, and none is 0.
  const Graph& graph() const { return graph_; }
  // What a gain in graph() adds to the cut, or takes from the energy.
  double Improvement(double gain) const;

  Precision precision() const { return precision_; }
  // The sizes of graph()'s numbers, leaving out those that are 0. All are 1 if there are none.
  double smallest() const { return smallest_; }
  double largest() const { return largest_; }            // Of the edges.
  double typical() const { return typical_; }            // The root mean square of the edges.
  double largest_gain() const { return largest_gain_; }  // The most that any flip could gain.
  uint32_t largest_degree() const { return largest_degree_; }

  // How far the rounding of the weights can move a gain.
  double rounding() const;
  // Values of sets of `flips` tie if they are this close: no more than rounding can explain, and
  // never more than 1e-9 of the smallest weight. It is 0 unless precision() is kRounded.
  double tolerance(int flips = 1) const;

  // A QUBO's own linear terms, on graph()'s scale. graph()'s are sums of these and of the weights,
  // and so may be rounded. Empty for the other kinds.
  std::span<const double> qubo_linear() const { return qubo_linear_; }

 private:
  explicit Problem(Terms terms);
  void Measure();

  ProblemKind kind_ = ProblemKind::kMaxCut;
  Graph graph_;
  std::vector<double> qubo_linear_;
  double offset_ = 0;
  double power_of_ten_ = 1;
  Precision precision_ = Precision::kWhole;
  double smallest_ = 1, largest_ = 1, typical_ = 1, largest_gain_ = 1;
  uint32_t largest_degree_ = 0;
};

}  // namespace kstep
