// How many threads can really run at once.
#pragma once

#include <filesystem>
#include <optional>

namespace kstep {

// The cores in this process's affinity mask, or its cgroup's quota, rounded up, if that is less.
int AvailableCores();

// The tightest CPU quota, in cores, of `group` and its ancestors in the cgroup tree at `root`.
std::optional<double> CgroupQuota(const std::filesystem::path& root, std::filesystem::path group);

}  // namespace kstep
