#include "common/evaluation/draw.h"

#include <bit>
#include <limits>
#include <set>

#include "common/base/status.h"
#include "common/graph/cut.h"
#include "common/graph/descend.h"
#include "common/graph/gain_queue.h"

namespace kstep {
namespace {

Sides DescendAtRandom(const Problem& problem, Sides sides, uint64_t most_flips, Random& random) {
  const Graph& graph = problem.graph();
  Cut cut(graph, std::move(sides));
  const double least_gain = problem.rounding() * (problem.largest_degree() + 2);
  const double noise = 1e-9 * problem.smallest();
  const double steepness = random.Below(2);
  // Noise breaks ties, and is all there is to a descent in random order.
  const auto key = [&](Vertex v) {
    const double gain = cut.gains()[v];
    const int64_t keys[] = {GainQueue::kAbsent,
                            std::bit_cast<int64_t>(steepness * gain + noise * random.Uniform())};
    return keys[gain > least_gain];
  };
  GainQueue moves(graph.vertices());
  moves.Fill(graph.vertices(), key);
  uint64_t flips = 0;
  for (; flips < most_flips && moves.top_key() != GainQueue::kAbsent; ++flips) {
    const Vertex v = moves.Top();
    cut.Flip(v);
    moves.Set(v, GainQueue::kAbsent);
    for (const Vertex u : graph.neighbors(v)) moves.Set(u, key(u));
  }
  sides = cut.sides();
  // Beside far heavier weights, a true gain may have looked like rounding.
  if (flips < most_flips && least_gain > noise) Descend(problem, sides);
  return sides;
}

}  // namespace

Sides DrawSides(const Problem& problem, StateKind kind, Random& random) {
  Sides sides = RandomSides(problem.variables(), random);
  uint64_t most_flips = std::numeric_limits<uint64_t>::max();
  if (kind == StateKind::kMixed) {
    const double draw = random.Uniform();
    if (draw < 0.55) kind = StateKind::kRandom;
    // A descent takes about a quarter as many flips as there are vertices.
    if (draw > 0.85) most_flips = 1 + random.Below(1 + problem.variables() / 4);
  }
  if (kind == StateKind::kRandom) return sides;
  return DescendAtRandom(problem, std::move(sides), most_flips, random);
}

std::shared_ptr<const Problem> ProblemSource::Draw(Random& random) const {
  if (!own.empty() && random.Uniform() < own_share) return random.Pick(own);
  return std::make_shared<const Problem>(GenerateProblem(distribution, random));
}

bool ProblemSource::HasOneKind() const {
  std::set<ProblemKind> kinds;
  for (const auto& problem : own) kinds.insert(problem->kind());
  for (Random random({}); const ProblemType type : distribution.problems.items) {
    if (own.empty())
      kinds.insert(type.definition().generate ? ProblemKind::kQubo : type.Pose({}, random)->kind());
  }
  return kinds.size() == 1;
}

absl::Status Check(const DrawOptions& options) {
  if (options.count < 1 || options.count > kMaxDrawn)
    return Invalid("`count` must be from 1 to ", kMaxDrawn);
  if (options.k < 1 || options.k > kMaxFlips) return Invalid("`k` must be from 1 to ", kMaxFlips);
  const ProblemSource& source = options.source;
  for (size_t i = 0; i < source.own.size(); ++i) {
    if (source.own[i]->variables() >= options.k) continue;
    return Invalid("problem ", i + 1, " of ", source.own.size(),
                   " has fewer vertices than `k=", options.k, "`");
  }
  if (!source.own.empty()) return absl::OkStatus();
  KSTEP_RETURN_IF_ERROR(Check(source.distribution));
  return options.k > source.distribution.nodes.low ? Invalid("`k` is more than `nodes`")
                                                   : absl::OkStatus();
}

absl::Status AddProblem(std::shared_ptr<const Problem> problem, absl::string_view name,
                        DrawOptions& options) {
  if (options.k > 0 && problem->variables() < options.k) {
    return Invalid(name, ": it has fewer vertices than `k=", options.k, "`");
  }
  options.source.own.push_back(std::move(problem));
  return absl::OkStatus();
}

OwnedQuery DrawQuery(const DrawOptions& options, uint64_t i) {
  Random random({kReportStream, options.seed, i});
  OwnedQuery query = {.problem = options.source.Draw(random),
                      .k = options.k,
                      .exactly = options.exactly,
                      .with_move_values = options.with_move_values};
  query.sides = DrawSides(*query.problem, options.kind, random);
  return query;
}

}  // namespace kstep
