// The errors of CUDA's runtime. A refused launch throws, and so never waits here to be asked for.
// when: cuda* C10_CUDA_* AT_CUDA_CHECK THCudaCheck
#pragma once

#include "stubs.h"

// clang-format off
#define CUKILN_EACH_ERROR(apply) \
  apply(cudaSuccess, 0, "no error") \
  apply(cudaErrorInvalidValue, 1, "invalid argument") \
  apply(cudaErrorMemoryAllocation, 2, "out of memory") \
  apply(cudaErrorInitializationError, 3, "initialization error") \
  apply(cudaErrorInvalidConfiguration, 9, "invalid configuration argument") \
  apply(cudaErrorInvalidSymbol, 13, "invalid device symbol") \
  apply(cudaErrorInvalidDeviceFunction, 98, "invalid device function") \
  apply(cudaErrorNoDevice, 100, "no CUDA-capable device is detected") \
  apply(cudaErrorInvalidDevice, 101, "invalid device ordinal") \
  apply(cudaErrorUnsupportedLimit, 215, "limit is not supported on this architecture") \
  apply(cudaErrorInvalidResourceHandle, 400, "invalid resource handle") \
  apply(cudaErrorNotReady, 600, "device not ready") \
  apply(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered") \
  apply(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch") \
  apply(cudaErrorAssert, 710, "device-side assert triggered") \
  apply(cudaErrorIllegalInstruction, 715, "an illegal instruction was encountered") \
  apply(cudaErrorMisalignedAddress, 716, "misaligned address") \
  apply(cudaErrorLaunchFailure, 719, "unspecified launch failure") \
  apply(cudaErrorNotSupported, 801, "operation not supported") \
  apply(cudaErrorStreamCaptureUnsupported, 900, "operation not permitted when stream is capturing") \
  apply(cudaErrorUnknown, 999, "unknown error")
// clang-format on

enum cudaError {
#define CUKILN_APPLY(name, code, text) name = code,
  CUKILN_EACH_ERROR(CUKILN_APPLY)
#undef CUKILN_APPLY
};
typedef enum cudaError cudaError_t;

inline const char* cudaGetErrorName(cudaError_t error) {
#define CUKILN_APPLY(name, code, text) \
  if (error == code) return #name;
  CUKILN_EACH_ERROR(CUKILN_APPLY)
#undef CUKILN_APPLY
  return "unrecognized error code";
}

inline const char* cudaGetErrorString(cudaError_t error) {
#define CUKILN_APPLY(name, code, text) \
  if (error == code) return text;
  CUKILN_EACH_ERROR(CUKILN_APPLY)
#undef CUKILN_APPLY
  return "unrecognized error code";
}

#undef CUKILN_EACH_ERROR

namespace cukiln::host {

inline thread_local cudaError_t last_error = cudaSuccess;

inline cudaError_t noted(int status) {
  if (status != cudaSuccess && status != cudaErrorNotReady) last_error = cudaError_t(status);
  return cudaError_t(status);
}

[[gnu::noinline]] inline void check_cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  last_error = cudaSuccess;
  AT_ERROR("CUDA error: ", cudaGetErrorString(error));
}

}  // namespace cukiln::host

#define CUKILN_RUNTIME(name, ...) \
  ::cukiln::host::noted(::cukiln::host::table().runtime->name(::cukiln::host::host, ##__VA_ARGS__))

inline cudaError_t cudaPeekAtLastError() { return cukiln::host::last_error; }
[[gnu::noinline]] inline cudaError_t cudaGetLastError() {
  return std::exchange(cukiln::host::last_error, cudaSuccess);
}

#define C10_CUDA_CHECK(...) CUKILN_STATEMENT(::cukiln::host::check_cuda(cudaError_t(__VA_ARGS__));)
#define AT_CUDA_CHECK(...) C10_CUDA_CHECK(__VA_ARGS__)
#define THCudaCheck(...) C10_CUDA_CHECK(__VA_ARGS__)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
