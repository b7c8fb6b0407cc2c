#include "common/solve/solve.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <thread>
#include <utility>

#include "absl/synchronization/mutex.h"
#include "common/base/status.h"
#include "common/search/search.h"
#include "common/solve/annealing.h"
#include "common/solve/descend.h"
#include "common/solve/merge.h"
#include "common/solve/policy_escape.h"
#include "common/solve/reduce.h"
#include "common/solve/restarts.h"
#include "common/solve/rounds.h"
#include "common/solve/sweep_policy.h"
#include "common/solve/tabu.h"

namespace kstep {
namespace {

// What the work that cannot be cut short costs, in passes over the graph.
constexpr double kFinishPasses = 8;
constexpr double kLayoutPasses = 40;
constexpr double kReductionPasses = 200;  // The time that must be left for each of its passes.
// A pass that seems slower than this, for each edge and vertex, was interrupted.
constexpr double kSlowestVisit = 2e-8;

// When memory is to be spared, the threads' own copies stay near this size together.
constexpr double kThreadMemory = 0x1p29;
constexpr double kThreadBytesPerVertex = 160, kThreadBytesPerEdge = 16;

// The trained network of the methods that have one.
struct Learned {
  SweepPolicy::Weights sweep;
  LookaheadPolicy lookahead;
};

absl::StatusOr<Learned> Load(const SolveOptions& options) {
  Learned learned;
  if (!NeedsModel(options.method)) return learned;
  if (options.model == nullptr) return Invalid("this method needs a --model");
  if (options.method == Method::kSweep) {
    KSTEP_ASSIGN_OR_RETURN(const auto parameters, At("--model", SweepParameters(*options.model)));
    learned.sweep = SweepPolicy::Shared(parameters);
  } else {
    KSTEP_ASSIGN_OR_RETURN(learned.lookahead,
                           At("--model", LookaheadPolicy::FromModel(*options.model)));
    KSTEP_RETURN_IF_ERROR(learned.lookahead.CheckTask(options.k, learned.lookahead.exactly()));
  }
  return learned;
}

// The cut that has every positive edge and no negative one, which no cut can pass.
absl::StatusOr<double> UpperBound(const Graph& graph) {
  long double positive = 0, size = 0;
  graph.ForEachEdge([&](Vertex, Vertex, double weight) {
    positive += std::max(weight, 0.0);
    size += std::abs(weight);
  });
  if (size > 1e306) return Invalid("the weights are too large: their sizes add up to over 1e306");
  return static_cast<double>(positive);
}

class Solver {
 public:
  Solver(const Graph& graph, const SolveOptions& options, const Learned& learned, double started,
         double bound)
      : graph_(graph), options_(options), learned_(learned), started_(started), bound_(bound) {
    const double size = graph.vertices() + 2.0 * graph.edges();
    budget_ = {.clock = options.clock,
               .deadline = started + options.seconds,
               .max_steps = options.steps,
               .stop = stop_.get_token(),
               .pass_seconds = std::min(options.clock() - started, size * kSlowestVisit)};
    // A little is kept back for the system's own delays.
    budget_ = budget_.Sparing(kFinishPasses);
    budget_.deadline -= std::min(options.seconds / 200, 0.02);
  }

  Solution Run() {
    const std::stop_callback forward(options_.stop, [&] { stop_.request_stop(); });
    Answer best = Finish(options_.start.empty() ? Sides(graph_.vertices()) : options_.start);
    Note(best.cut);
    if (budget_.HasTimeFor(kFinishPasses)) {
      const bool sweeps = options_.method == Method::kSweep || options_.method == Method::kAnneal;
      Answer found = Finish(sweeps ? SearchBySweeps(best) : SearchByFlips(best));
      if (found.cut > best.cut) best = std::move(found);
      Note(best.cut);
    }
    solution_.ending = EndingAt(best.cut);
    solution_.sides = std::move(best.sides);
    solution_.cut = best.cut;
    solution_.seconds = options_.clock() - started_;
    return std::move(solution_);
  }

 private:
  using Search = std::function<void(Budget&, Random&, Answer&)>;

  Answer Finish(Sides sides) const {
    Descend(graph_, sides);
    return Answer::Of(graph_, std::move(sides));
  }

  void Note(double cut) {
    const absl::MutexLock lock(&mutex_);
    if (cut <= noted_) return;
    noted_ = cut;
    if (options_.on_improvement) options_.on_improvement(cut);
    if (cut >= options_.target.value_or(bound_) || cut >= bound_) stop_.request_stop();
  }

  Ending EndingAt(double cut) const {
    if (cut >= bound_ || reduced_to_nothing_) return Ending::kOptimal;
    if (options_.target && cut >= *options_.target) return Ending::kTarget;
    if (options_.stop.stop_requested()) return Ending::kInterrupted;
    return solution_.steps / solution_.threads >= options_.steps ? Ending::kSteps : Ending::kTime;
  }

