#include "common/base/cores.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_split.h"

namespace kstep {
namespace {

// Version 2, then version 1. No limit is spelled "max" in one, and -1 or a huge number in the
// other.
std::optional<double> OwnLimit(Resource resource, const std::filesystem::path& folder) {
  double limit = 0;
  double period = 1;
  if (resource == Resource::kMemory) {
    if (!(std::ifstream(folder / "memory.max") >> limit)) {
      std::ifstream(folder / "memory.limit_in_bytes") >> limit;
    }
  } else if (!(std::ifstream(folder / "cpu.max") >> limit >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> limit;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (limit <= 0 || period <= 0) return std::nullopt;
  return limit / period;
}

// Infinite if there is none.
double ProcessLimit(Resource resource) {
  double least = INFINITY;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // ID:CONTROLLERS:PATH. Version 2 names no controllers.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const std::filesystem::path root = std::filesystem::path("/sys/fs/cgroup") / fields[1];
    least = std::min(least, CgroupLimit(resource, root, fields[2]).value_or(least));
  }
  return least;
}

int AllowedCores() {
#ifdef __linux__
  if (cpu_set_t mask; sched_getaffinity(0, sizeof(mask), &mask) == 0) return CPU_COUNT(&mask);
#endif
  return std::thread::hardware_concurrency();
}

}  // namespace

std::optional<double> CgroupLimit(Resource resource, const std::filesystem::path& root,
                                  std::filesystem::path group) {
  std::optional<double> least;
  for (group = group.relative_path();; group = group.parent_path()) {
    const std::optional<double> limit = OwnLimit(resource, root / group);
    if (limit && (!least || *limit < *least)) least = limit;
    if (group.empty()) return least;
  }
}

int AvailableCores() {
  // Reading it takes longer than solving a small problem.
  static const double quota = ProcessLimit(Resource::kCores);
  return std::max(1, static_cast<int>(std::ceil(std::min<double>(AllowedCores(), quota))));
}

double AvailableMemory() {
  rlimit addresses = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &addresses);
  return std::min({static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE),
                   static_cast<double>(addresses.rlim_cur), ProcessLimit(Resource::kMemory)});
}

}  // namespace kstep
