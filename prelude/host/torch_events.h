// at::cuda::CUDAEvent.
// when: CUDAEvent
#pragma once

#include "cuda_queries.h"
#include "torch_cuda.h"

namespace at::cuda {

/// It comes to be when it is first recorded.
class CUDAEvent {
 public:
  CUDAEvent(unsigned flags = cudaEventDisableTiming) : flags_(flags) {}
  CUDAEvent(CUDAEvent&& other) noexcept { *this = std::move(other); }
  CUDAEvent& operator=(CUDAEvent&& other) noexcept {
    std::swap(flags_, other.flags_);
    std::swap(event_, other.event_);
    return *this;
  }
  ~CUDAEvent() {
    if (isCreated()) cudaEventDestroy(event_);
  }

  cudaEvent_t event() const { return event_; }
  operator cudaEvent_t() const { return event_; }
  bool isCreated() const { return event_ != nullptr; }

  void record() { record(getCurrentCUDAStream()); }
  void record(const CUDAStream& stream) {
    const CUDAGuard guard(stream.device_index());
    if (!isCreated()) C10_CUDA_CHECK(cudaEventCreateWithFlags(&event_, flags_));
    C10_CUDA_CHECK(cudaEventRecord(event_, stream));
  }
  void block(const CUDAStream& stream) {
    const CUDAGuard guard(stream.device_index());
    if (isCreated()) C10_CUDA_CHECK(cudaStreamWaitEvent(stream, event_));
  }
  void synchronize() const {
    if (isCreated()) C10_CUDA_CHECK(cudaEventSynchronize(event_));
  }
  bool query() const { return !isCreated() || cudaEventQuery(event_) == cudaSuccess; }
  float elapsed_time(const CUDAEvent& end) const {
    float milliseconds = 0;
    C10_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, event_, end.event_));
    return milliseconds;
  }

 private:
  unsigned flags_ = cudaEventDisableTiming;
  cudaEvent_t event_ = nullptr;
};

}  // namespace at::cuda
