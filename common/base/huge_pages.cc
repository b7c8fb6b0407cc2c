#include "common/base/huge_pages.h"

#include <sys/mman.h>

#include <memory>

namespace kstep {

void AdviseHugePages([[maybe_unused]] void* memory, [[maybe_unused]] size_t bytes) {
#ifdef __linux__
  if (std::align(kHugePage, kHugePage, memory, bytes)) madvise(memory, bytes, MADV_HUGEPAGE);
#endif
}

}  // namespace kstep
