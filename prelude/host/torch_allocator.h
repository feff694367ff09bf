// PyTorch's caching allocator. Its blocks are tensors of bytes.
// when: CUDACachingAllocator getCUDADeviceAllocator DataPtr ThrustAllocator
#pragma once

#include <map>

#include "torch_cuda.h"

namespace c10 {

class DataPtr {
 public:
  DataPtr() = default;
  explicit DataPtr(at::Tensor bytes) : bytes_(std::move(bytes)) {}
  DataPtr(DataPtr&&) = default;
  DataPtr& operator=(DataPtr&&) = default;

  void* get() const { return bytes_.defined() ? bytes_.data_ptr() : nullptr; }
  void* mutable_get() { return get(); }
  void clear() { bytes_.reset(); }

 private:
  at::Tensor bytes_;
};

struct Allocator {
  static DataPtr allocate(size_t count) {
    static cukiln::abi::Operator op{"allocate_bytes", "", false};
    return DataPtr(cukiln::host::call<at::Tensor>(op, {cukiln::host::value_of(count)}));
  }
  static void* raw_allocate(size_t count) {
    DataPtr block = allocate(count);
    void* const address = block.get();
    cukiln_blocks()[address] = std::move(block);
    return address;
  }
  static void raw_deallocate(void* address) { cukiln_blocks().erase(address); }

  static std::map<void*, DataPtr>& cukiln_blocks() {
    static std::map<void*, DataPtr> blocks;
    return blocks;
  }
};

namespace cuda::CUDACachingAllocator {

inline Allocator* get() {
  static Allocator only;
  return &only;
}
inline void* raw_alloc(size_t count) { return Allocator::raw_allocate(count); }
inline void* raw_alloc_with_stream(size_t count, cudaStream_t stream) {
  // Stream 0 is the current one, as for a launch.
  const CUDAStreamGuard guard(stream != nullptr ? CUDAStream(stream, current_device())
                                                : getCurrentCUDAStream());
  return raw_alloc(count);
}
inline void raw_delete(void* address) { Allocator::raw_deallocate(address); }

}  // namespace cuda::CUDACachingAllocator
}  // namespace c10

namespace at::cuda {

inline Allocator* getCUDADeviceAllocator() { return CUDACachingAllocator::get(); }

struct ThrustAllocator {
  using value_type = char;
  char* allocate(ptrdiff_t count) { return static_cast<char*>(Allocator::raw_allocate(count)); }
  void deallocate(char* address, size_t) { Allocator::raw_deallocate(address); }
};

}  // namespace at::cuda
