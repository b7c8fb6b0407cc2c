#include "common/graph/problem.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "common/base/status.h"
#include "common/graph/edges.h"
#include "common/graph/exact.h"
#include "common/graph/sum.h"

namespace kstep {
namespace {

// A double holds every whole number up to this, and every decimal of up to 15 digits.
constexpr double kLargestWhole = 0x1p53;
constexpr double kLargestDigits = 1e15;
constexpr double kLargestExactPower = 1e22;

// Quicker than std::rint where that is a call. The number must be below 2^63 in size.
double Nearest(double x) {
  return static_cast<double>(static_cast<int64_t>(x + std::copysign(0.5, x)));
}

bool IsWhole(double x) {
  return std::abs(x) <= kLargestWhole && x == static_cast<double>(static_cast<int64_t>(x));
}

// Finds the least power of ten that makes whole numbers of all the decimals that it is shown.
class PowerOfTen {
 public:
  void See(double x) {
    while (!failed_ && !(power_ == 1 ? IsWhole(x) : Fits(x))) {
      power_ *= 10;
      failed_ = power_ > kLargestExactPower || std::abs(x) * power_ >= kLargestDigits;
    }
    largest_ = std::max(largest_, std::abs(x));
  }

  // 1 if there is none.
  double power() const { return failed_ || largest_ * power_ >= kLargestDigits ? 1 : power_; }

 private:
  bool Fits(double x) const {
    return std::abs(x) * power_ < kLargestDigits && Nearest(x * power_) / power_ == x;
  }

