#include "common/graph/exact.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <utility>

#include "absl/strings/str_format.h"
#include "common/graph/subgraph.h"

namespace kstep {
namespace {

constexpr int kDigits = 38;  // That an Exact holds.

constexpr auto kPowersOfTen = [] {
  std::array<Exact, kDigits + 1> powers = {1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

Exact InUnits(Decimal x, int exponent) {
  const int shift = x.exponent - exponent;
  if (x.digits == 0 || shift < -kDigits) return 0;
  return shift >= 0 ? x.digits * kPowersOfTen[shift] : x.digits / kPowersOfTen[-shift];
}

double FromUnits(Exact units, int exponent) {
  const std::string text = absl::StrFormat("%de%d", absl::int128(units), exponent);
  double x = 0;
  std::from_chars(text.data(), text.data() + text.size(), x);
  return x;
}

}  // namespace

Decimal ShortestDecimal(double x) {
  std::array<char, 32> text;  // Such as -1.25e+02.
  const char* const end =
      std::to_chars(text.begin(), text.end(), std::abs(x), std::chars_format::scientific).ptr;
  Decimal decimal = {text[0] - '0'};
  const char* at = text.data() + 1 + (text[1] == '.');
  for (; *at != 'e'; ++at) decimal = {10 * decimal.digits + (*at - '0'), decimal.exponent - 1};
  int exponent = 0;
  std::from_chars(at + 1 + (at[1] == '+'), end, exponent);
  return {x < 0 ? -decimal.digits : decimal.digits, decimal.exponent + exponent};
}

bool AddDecimal(double& sum, double term) {
  constexpr double kLargestDigits = 1e15, kMostLost = 1e-3;
  const double other = std::exchange(sum, sum + term);
  const bool whole =
      std::abs(sum) < kLargestDigits && term == std::trunc(term) && other == std::trunc(other);
  if (whole || other == 0 || term == 0 || other == term || !std::isfinite(sum)) return true;
  const Decimal x = ShortestDecimal(other), y = ShortestDecimal(term);
  if (std::max(std::abs(x.digits), std::abs(y.digits)) >= kLargestDigits) return true;
  if (std::abs(x.exponent - y.exponent) <= kDigits - 16) {
    const int exponent = std::min(x.exponent, y.exponent);
    sum = FromUnits(InUnits(x, exponent) + InUnits(y, exponent), exponent);
  }
  const auto [small, large] = std::ranges::minmax(other, term, {}, Abs<double>);
  return std::abs(sum - large - small) <= kMostLost * std::abs(small);
}

ExactGraph::ExactGraph(const Problem& problem, std::span<const Vertex> free,
                       std::span<const uint8_t> sides, double headroom)
    : smallest(INFINITY) {
  const Graph& whole = problem.graph();
  const bool qubo = !problem.qubo_linear().empty();
  const auto stated = [&](Vertex v) { return qubo ? problem.qubo_linear()[v] : whole.linear(v); };
  double size = 0;
  const auto measure = [&](double x) {
    size += 2 * std::abs(x);  // A QUBO's terms count twice.
    if (x != 0) smallest = std::min(smallest, std::abs(x));
  };
  for (const Vertex v : free) {
    measure(stated(v));
    std::ranges::for_each(whole.weights(v), measure);
  }
  if (size > 0) {
    exponent = static_cast<int>(std::ceil(std::log10(size) + std::log10(headroom))) - kDigits;
  }
  const auto units = [&](double x) {
    const Decimal decimal = ShortestDecimal(x);
    truncated |= decimal.digits != 0 && decimal.exponent < exponent;
    return InUnits(decimal, exponent);
  };
  graph = Subgraph(whole, free, sides, units, [&](Vertex v) {
    if (!qubo) return units(stated(v));
    Exact sum = 2 * units(stated(v));
    for (const double weight : whole.weights(v)) sum += units(weight);
    return -sum;
  });
}

double ExactGraph::ToDouble(Exact units) const { return FromUnits(units, exponent); }

Exact ExactGraph::ToUnits(double x) const { return InUnits(ShortestDecimal(x), exponent); }

}  // namespace kstep
