// The instruction sets that Highway compiles no kernel for. Include it before any of Highway's.
#pragma once

// The kernels keep vectors in arrays and structs, which those of SVE and RVV cannot be, so ARM64
// runs NEON. The bits below HWY_AVX3 are the successors of AVX-512, which add nothing that a kernel
// uses and would double the time to compile one.
#define HWY_DISABLED_TARGETS \
  (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | (HWY_AVX3 - 1))
