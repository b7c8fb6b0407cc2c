// How much of the machine this process may really use.
#pragma once

#include <filesystem>
#include <optional>

namespace kstep {

// The cores in this process's affinity mask, or its cgroup's quota, rounded up, if that is less.
int AvailableCores();

// The machine's memory in bytes, or the limit of this process or of its cgroup if that is less.
double AvailableMemory();

// The tightest limit of `group` and its ancestors in the cgroup tree at `root`, in cores or bytes.
enum class Resource { kCores, kMemory };
std::optional<double> CgroupLimit(Resource resource, const std::filesystem::path& root,
                                  std::filesystem::path group);

}  // namespace kstep
