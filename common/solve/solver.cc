#include "common/solve/solver.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/status.h"
#include "common/graph/descend.h"
#include "common/graph/exact.h"
#include "common/graph/subgraph.h"
#include "common/solve/enumerate.h"

namespace kstep {
namespace {

// What the work that cannot be cut short costs, in passes over the graph.
constexpr double kFinishPasses = 6;
constexpr double kSamplePasses = 2;
constexpr double kReductionPasses = 8;  // For each of its own passes.
constexpr double kProofPasses = 100;
constexpr double kAmplePasses = 14;  // With less, a search seldom gets to run.
// A pass that seems slower than this, for each edge and vertex, was interrupted.
constexpr double kSlowestVisit = 2e-8;

// Reduction adds up to four times the weights of a vertex.
constexpr double kProofHeadroom = 8;

// Parts take turns, in slices that grow, so that each has a good answer early.
constexpr double kFirstSliceSeconds = 0.02;
constexpr double kFirstSliceSteps = 4096;
constexpr double kSliceGrowth = 12;

double SizeOf(const Graph& graph) { return graph.vertices() + graph.edges() + 1; }

// Whether a descent costs only a few sweeps.
bool DescendsQuickly(const Graph& graph) {
  return graph.vertices() <= 50'000 && graph.edges() <= 8 * size_t{graph.vertices()};
}

}  // namespace

Solver::Solver(const Problem& problem, const SolveOptions& options)
    : problem_(problem),
      options_(options),
      progress_(problem, options),
      fixed_sides_(problem.variables()),
      graph_(&problem.graph()) {
  free_.reserve(problem.variables());
  for (Vertex v = 0; v < problem.variables(); ++v) {
    if (options.fixed.empty() || options.fixed[v] == kFree) {
      free_.push_back(v);
      continue;
    }
    is_fixed_.resize(problem.variables());
    is_fixed_[v] = true;
    fixed_sides_[v] = options.fixed[v];
  }
  if (!is_fixed_.empty()) graph_ = &(free_graph_ = Subgraph(*graph_, free_, fixed_sides_));
}

absl::StatusOr<Solution> Solver::Run() {
  const bool small = Reduces(options_.method) && options_.reduce && free_.size() <= kMostEnumerated;
  // A user's model and `k` are checked even if no search turns out to be needed.
  if (options_.model != nullptr || options_.method == Method::kPolicy)
    KSTEP_RETURN_IF_ERROR(LoadPolicies());
  if (small) return Finish(Enumerate());
  if (options_.samples > 1) pool_.emplace(*graph_, options_.samples, MirrorsDiffer());

  Sides best = BestStart();
  // A linear term that is a rounded sum might have the wrong sign.
  const bool sure_signs = problem_.precision() == Problem::Precision::kWhole ||
                          (problem_.qubo_linear().empty() && is_fixed_.empty());
  if (const std::optional<Sides> sides = sure_signs ? SatisfyAll(*graph_) : std::nullopt) {
    proof_ = Ending::kOptimal;
    best = Whole(*sides);
  } else {
    KSTEP_RETURN_IF_ERROR(Improve(best, Reduces(options_.method) && options_.reduce));
  }
  // A proof covers the best answer alone. The next best may lie far from it, and need a search.
  if (pool_ && std::exchange(proof_, std::nullopt)) KSTEP_RETURN_IF_ERROR(Improve(best, false));
  return Finish(Samples(std::move(best)));
}

absl::Status Solver::LoadPolicies() {
  if (searches_) return absl::OkStatus();
  KSTEP_ASSIGN_OR_RETURN(Searches searches, Searches::Create(problem_, options_));
  searches_.emplace(std::move(searches));
  return absl::OkStatus();
}

absl::Status Solver::Improve(Sides& best, bool reduces) {
  // The first local optimum is only a fallback, unless the search starts from it.
  if (!Reduces(options_.method) || !options_.starts.empty() || DescendsQuickly(*graph_) ||
      !budget_.HasTimeFor(kAmplePasses)) {
    Polish(best);
    progress_.Note(problem_.Objective(best), 0);
    if (!budget_.HasTimeFor(kFinishPasses)) return absl::OkStatus();
  }
  KSTEP_RETURN_IF_ERROR(LoadPolicies());
  KSTEP_ASSIGN_OR_RETURN(const Sides free_sides, Search(Free(best), reduces));
  Sides found = Whole(free_sides);
  Polish(found);
  if (proof_ == Ending::kOptimal || Lead(problem_.graph(), found, best) > 0) {
    best = std::move(found);
  } else {
    Polish(best);
  }
  return absl::OkStatus();
}

Sides Solver::Whole(const Sides& free_sides) const {
  if (is_fixed_.empty()) return free_sides;
  Sides sides = fixed_sides_;
  Scatter(free_sides, free_, sides);
  return sides;
}

Sides Solver::Free(const Sides& sides) const { return Gather(sides, free_); }

bool Solver::MirrorsDiffer() const {
  return !graph_->linear().empty() ||
         (options_.samples > 1 && (!problem_.maximizes() || !is_fixed_.empty()));
}

std::vector<Sides> Solver::Enumerate() {
  constexpr double kLargestExactSum = 0x1p51 / kMostEnumerated;
  std::vector<Sides> samples;
  proof_ = Ending::kOptimal;
  if (problem_.precision() == Problem::Precision::kWhole &&
      problem_.largest_gain() < kLargestExactSum) {
    samples = BestCuts(*graph_, options_.samples, MirrorsDiffer());
  } else {
    const ExactGraph exact(problem_, free_, fixed_sides_, kProofHeadroom);
    samples = BestCuts(exact.graph, options_.samples, MirrorsDiffer());
    if (exact.truncated) proof_ = Ending::kPrecision;
  }
  for (Sides& sides : samples) sides = Whole(sides);
  if (proof_ == Ending::kPrecision && samples.size() == 1) Polish(samples[0]);
  return samples;
}

// Also sets the budget, by timing a pass over the graph.
Sides Solver::BestStart() {
  const double began = options_.clock();
  Sides best = options_.starts.empty() ? fixed_sides_ : Whole(Free(options_.starts[0]));
  const double objective = problem_.Objective(best);
  const double seconds = options_.time_limit.value_or(options_.steps ? kNoTimeLimit : 1);
  budget_ = {
      .clock = options_.clock,
      .deadline = progress_.started() + seconds,
      .max_steps = options_.steps.value_or(kNoStepLimit),
      .stop = [this] { return progress_.Interrupted() || progress_.reached_target(); },
      .pass_seconds = std::min(options_.clock() - began, 2 * SizeOf(*graph_) * kSlowestVisit)};
  budget_ = budget_.Sparing(kFinishPasses);
  // A little is kept back for the system's own delays.
  budget_.deadline -= std::min(seconds / 200, 0.02);
  if (pool_)
    budget_.deadline -=
        std::min(kSamplePasses * options_.samples * budget_.pass_seconds, seconds / 2);

  if (!options_.starts.empty()) progress_.Note(objective, 0);
  for (const Sides& given : options_.starts) {
    Sides start = Free(given);
    if (pool_) pool_->Offer(start);
    start = Whole(start);
    if (Lead(problem_.graph(), start, best) > 0) best = std::move(start);
  }
  return best;
}

void Solver::Polish(Sides& sides) {
  Descend(problem_, sides, is_fixed_, [&] { return !budget_.HasTimeFor(0); });
}

absl::StatusOr<Sides> Solver::Search(const Sides& start, bool reduces) {
  // A pass is worth its time if the rest of them, at that rate, would fit too.
  const Reduction<double> reduction(*graph_, [&](const Graph& core, double share) {
    return reduces && budget_.HasTimeFor(kReductionPasses / share * SizeOf(core) / SizeOf(*graph_));
  });
  const Graph& core = reduction.core();
  Sides sides = reduction.Restrict(start);
  const std::vector<Part> parts =
      GroupComponents(core, SettleSmallComponents(core, reduces, sides));
  if (!parts.empty()) {
    KSTEP_RETURN_IF_ERROR(SearchParts(reduction, parts, sides));
  } else if (problem_.precision() == Problem::Precision::kWhole && reduction.IsExact()) {
    proof_ = Ending::kOptimal;
  } else if (budget_.HasTimeFor(kProofPasses)) {
    return ProveInWholeNumbers(reduction.Expand(sides));
  }
  return reduction.Expand(sides);
}

// Doubles have solved the problem, but may have rounded on the way.
Sides Solver::ProveInWholeNumbers(const Sides& fallback) {
  const ExactGraph exact(problem_, free_, fixed_sides_, kProofHeadroom);
  const Reduction<Exact> reduction(exact.graph);
  Sides sides = reduction.Restrict(fallback);
  const bool settled = SettleSmallComponents(reduction.core(), true, sides).empty();
  proof_ =
      settled && !exact.truncated && reduction.IsExact() ? Ending::kOptimal : Ending::kPrecision;
  return reduction.Expand(sides);
}

// Each part gets all the steps, as it would alone, and its share of the time.
absl::Status Solver::SearchParts(const Reduction<double>& reduction, const std::vector<Part>& parts,
                                 Sides& core_sides) {
  const auto slice = [&](double left, double first, uint64_t round) {
    const double length = first * std::pow(kSliceGrowth, round);
    return parts.size() == 1 || left < kSliceGrowth / 2 * length ? left : length;
  };
  for (uint64_t round = 0; !budget_.Spent(); ++round) {
    Budget budget = budget_;
    budget.steps = 0;
    double end = budget_.deadline;
    if (options_.steps) {
      const double steps = slice(budget_.steps_left(), kFirstSliceSteps, round);
      budget.max_steps =
          steps < budget_.steps_left() ? static_cast<int64_t>(steps) : budget_.steps_left();
    } else if (const double left = budget_.seconds_left();
               slice(left, kFirstSliceSeconds, round) < left) {
      end = budget_.clock() + slice(left, kFirstSliceSeconds, round);
    }
    double shares = 1;
    int64_t most_steps = 0;
    for (const Part& part : parts) {
      const double now = budget_.clock();
      budget.deadline = &part == &parts.back() ? end : now + (end - now) * part.share / shares;
      shares -= part.share;
      int64_t steps = 0;
      KSTEP_RETURN_IF_ERROR(SearchPart(reduction, part, round, budget, core_sides, steps));
      most_steps = std::max(most_steps, steps);
    }
    steps_ += most_steps;
    budget_.steps += most_steps / searches_->count();
    if (options_.steps ? most_steps / searches_->count() < budget.max_steps
                       : end == budget_.deadline)
      break;
  }
  return absl::OkStatus();
}

absl::Status Solver::SearchPart(const Reduction<double>& reduction, const Part& part,
                                uint64_t round, Budget budget, Sides& core_sides, int64_t& steps) {
  const Graph& core = reduction.core();
  budget.pass_seconds *= part.size / SizeOf(*graph_);
  if (!budget.HasTimeFor(kFinishPasses)) return absl::OkStatus();
  // A few settled vertices are not worth a copy of the graph.
  const bool all = part.share == 1 && part.size > 0.99 * SizeOf(core) - 1;
  const Graph own = all ? Graph() : Subgraph(core, part.vertices, core_sides);
  const auto in_core = [&](const Sides& part_sides) {
    if (all) return part_sides;
    Sides sides = core_sides;
    Scatter(part_sides, part.vertices, sides);
    return sides;
  };
  Listener listener = {.on_better =
                           [&](const Sides& sides, int64_t taken) {
                             progress_.Note(
                                 problem_.Objective(Whole(reduction.Expand(in_core(sides)))),
                                 budget_.steps + taken);
                           },
                       .satisfied = [&] { return progress_.reached_target(); }};
  if (pool_) {
    listener.on_sample = [&](const Sides& sides) {
      Sides sample = reduction.Expand(in_core(sides));
      const std::lock_guard lock(mutex_);
      pool_->Offer(std::move(sample));
    };
  }
  ScoredCut best =
      all ? ScoredCut::Of(core, core_sides) : ScoredCut::Of(own, Gather(core_sides, part.vertices));
  KSTEP_RETURN_IF_ERROR(searches_->Run(all ? core : own, round, budget, listener, best, steps));
  core_sides = in_core(best.sides);
  return absl::OkStatus();
}

std::vector<Sides> Solver::Samples(Sides best) {
  std::vector<Sides> samples;
  if (pool_) {
    // An interrupted solve still gets as many samples as take little time.
    constexpr double kGraceSeconds = 0.2;
    const double grace = options_.clock() + kGraceSeconds;
    pool_->Offer(Free(best));
    samples = pool_->Explore([&] { return options_.clock() > grace && progress_.Interrupted(); });
    if (Sides top = Whole(samples[0]); !proof_ && Lead(problem_.graph(), top, best) > 0) {
      best = std::move(top);
      Polish(best);
    }
    std::erase_if(samples,
                  [&, first = Free(best)](const Sides& s) { return pool_->Same(s, first); });
    samples.resize(std::min<size_t>(samples.size(), options_.samples - 1));
    for (Sides& sides : samples) sides = Whole(sides);
  }
  samples.insert(samples.begin(), std::move(best));
  return samples;
}

Solution Solver::Finish(std::vector<Sides> samples) {
  std::vector<std::pair<double, Sides>> scored;
  for (Sides& sides : samples) scored.emplace_back(problem_.Objective(sides), std::move(sides));
  std::stable_sort(
      scored.begin() + (proof_ == Ending::kOptimal), scored.end(),
      [&](const auto& a, const auto& b) { return progress_.IsBetter(a.first, b.first); });
  Solution solution = {.steps = steps_,
                       .threads = steps_ > 0 ? searches_->count() : 1,
                       .method = searches_ ? searches_->method() : options_.method};
  if (solution.method == Method::kAuto) solution.method = Method::kSweep;
  for (auto& [objective, sides] : scored) {
    solution.objectives.push_back(objective);
    solution.samples.push_back(std::move(sides));
  }
  progress_.Note(solution.objective(), budget_.steps);
  solution.ending = proof_                        ? *proof_
                    : progress_.reached_target()  ? Ending::kTarget
                    : progress_.was_interrupted() ? Ending::kInterrupted
                    : budget_.steps_left() <= 0   ? Ending::kSteps
                                                  : Ending::kTime;
  solution.seconds = options_.clock() - progress_.started();
  solution.trace = progress_.TakeTrace();
  const int64_t steps = std::max(budget_.steps, solution.trace.back().steps);
  solution.trace.push_back({solution.seconds, steps, solution.objective()});
  return solution;
}

}  // namespace kstep
