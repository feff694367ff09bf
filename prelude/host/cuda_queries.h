// What CUDA's runtime tells of streams and events, and memory in a stream's order.
// when: cudaStreamQuery cudaEventQuery cudaStreamIsCapturing cudaStreamCaptureStatus*
// when: cudaMallocAsync cudaFreeAsync
#pragma once

#include "cuda_memory.h"
#include "cuda_streams.h"
#include "foreign.h"

enum cudaStreamCaptureStatus {
  cudaStreamCaptureStatusNone,
  cudaStreamCaptureStatusActive,
  cudaStreamCaptureStatusInvalidated,
};

inline cudaError_t cudaStreamQuery(cudaStream_t stream) {
  if (!cukiln::host::has_gpu()) return cudaSuccess;
  return CUKILN_DRIVER(cuStreamQuery, cukiln::host::real_stream(stream));
}

inline cudaError_t cudaEventQuery(cudaEvent_t event) {
  return cukiln::host::has_gpu() ? CUKILN_DRIVER(cuEventQuery, event) : cudaSuccess;
}

inline cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  *status = cudaStreamCaptureStatusNone;
  if (!cukiln::host::has_gpu()) return cudaSuccess;
  return CUKILN_DRIVER(cuStreamIsCapturing, cukiln::host::real_stream(stream), status);
}

template <class T>
cudaError_t cudaMallocAsync(T** address, size_t bytes, cudaStream_t stream) {
  if (!cukiln::host::has_gpu() || bytes == 0) return cudaMalloc(address, bytes);
  return CUKILN_DRIVER(cuMemAllocAsync, address, bytes, cukiln::host::real_stream(stream));
}

inline cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  if (!cukiln::host::has_gpu() || address == nullptr) return cudaFree(address);
  return CUKILN_DRIVER(cuMemFreeAsync, address, cukiln::host::real_stream(stream));
}
