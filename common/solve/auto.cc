#include "common/solve/auto.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace kstep {
namespace {

// What each contestant gets, as shares of the whole budget.
constexpr double kShortHeat = 0.02;
constexpr double kLongHeat = 0.1;
// A heat tells nothing with less than this.
constexpr double kFewestHeatPasses = 20;
constexpr int64_t kFewestHeatSteps = 10;

// With no limit, races follow one another, each longer than the last.
constexpr double kFirstRaceSeconds = 1;
constexpr double kRaceGrowth = 4;

class Racecourse {
 public:
  Racecourse(std::array<Contestant*, 2> contestants, Budget& budget, const Listener& listener,
             ScoredCut& best)
      : contestants_(contestants), budget_(budget), listener_(listener), best_(best) {}

  void Race(bool open) {
    seconds_ = budget_.seconds_left();
    steps_ = budget_.steps_left();
    own_ = {best_, best_};
    const double heat = open ? kLongHeat : kShortHeat;
    if (heat * seconds_ < kFewestHeatPasses * budget_.pass_seconds ||
        heat * steps_ < kFewestHeatSteps)
      return Finish(contestants_[0]->prepare(budget_) ? 0 : 1);
    const int first = Heat(kShortHeat);
    if (first >= 0 && !open) return Finish(0);
    const int second = Heat(kLongHeat);
    if (first + second != 0 && second != 0) return Finish(second > 0 ? 0 : 1);
    Run(0, 0.5 - kShortHeat - kLongHeat);
    Run(1, 0.5 - kShortHeat - kLongHeat - kShortHeat);
    Finish(own_[0].cut >= own_[1].cut ? 0 : 1);
  }

 private:
  // 1 if the favourite leads after it, −1 if the challenger does, and 0 for a tie.
  int Heat(double share) {
    Run(0, share);
    Run(1, share);
    const double lead = own_[0].cut - own_[1].cut, rounding = 1e-13 * std::abs(best_.cut);
    return (lead > rounding) - (lead < -rounding);
  }

  void Finish(int winner) {
    own_[winner] = best_;
    Run(winner, 1);
  }

  void Run(int who, double share) {
    if (budget_.Spent() || !contestants_[who]->prepare(budget_)) return;
    Budget slice = share < 1 ? budget_.Slice(share * seconds_, share * steps_) : budget_;
    if (slice.Spent()) return;
    contestants_[who]->search(slice, listener_, own_[who]);
    contestants_[who]->steps += slice.steps - budget_.steps;
    budget_.steps = slice.steps;
    if (own_[who].cut > best_.cut) best_ = own_[who];
  }

  const std::array<Contestant*, 2> contestants_;
  Budget& budget_;
  const Listener& listener_;
  ScoredCut& best_;
  std::array<ScoredCut, 2> own_;  // What each has found by itself.
  double seconds_ = 0, steps_ = 0;
};

}  // namespace

void Race(Contestant& favourite, Contestant& challenger, bool open, Budget& budget,
          const Listener& listener, ScoredCut& best) {
  Racecourse course({&favourite, &challenger}, budget, listener, best);
  if (budget.limited()) return course.Race(open);
  for (double seconds = kFirstRaceSeconds; budget.HasTimeFor(0); seconds *= kRaceGrowth) {
    budget.deadline = budget.clock() + seconds;
    course.Race(open);
    budget.deadline = kNoTimeLimit;
  }
}

}  // namespace kstep