  double power_ = 1;
  double largest_ = 0;
  bool failed_ = false;
};

// Returns what the terms were multiplied by.
double MakeWhole(Terms& terms) {
  PowerOfTen ten;
  for (const Edge& edge : terms.couplings) ten.See(edge.weight);
  for (const double term : terms.linear) ten.See(term);
  const double power = ten.power();
  if (power == 1) return power;
  for (Edge& edge : terms.couplings) edge.weight = Nearest(edge.weight * power);
  for (double& term : terms.linear) term = Nearest(term * power);
  return power;
}

bool IsMeantExactly(double x) {
  return IsWhole(x) || std::abs(ShortestDecimal(x).digits) < kLargestDigits;
}

absl::Status Check(const Terms& terms) {
  const Vertex n = terms.variables;
  if (!terms.linear.empty() && terms.linear.size() != n) {
    return Invalid("linear: has ", terms.linear.size(), " entries for ", n, " variables");
  }
  if (!std::isfinite(terms.offset)) return Invalid("offset: ", terms.offset, " is not finite");
  if (terms.couplings.size() > std::numeric_limits<int32_t>::max()) {
    return Invalid("couplings: ", terms.couplings.size(), " are past the limit of 2^31");
  }
  double size = std::abs(terms.offset);
  for (size_t i = 0; i < terms.couplings.size(); ++i) {
    const auto [u, v, weight] = terms.couplings[i];
    if (u >= n) return Invalid("u[", i, "]: vertex ", u, " is not below ", n);
    if (v >= n) return Invalid("v[", i, "]: vertex ", v, " is not below ", n);
    if (!std::isfinite(weight)) return Invalid("weights[", i, "]: ", weight, " is not finite");
    size += std::abs(weight);
  }
  for (size_t v = 0; v < terms.linear.size(); ++v) {
    const double term = terms.linear[v];
    if (!std::isfinite(term)) return Invalid("linear[", v, "]: ", term, " is not finite");
    size += std::abs(term);
  }
  if (size <= kMaxTotalWeight) return absl::OkStatus();
  return Invalid("weights: their sizes add up past the limit of ", kMaxTotalWeight);
}

// Leaves each pair once, and no loop.
absl::Status AddUpRepeats(Terms& terms) {
  if (terms.kind != ProblemKind::kMaxCut) {
    terms.linear.resize(terms.variables);
    for (const auto& [u, v, weight] : terms.couplings) {
      if (u == v &&
          !AddDecimal(terms.kind == ProblemKind::kQubo ? terms.linear[v] : terms.offset, weight)) {
        return Invalid("weights: the terms of variable ", v, " ", kLostTerm);
      }
    }
  }
  const auto lost = Simplify(terms.variables, terms.couplings, Duplicates::kSumAll).lost;
  if (!lost) return absl::OkStatus();
  return Invalid("weights: those between variables ", lost->first, " and ", lost->second, " ",
                 kLostTerm);
}

Terms TermsOf(const Graph& graph) {
  Terms terms{.variables = graph.vertices(),
              .linear = {graph.linear().begin(), graph.linear().end()}};
  terms.couplings.reserve(graph.edges());
  graph.ForEachEdge([&](Vertex u, Vertex v, double w) { terms.couplings.push_back({u, v, w}); });
  return terms;
}

}  // namespace

absl::StatusOr<Problem> Problem::Create(Terms terms) {
  KSTEP_RETURN_IF_ERROR(Check(terms));
  KSTEP_RETURN_IF_ERROR(AddUpRepeats(terms));
  return Problem(std::move(terms));
}

Problem::Problem(Graph graph) : graph_(std::move(graph)) {
  PowerOfTen ten;
  for (const double weight : graph_.weights()) ten.See(weight);
  for (const double term : graph_.linear()) ten.See(term);
  if (ten.power() == 1 && std::ranges::count(graph_.weights(), 0.0) == 0) {
    Measure();
  } else {
    *this = Problem(TermsOf(graph_));
  }
}

// Since 2 x(u) x(v) = x(u) + x(v) − [x(u) ≠ x(v)], a QUBO's value is −2 times its energy, with the
// linear terms −2 linear(v) − Σ weight(u, v). Since s(u) s(v) = 1 − 2 [x(u) ≠ x(v)], an Ising
// model's value is −1/2 times its energy, with the linear terms −linear(v). Constants aside.
Problem::Problem(Terms terms)
    : kind_(terms.kind), offset_(terms.offset), power_of_ten_(MakeWhole(terms)) {
  const Vertex n = terms.variables;
  if (kind_ == ProblemKind::kIsing) {
    for (double& term : terms.linear) term = -term;
  } else if (kind_ == ProblemKind::kQubo) {
    qubo_linear_ = terms.linear;
    std::vector<Sum> sums(n);
    for (const auto& [u, v, weight] : terms.couplings) {
      sums[u] += weight;
      sums[v] += weight;
    }
    for (Vertex v = 0; v < n; ++v) terms.linear[v] = -(sums[v] += 2 * qubo_linear_[v]).total();
  }
  graph_ = SumEdges(n, std::move(terms.couplings), std::move(terms.linear));
  Measure();
}

void Problem::Measure() {
  const std::span<const double> weights = graph_.weights();
  const std::span<const double> linear = qubo_linear_.empty() ? graph_.linear() : qubo_linear();
  double smallest = INFINITY, largest = 0, largest_gain = 0;
  bool whole = true;
  for (const double weight : weights) {
    smallest = std::min(smallest, std::abs(weight));
    largest = std::max(largest, std::abs(weight));
    whole &= IsWhole(weight);
  }
  for (const double term : linear) {
    if (term != 0) smallest = std::min(smallest, std::abs(term));
    whole &= IsWhole(term);
  }
  if (smallest == INFINITY) return;
  const bool alike = smallest == largest;
  for (Vertex v = 0; v < variables(); ++v) {
    double size = alike ? largest * graph_.degree(v) : 0;
    for (size_t i = 0; !alike && i < graph_.degree(v); ++i) size += std::abs(graph_.weights(v)[i]);
    largest_gain = std::max(largest_gain, size + std::abs(graph_.linear(v)));
    largest_degree_ = std::max(largest_degree_, graph_.degree(v));
  }
  smallest_ = smallest;
  largest_gain_ = largest_gain;
  typical_ = largest_ = weights.empty() ? largest_gain : largest;
  if (!alike && !weights.empty()) {
    double squares = 0;
    for (const double weight : weights) squares += (weight / largest) * (weight / largest);
    typical_ *= std::sqrt(squares / weights.size());
  }
  if (whole && 2 * largest_gain < kLargestWhole) return;
  const bool exact =
      std::ranges::all_of(weights, IsMeantExactly) && std::ranges::all_of(linear, IsMeantExactly);
  precision_ = exact ? Precision::kDecimal : Precision::kRounded;
}

double Problem::Objective(std::span<const uint8_t> sides) const {
  Sum sum;
  const auto add_edges = [&](auto factor) {
    graph_.ForEachEdge(
        [&](Vertex u, Vertex v, double w) { sum += w * factor(sides[u], sides[v]); });
  };
  if (kind_ == ProblemKind::kMaxCut) add_edges([](int x, int y) { return x ^ y; });
  if (kind_ == ProblemKind::kQubo) add_edges([](int x, int y) { return x & y; });
  if (kind_ == ProblemKind::kIsing) add_edges([](int x, int y) { return 1 - 2 * (x ^ y); });
  const std::span<const double> linear = qubo_linear_.empty() ? graph_.linear() : qubo_linear();
  const int sign = kind_ == ProblemKind::kIsing ? -1 : 1;
  for (Vertex v = 0; v < linear.size(); ++v) sum += linear[v] * (sign * ValueOf(sides[v]));
  // An offset that is a decimal too joins the sum before anything is rounded.
  const double offset = offset_ * power_of_ten_;
  if (power_of_ten_ == 1) return (sum += offset).total();
  if (std::abs(offset) < kLargestDigits && Nearest(offset) / power_of_ten_ == offset_) {
    return (sum += Nearest(offset)).total() / power_of_ten_;
  }
  return sum.total() / power_of_ten_ + offset_;
}

Terms Problem::terms() const {
  Terms terms = TermsOf(graph_);
  terms.kind = kind_;
  terms.offset = offset_;
  if (kind_ == ProblemKind::kQubo) terms.linear = qubo_linear_;
  for (Edge& edge : terms.couplings) edge.weight /= power_of_ten_;
  for (double& term : terms.linear) {
    term = (kind_ == ProblemKind::kIsing ? 0 - term : term) / power_of_ten_;
  }
  return terms;
}

double Problem::Improvement(double gain) const {
  const double factor = kind_ == ProblemKind::kQubo ? 0.5 : kind_ == ProblemKind::kIsing ? 2 : 1;
  return gain * factor / power_of_ten_;
}

double Problem::rounding() const {
  if (precision_ == Precision::kWhole) return 0;
  return 2 * std::numeric_limits<double>::epsilon() * largest_gain_;
}

double Problem::tolerance(int flips) const {
  constexpr double kOfSmallest = 1e-9;
  if (precision_ != Precision::kRounded) return 0;
  return std::min(flips * rounding(), kOfSmallest * smallest_);
}

}  // namespace kstep