  // Threads share nothing that changes, so each one's answer follows from its seed and its steps.
  std::vector<Answer> OnThreads(const Budget& budget, const Answer& start, const Search& search) {
    std::vector<Answer> answers(solution_.threads, start);
    std::vector<int64_t> steps(answers.size());
    const auto work = [&](size_t thread) {
      Budget own = budget;
      Random random({options_.seed, thread});
      search(own, random, answers[thread]);
      steps[thread] = own.steps;
    };
    {
      std::vector<std::jthread> others;
      for (size_t thread = 1; thread < answers.size(); ++thread) others.emplace_back(work, thread);
      work(0);
    }
    for (const int64_t taken : steps) solution_.steps += taken;
    std::ranges::stable_sort(answers, std::greater(), &Answer::cut);
    return answers;
  }

  void ChooseThreads(const Graph& graph, double bytes_per_edge) {
    const double bytes = kThreadBytesPerVertex * graph.vertices() + bytes_per_edge * graph.edges();
    const double most =
        options_.spare_memory ? std::max(kThreadMemory / bytes, 2.0) : options_.threads;
    solution_.threads = static_cast<int>(std::min<double>(options_.threads, most));
  }

  Sides SearchByFlips(const Answer& start) {
    const OnBetter on_better = [&](const Answer& answer) { Note(answer.cut); };
    const Search search = [&](Budget& budget, Random& random, Answer& best) {
      if (options_.method == Method::kTabu)
        return TabuSearch(graph_, budget, random, on_better, best);
      Escape escape;
      if (options_.method == Method::kLookahead) escape = ExactEscape(options_.k);
      if (options_.method == Method::kPolicy)
        escape = PolicyEscape(graph_, learned_.lookahead, options_.k);
      SearchWithRestarts(graph_, escape, budget, random, on_better, best);
    };
    ChooseThreads(graph_, options_.method == Method::kLookahead ? kThreadBytesPerEdge : 0);
    return std::move(OnThreads(budget_, start, search).front().sides);
  }

  Sides SearchBySweeps(const Answer& start) {
    const Reduction reduction(
        graph_, [&] { return options_.reduce && budget_.HasTimeFor(kReductionPasses); });
    const Graph& core = reduction.core();
    Answer best = Answer::Of(core, reduction.Restrict(start.sides));
    reduced_to_nothing_ = core.edges() == 0;
    if (reduced_to_nothing_ || !budget_.HasTimeFor(kLayoutPasses)) {
      return reduction.Expand(best.sides);
    }

    const Layout layout(core);
    const OnBetter on_better = [&](const Answer& answer) {
      Note(CutValue(graph_, reduction.Expand(answer.sides)));
    };
    const Search search = [&](Budget& budget, Random& random, Answer& own) {
      if (options_.method == Method::kSweep) {
        SweepPolicy policy(layout, learned_.sweep);
        return SearchInRounds(layout, policy, options_.merge, budget, random, on_better, own);
      }
      Annealing annealing(layout);
      SearchInRounds(layout, annealing, options_.merge, budget, random, on_better, own);
    };
    ChooseThreads(core, kThreadBytesPerEdge);
    Budget budget = budget_;
    if (options_.merge && budget.timed()) {
      const double joining =
          (solution_.threads > 1) * solution_.threads * kMixPasses * budget.pass_seconds;
      budget.deadline -= std::min(joining, budget.seconds_left() / 20);
    }
    const std::vector<Answer> answers = OnThreads(budget, best, search);
    best = answers.front();
    Random random({options_.seed});
    for (size_t i = 1; i < answers.size() && options_.merge; ++i) {
      Merge(core, answers[i], budget_, random, best);
    }
    return reduction.Expand(best.sides);
  }

  const Graph& graph_;
  const SolveOptions& options_;
  const Learned& learned_;
  const double started_;
  const double bound_;
  std::stop_source stop_;
  Budget budget_;
  Solution solution_;
  bool reduced_to_nothing_ = false;
  absl::Mutex mutex_;
  double noted_ ABSL_GUARDED_BY(mutex_) = -kNoTimeLimit;
};

}  // namespace

double SteadySeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

absl::Status CheckOptions(const SolveOptions& options) {
  if (!(options.seconds > 0)) return Invalid("--time_limit must be more than 0");
  if (options.steps < 1) return Invalid("--steps must be at least 1");
  if (options.threads < 1 || options.threads > kMaxSolveThreads) {
    return Invalid("--threads must be from 1 to ", kMaxSolveThreads);
  }
  if (options.target && !std::isfinite(*options.target)) return Invalid("--target must be finite");
  if (options.k < 1 || options.k > kMaxFlips) return Invalid("--k must be from 1 to ", kMaxFlips);
  return absl::OkStatus();
}

absl::StatusOr<Solution> Solve(const Graph& graph, const SolveOptions& options) {
  KSTEP_RETURN_IF_ERROR(CheckOptions(options));
  if (!options.start.empty() &&
      (options.start.size() != graph.vertices() || std::ranges::max(options.start) > 1)) {
    return Invalid("--start must give a side, 0 or 1, for each vertex");
  }
  KSTEP_ASSIGN_OR_RETURN(const Learned learned, Load(options));
  const double started = options.clock();
  // This pass over the graph is also the one that is timed.
  KSTEP_ASSIGN_OR_RETURN(const double bound, UpperBound(graph));
  return Solver(graph, options, learned, started, bound).Run();
}

}  // namespace kstep
