// Memory for arrays that are read at random.
#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace kstep {

// With small pages, each read of a large array would cost a walk of the page table.
template <typename T>
std::vector<T> ZerosOnHugePages(size_t count) {
  constexpr uintptr_t kHugePage = 2 << 20;
  std::vector<T> items;
  const size_t size = count * sizeof(T);
  // The room at the end lets the last of the items have a huge page too.
  items.reserve(count + (size < kHugePage ? 0 : kHugePage / sizeof(T)));
  auto* const bytes = reinterpret_cast<char*>(items.data());
  const size_t skip = -reinterpret_cast<uintptr_t>(bytes) % kHugePage;
  if (size >= kHugePage) madvise(bytes + skip, size + kHugePage - skip, MADV_HUGEPAGE);
  items.resize(count);
  return items;
}

}  // namespace kstep
