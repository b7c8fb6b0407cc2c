#include "common/evaluation/accuracy.h"

#include <algorithm>
#include <optional>

namespace kstep {
namespace {

// The move at `fraction` of the way along those within `tolerance` of the top score. There is none
// if that score is NaN.
template <typename Score>
std::optional<size_t> TopMove(std::span<const Score> scores, double tolerance, double fraction) {
  const double lowest = *std::ranges::max_element(scores) - tolerance;
  const auto is_top = [&](Score score) { return score >= lowest; };
  auto skip = static_cast<int64_t>(fraction * std::ranges::count_if(scores, is_top));
  for (size_t move = 0; move < scores.size(); ++move) {
    if (is_top(scores[move]) && skip-- == 0) return move;
  }
  return std::nullopt;
}

}  // namespace

template <typename Score>
AccuracyReport Judge(const States& states, const Labels& labels, std::span<const Score> scores,
                     StateKind kind, Random& ties) {
  AccuracyReport report;
  for (size_t state = 0; state < states.size(); ++state) {
    const auto optimal = states.Of(state, labels.optimal);
    const auto gains = states.Of(state, states.gains);
    const double tolerance = states.scales[state].tolerance;
    const size_t greedy_move = TopMove(gains, tolerance, ties.Uniform()).value_or(0);
    const auto policy_move = TopMove(states.Of(state, scores), 0, ties.Uniform());
    const Comparison result = {{policy_move && optimal[*policy_move], 1},
                               {optimal[greedy_move], 1}};
    const bool is_local =
        kind == StateKind::kMixed ? gains[greedy_move] <= tolerance : kind == StateKind::kLocal;
    (is_local ? report.local : report.random) += result;
    if (is_local && labels.improvements[state] > tolerance) report.improvable += result;
    if (!optimal[greedy_move]) report.greedy_wrong += result;
  }
  return report;
}

template AccuracyReport Judge(const States&, const Labels&, std::span<const float>, StateKind,
                              Random&);
template AccuracyReport Judge(const States&, const Labels&, std::span<const double>, StateKind,
                              Random&);

}  // namespace kstep
