#include "learner/cluster/stats.h"

#include <algorithm>

namespace kstep {

std::string DescribeLimit(const ClusterStats& before, const ClusterStats& after, double seconds,
                          double evaluation_seconds) {
  constexpr double kBusy = 0.75;  // Of the time, or of the cores.
  constexpr double kHeldUp = 0.3;
  constexpr std::pair<RoleStats ClusterStats::*, const char*> kRoles[] = {
      {&ClusterStats::actors, "the actors are the limit: more of them would train faster"},
      {&ClusterStats::oracles, "the oracles are the limit: more of them would train faster"},
      {&ClusterStats::gradients,
       "gradients are the limit: more --threads, or gradient workers (learner --join), would train "
       "faster"}};
  double computed = 0, waited = evaluation_seconds, busiest = kBusy;
  const char* limit =
      "too little work is in flight for these workers: more --units or --lag would use them";
  for (const auto& [role, sentence] : kRoles) {
    const double busy = ((after.*role).seconds - (before.*role).seconds) / seconds;
    computed += busy;
    waited += (after.*role).wait_seconds - (before.*role).wait_seconds;
    if (const double share = busy / std::max((after.*role).threads, 1); share > busiest) {
      busiest = share;
      limit = sentence;
    }
  }
  if (evaluation_seconds > kHeldUp * seconds) {
    return "evaluation is the limit: a larger --evaluate_every or fewer --validation_states would "
           "train faster";
  }
  if (after.shared_cores > 0 && computed > kBusy * after.shared_cores) {
    return "this machine's cores are the limit: workers on other machines would train faster";
  }
  if (seconds - waited > kBusy * seconds) {
    return "the update itself is the limit: more workers would not help, but more --units would "
           "use them";
  }
  return limit;
}

}  // namespace kstep
