// CUB's macros that host code uses.
// when: CubDebug CubDebugExit CUB_WARP_THREADS CUB_LOG_WARP_THREADS CUB_PTX_WARP_THREADS
#pragma once

#include "cuda_errors.h"

namespace cukiln::host {

/// It takes an earlier error too, and clears that.
inline cudaError_t either_error(cudaError_t error) {
  const cudaError_t earlier = cudaGetLastError();
  return error != cudaSuccess ? error : earlier;
}

}  // namespace cukiln::host

#define CubDebug(error) ::cukiln::host::either_error(cudaError_t(error))
// CUB's ends the process.
#define CubDebugExit(error)                      \
  {                                              \
    ::cukiln::host::check_cuda(CubDebug(error)); \
  }

#define CUB_LOG_WARP_THREADS(unused) (5)
#define CUB_WARP_THREADS(unused) (32)
#define CUB_PTX_WARP_THREADS (32)
