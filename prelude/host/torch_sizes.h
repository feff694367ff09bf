// PyTorch's helpers for lists of sizes, and for the index math of a kernel.
// when: SmallVector DimVector multiply_integers sum_integers maybe_wrap_dim divup
// when: canUse32BitIndexMath getTensorInfo TensorInfo IndexToOffset
#pragma once

#include "../common/torch_tensor_info.cuh"
#include "torch_tensor.h"

namespace c10 {

/// It differs from PyTorch's only in where it keeps its items. `std::vector<bool>` would differ
/// more.
template <class T, unsigned Room = 0, cukiln::host::If<!std::is_same_v<T, bool>> = 0>
struct SmallVector : std::vector<T> {
  using std::vector<T>::vector;
  explicit SmallVector(ArrayRef<T> items) : std::vector<T>(items.begin(), items.end()) {}
};
using DimVector = SmallVector<int64_t, 5>;

template <class Items>
int64_t multiply_integers(const Items& items) {
  int64_t product = 1;
  for (const int64_t item : items) product *= item;
  return product;
}

template <class Items>
int64_t sum_integers(const Items& items) {
  int64_t sum = 0;
  for (const int64_t item : items) sum += item;
  return sum;
}

inline int64_t maybe_wrap_dim(int64_t dimension, int64_t rank, bool wrap_scalar = true) {
  if (rank == 0 && wrap_scalar) rank = 1;
  TORCH_CHECK_INDEX(-rank <= dimension && dimension < rank,
                    "Dimension out of range (expected to be in range of [", -rank, ", ", rank - 1,
                    "], but got ", dimension, ")");
  return dimension < 0 ? dimension + rank : dimension;
}

}  // namespace c10

namespace at {

inline int64_t divup(int64_t a, int64_t b) { return (a + b - 1) / b; }

namespace native {

inline bool canUse32BitIndexMath(const Tensor& tensor, int64_t limit = INT_MAX) {
  if (tensor.numel() == 0) return limit > 0;
  int64_t last = 0;
  for (int64_t at = 0; at < tensor.dim(); ++at) last += (tensor.size(at) - 1) * tensor.stride(at);
  return tensor.numel() < limit && last < limit;
}

}  // namespace native

namespace cuda::detail {

using native::canUse32BitIndexMath;

template <class T, class Index>
TensorInfo<T, Index> getTensorInfo(const Tensor& tensor) {
  TORCH_CHECK(tensor.dim() < MAX_TENSORINFO_DIMS, "a TensorInfo has fewer than ",
              MAX_TENSORINFO_DIMS, " dimensions");
  TensorInfo<T, Index> info{tensor.data_ptr<T>(), {}, {}, int(tensor.dim())};
  for (int at = 0; at < info.dims; ++at) {
    info.sizes[at] = tensor.size(at);
    info.strides[at] = tensor.stride(at);
  }
  return info;
}

}  // namespace cuda::detail
}  // namespace at
