// PyTorch's streams and device guards. A guard of the CPU does nothing, so that code which was
// written for a GPU runs on CPU tensors too.
// when: getCurrentCUDAStream CUDAStream CUDAGuard OptionalCUDAGuard DeviceGuard OptionalDeviceGuard
// when: device_of getCurrentDeviceProperties getDeviceProperties current_device set_device
// when: device_count is_available synchronize device_synchronize warp_size THCState
// when: getDefaultCUDAStream getStreamFromPool setCurrentCUDAStream CUDAStreamGuard
// when: check_device getNumGPUs
#pragma once

#include "cuda_devices.h"
#include "cuda_streams.h"

struct THCState;

namespace c10::cuda {

inline DeviceIndex device_count() {
  int count = 0;
  cukiln::host::table().runtime->device_count(cukiln::host::host, &count);
  return DeviceIndex(count);
}

inline DeviceIndex current_device() {
  int index = 0;
  C10_CUDA_CHECK(cudaGetDevice(&index));
  return DeviceIndex(index);
}

inline void set_device(DeviceIndex index) { C10_CUDA_CHECK(cudaSetDevice(index)); }
inline void device_synchronize() { C10_CUDA_CHECK(cudaDeviceSynchronize()); }

class CUDAStream {
 public:
  CUDAStream(cudaStream_t stream, DeviceIndex index) : stream_(stream), index_(index) {}

  cudaStream_t stream() const { return stream_; }
  operator cudaStream_t() const { return stream_; }
  DeviceIndex device_index() const { return index_; }
  Device device() const { return {kCUDA, index_}; }
  void synchronize() const { C10_CUDA_CHECK(cudaStreamSynchronize(stream_)); }

 private:
  cudaStream_t stream_;
  DeviceIndex index_;
};

inline CUDAStream getCurrentCUDAStream(DeviceIndex index = -1) {
  void* stream = nullptr;
  if (index < 0) index = current_device();
  C10_CUDA_CHECK(CUKILN_RUNTIME(current_stream, &stream, index));
  return {static_cast<cudaStream_t>(stream), index};
}

inline CUDAStream getDefaultCUDAStream(DeviceIndex index = -1) {
  return {nullptr, index < 0 ? current_device() : index};
}

inline bool cukiln_has_streams() {
  return cukiln::host::table().runtime->has_streams(cukiln::host::host) == cudaSuccess;
}

inline CUDAStream getStreamFromPool(bool is_urgent = false, DeviceIndex index = -1) {
  using cukiln::host::value_of;
  static cukiln::abi::Operator op{"pool_stream", "", false};
  if (index < 0) index = current_device();
  const int64_t address =
      cukiln_has_streams()
          ? cukiln::host::call<int64_t>(op, {value_of(is_urgent), value_of(int(index))})
          : 0;
  return {reinterpret_cast<cudaStream_t>(address), index};
}
/// PyTorch has another that takes a priority.
void getStreamFromPool(int, DeviceIndex = -1) = delete;

inline void setCurrentCUDAStream(CUDAStream stream) {
  using cukiln::host::value_of;
  if (!cukiln_has_streams()) return;
  CUKILN_CALL(void, "set_stream", "", false, value_of(reinterpret_cast<int64_t>(stream.stream())),
              value_of(int(stream.device_index())));
}

class OptionalCUDAGuard {
 public:
  explicit OptionalCUDAGuard() = default;
  explicit OptionalCUDAGuard(optional<Device> device) {
    if (device) set_device(*device);
  }
  explicit OptionalCUDAGuard(optional<DeviceIndex> index) {
    if (index) set_index(*index);
  }
  OptionalCUDAGuard(const OptionalCUDAGuard&) = delete;
  ~OptionalCUDAGuard() {
    if (before_ >= 0) cudaSetDevice(before_);
  }

  void set_device(Device device) {
    if (device.is_cuda()) set_index(device.index());
  }
  void reset_device(Device device) { set_device(device); }
  void set_index(DeviceIndex index) {
    if (index < 0) return;
    if (before_ < 0) before_ = current_device();
    cuda::set_device(index);
  }

 private:
  int before_ = -1;
};

struct CUDAGuard : OptionalCUDAGuard {
  explicit CUDAGuard(Device device) { set_device(device); }
  explicit CUDAGuard(DeviceIndex index) { set_index(index); }
};

class CUDAStreamGuard {
 public:
  explicit CUDAStreamGuard(CUDAStream stream)
      : device_(stream.device_index()), before_(getCurrentCUDAStream()) {
    setCurrentCUDAStream(stream);
  }
  ~CUDAStreamGuard() { setCurrentCUDAStream(before_); }

 private:
  CUDAGuard device_;
  CUDAStream before_;
};

}  // namespace c10::cuda

namespace c10 {
using DeviceGuard = cuda::CUDAGuard;
using OptionalDeviceGuard = cuda::OptionalCUDAGuard;
}  // namespace c10

namespace at {

inline optional<Device> device_of(const Tensor& tensor) {
  return tensor.defined() ? optional<Device>(tensor.device()) : nullopt;
}

namespace cuda {

inline bool is_available() { return device_count() > 0; }

inline cudaDeviceProp* getDeviceProperties(DeviceIndex index) {
  static cudaDeviceProp known[128];
  if (index < 0) index = current_device();
  if (known[index].name[0] == '\0') C10_CUDA_CHECK(cudaGetDeviceProperties(known + index, index));
  return known + index;
}
inline cudaDeviceProp* getCurrentDeviceProperties() { return getDeviceProperties(-1); }
inline int64_t getNumGPUs() { return device_count(); }
inline bool check_device(ArrayRef<Tensor> all) {
  for (const Tensor& each : all) {
    if (!each.is_cuda() || each.get_device() != current_device()) return false;
  }
  return true;
}
inline int warp_size() { return 32; }

}  // namespace cuda
}  // namespace at

namespace torch::cuda {

inline bool is_available() { return at::cuda::is_available(); }
inline size_t device_count() { return size_t(c10::cuda::device_count()); }
inline void synchronize(int64_t index = -1) {
  const c10::cuda::CUDAGuard guard{c10::DeviceIndex(index)};
  c10::cuda::device_synchronize();
}

}  // namespace torch::cuda
