#include "common/process/cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

#include "absl/strings/str_split.h"

namespace kstep {
namespace {

std::optional<double> OwnQuota(const std::filesystem::path& folder) {
  double quota = 0;
  double period = 0;
  // Version 2, then version 1. No limit is spelled "max" in one and -1 in the other.
  if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
    std::ifstream(folder / "cpu.cfs_quota_us") >> quota;
    std::ifstream(folder / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return quota / period;
}

}  // namespace

std::optional<double> CgroupQuota(const std::filesystem::path& root, std::filesystem::path group) {
  std::optional<double> least;
  for (group = group.relative_path();; group = group.parent_path()) {
    const std::optional<double> quota = OwnQuota(root / group);
    if (quota && (!least || *quota < *least)) least = quota;
    if (group.empty()) return least;
  }
}

int AvailableCores() {
  cpu_set_t mask;
  double cores = sched_getaffinity(0, sizeof(mask), &mask) == 0
                     ? CPU_COUNT(&mask)
                     : std::thread::hardware_concurrency();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // ID:CONTROLLERS:PATH. Version 2 names no controllers.
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() != 3) continue;
    const std::filesystem::path root = std::filesystem::path("/sys/fs/cgroup") / fields[1];
    cores = std::min(cores, CgroupQuota(root, fields[2]).value_or(cores));
  }
  return std::max(1, static_cast<int>(std::ceil(cores)));
}

}  // namespace kstep
