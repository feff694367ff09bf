// PyTorch's macros for loops, assertions and branch hints in kernels.
// when: CUDA_KERNEL_LOOP CUDA_KERNEL_LOOP_TYPE CUDA_KERNEL_ASSERT* C10_LIKELY C10_UNLIKELY
#pragma once

#include "core.cuh"

// The counter is wide, so that the step past the end cannot wrap a narrow index round.
#define CUDA_KERNEL_LOOP_TYPE(index, count, type)                                \
  for (long cukiln_counter = long(blockIdx.x) * blockDim.x + threadIdx.x;        \
       cukiln_counter < (count); cukiln_counter += long(blockDim.x) * gridDim.x) \
    if ([[maybe_unused]] type index = cukiln_counter; false) {                   \
    } else
#define CUDA_KERNEL_LOOP(index, count) CUDA_KERNEL_LOOP_TYPE(index, count, int)

// Unlike `assert`, PyTorch's checks stay under NDEBUG.
// Whole statements, because PyTorch's need no semicolon after them.
#define CUDA_KERNEL_ASSERT(...)                               \
  {                                                           \
    if (!(__VA_ARGS__)) CUKILN_ASSERTION_FAILS(#__VA_ARGS__); \
  }
#define CUDA_KERNEL_ASSERT_MSG(condition, message) CUDA_KERNEL_ASSERT((condition) && message)
#define CUDA_KERNEL_ASSERT_PRINTF(condition, ...) \
  if (!(condition)) {                             \
    printf(__VA_ARGS__);                          \
    CUKILN_ASSERTION_FAILS(#condition);           \
  }

#define C10_LIKELY(condition) __builtin_expect(bool(condition), 1)
#define C10_UNLIKELY(condition) __builtin_expect(bool(condition), 0)
