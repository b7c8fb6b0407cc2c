// Memory for large arrays that are read at random.
#pragma once

#include <cstddef>
#include <vector>

namespace kstep {

inline constexpr size_t kHugePage = size_t{2} << 20;

// Asks for huge pages under this memory, if the system has them. It must not have been touched yet.
void AdviseHugePages(void* memory, size_t bytes);

// With small pages, each read of a large array would cost a walk of the page table.
template <typename T>
std::vector<T> ZerosOnHugePages(size_t count) {
  std::vector<T> items;
  if (count * sizeof(T) >= kHugePage) {
    // The room at the end lets the last of the items have a huge page too.
    items.reserve(count + kHugePage / sizeof(T));
    AdviseHugePages(items.data(), items.capacity() * sizeof(T));
  }
  items.resize(count);
  return items;
}

}  // namespace kstep
