#include "common/solve/methods.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "common/base/cores.h"
#include "common/base/status.h"
#include "common/base/thread_pool.h"
#include "common/model/built_in.h"
#include "common/policy/walk_model.h"
#include "common/solve/merge.h"
#include "common/solve/policy_escape.h"
#include "common/solve/restarts.h"

namespace kstep {
namespace {

constexpr double kEasingPasses = 9;  // What easing a graph and laying it out cost, at least.

int Cores(const SolveOptions& options) {
  return std::clamp(options.most_cores, 1, AvailableCores());
}

int CountSearches(const Graph& graph, const SolveOptions& options) {
  if (options.steps) return std::max(options.threads, 1);
  // More threads than cores would only take turns, and each would overrun the deadline.
  if (options.threads > 0) return std::min(options.threads, Cores(options));
  constexpr double kMemory = 0x1p29;
  const double each = SolveMemory(graph.vertices(), graph.edges(), 1) -
                      SolveMemory(graph.vertices(), graph.edges(), 0);
  return static_cast<int>(std::min<double>(Cores(options), std::max(kMemory / each, 2.0)));
}

}  // namespace

Searches::Searches(const Problem& problem, const SolveOptions& options)
    : options_(options),
      tolerance_(
          std::min(problem.rounding() * (problem.largest_degree() + 2), 1e-6 * problem.smallest())),
      count_(CountSearches(problem.graph(), options)) {}

absl::StatusOr<Searches> Searches::Create(const Problem& problem, const SolveOptions& options) {
  Searches searches(problem, options);
  const Method method = options.method;
  const bool automatic = method == Method::kAuto;
  if (options.model && !options.model->Module().empty()) {
    return Invalid("`model`: a solve cannot run your module ", options.model->Module(),
                   "; search with it through kstep.rollout, in Python");
  }
  if (automatic && options.model && options.model->policy == PolicyKind::kLookahead)
    return Invalid("`model`: this is a lookahead model, which needs `method=policy`");
  // Under kAuto, the user's model replaces only the built-in one of its own kind.
  const auto model_for = [&](PolicyKind kind, absl::string_view built_in) -> const Model& {
    const bool given = options.model && (!automatic || options.model->policy == kind);
    return given ? *options.model : BuiltInModel(built_in);
  };
  if (automatic || method == Method::kSweep) {
    const Model& model = model_for(PolicyKind::kSweep, kSweepModel);
    KSTEP_ASSIGN_OR_RETURN(searches.policies_.sweep, At("`model`", SweepParameters(model)));
    KSTEP_ASSIGN_OR_RETURN(searches.policies_.lattice_sweep,
                           SweepParameters(model_for(PolicyKind::kSweep, kLatticeSweepModel)));
  }
  if (automatic || method == Method::kWalk) {
    const Model& model = model_for(PolicyKind::kWalk, kWalkModel);
    KSTEP_ASSIGN_OR_RETURN(searches.policies_.walk, At("`model`", WalkParameters(model)));
  }
  if (method == Method::kPolicy) {
    const Model& model = model_for(PolicyKind::kLookahead, LookaheadModelFor(problem, options.k));
    KSTEP_ASSIGN_OR_RETURN(searches.lookahead_, At("`model`", LookaheadPolicy::FromModel(model)));
    KSTEP_RETURN_IF_ERROR(searches.lookahead_.CheckTask(options.k, searches.lookahead_.exactly()));
  }
  return searches;
}

Method Searches::method() const {
  return options_.method == Method::kAuto && walk_lead_ > 0 ? Method::kWalk : options_.method;
}

// Searches share nothing that changes, so each one's answer follows from its seed and its steps.
absl::Status Searches::Run(const Graph& graph, uint64_t round, const Budget& budget,
                           const Listener& listener, ScoredCut& best, int64_t& steps) {
  const Method method = options_.method;
  const bool merges = Reduces(method) && options_.merge;
  if (Reduces(method) && !budget.HasTimeFor(kEasingPasses)) return absl::OkStatus();
  std::optional<LocalSearch> local;
  std::optional<Problem> problem;
  if (Reduces(method)) local.emplace(graph, method, policies_, merges);
  if (method == Method::kLookahead || method == Method::kPolicy) problem.emplace(graph);
  // Threads that share one search share its memory too, so every core may take part.
  const int sharers = options_.steps || options_.threads > 0 ? count_ : Cores(options_);
  const bool shared =
      local && sharers > 1 && local->ShareSweeps(std::min(sharers, Cores(options_)));
  if (shared) count_ = sharers;
  const int searches = shared ? 1 : separate_count_;
  const double merging = merges && searches > 1 ? searches * kMixPasses * budget.pass_seconds : 0;
  const double deadline = budget.deadline - std::min(merging, budget.seconds_left() / 20);

  std::vector<std::optional<ScoredCut>> found(searches);
  std::vector<int64_t> taken(searches), walked(searches);
  const auto search = [&](size_t i, const StopCheck& stop) -> absl::Status {
    Budget own = budget;
    own.deadline = deadline;
    own.stop = [&] { return stop() || listener.satisfied(); };
    if (own.Spent()) return absl::OkStatus();
    Random random = round == 0 ? Random({options_.seed, i}) : Random({options_.seed, i, round});
    ScoredCut& cut = found[i].emplace(best);
    if (local) {
      walked[i] = local->Search(own, random, listener, cut);
    } else {
      Escape escape;
      if (method == Method::kLookahead) escape = ExactEscape(*problem, options_.k);
      if (method == Method::kPolicy) escape = PolicyEscape(*problem, lookahead_, options_.k);
      KSTEP_RETURN_IF_ERROR(
          SearchWithRestarts(graph, tolerance_, escape, own, random, listener, cut));
    }
    taken[i] = own.steps;
    return absl::OkStatus();
  };
  const absl::Status status =
      ThreadPool(std::min(searches, Cores(options_))).ForEach(searches, search, budget.stop);
  if (!absl::IsCancelled(status)) KSTEP_RETURN_IF_ERROR(status);

  for (int i = 0; i < searches; ++i) {
    steps += taken[i] * (shared ? count_ : 1);
    walk_lead_ += 2 * walked[i] - taken[i];
  }
  std::vector<ScoredCut> cuts;
  for (std::optional<ScoredCut>& cut : found) {
    if (cut) cuts.push_back(*std::move(cut));
  }
  if (cuts.empty()) return absl::OkStatus();
  std::ranges::stable_sort(cuts, std::greater(), &ScoredCut::cut);
  best = std::move(cuts[0]);
  Random random({options_.seed});
  for (size_t i = 1; i < cuts.size() && merges && budget.HasTimeFor(kMixPasses); ++i) {
    Merge(graph, {&cuts[i], 1}, budget, random, best);
  }
  return absl::OkStatus();
}

}  // namespace kstep
