// CUB's two calls: the first asks how much temporary storage the second needs.
#pragma once

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms {

/// The storage and the stream that a call was given.
struct Workspace {
  static constexpr size_t kAlignment = 256;

  static constexpr size_t aligned(size_t size) { return (size + kAlignment - 1) & -kAlignment; }
  static constexpr long parts(long count, long each) { return (count + each - 1) / each; }

  /// Calls `work` with `needed` aligned bytes, unless the caller only asks for their number.
  template <class Work>
  cudaError_t use(long count, size_t needed, Work work) const {
    if (count < 0) return cudaErrorInvalidValue;
    if (storage == nullptr) {
      bytes = needed + kAlignment;
      return cudaSuccess;
    }
    if (bytes < needed + kAlignment) return cudaErrorInvalidValue;
    return work(reinterpret_cast<char*>(aligned(reinterpret_cast<size_t>(storage))));
  }

  void* storage;
  size_t& bytes;
  cudaStream_t stream;
};

}  // namespace cukiln::algorithms
#endif
