#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "cukiln/tensor_view.h"

namespace cukiln::detail {

inline std::int64_t element_count(const TensorView& tensor) {
  std::uint64_t count = 1;
  for (const std::int64_t size : tensor.sizes) count *= static_cast<std::uint64_t>(size);
  return static_cast<std::int64_t>(count);
}

inline std::size_t byte_count(const TensorView& tensor) {
  return static_cast<std::size_t>(element_count(tensor)) * size_of(tensor.dtype);
}

/// As in PyTorch: the stride of a dimension of size 1 does not count, nor any of an empty tensor.
inline bool is_contiguous(const TensorView& tensor) {
  std::uint64_t expected = 1;
  for (std::size_t dimension = tensor.strides.size(); dimension-- > 0;) {
    const auto size = static_cast<std::uint64_t>(tensor.sizes[dimension]);
    if (size != 1 && static_cast<std::uint64_t>(tensor.strides[dimension]) != expected) {
      return element_count(tensor) == 0;
    }
    expected *= size;
  }
  return true;
}

std::int64_t stride_of(const TensorView& tensor, std::size_t dimension);

/// Whether every size, stride and element offset fits a 32-bit `int`.
bool fits_32_bits(const TensorView& tensor);

/// Whether two of its indices name one element.
bool overlaps_itself(const TensorView& tensor);

/// "(4, 3)"
std::string as_tuple(std::span<const std::int64_t> values);

/// "shape (4, 3)"
std::string describe_shape(const TensorView& tensor);

/// "shape (4, 3), strides (1, 4)"
std::string describe_layout(const TensorView& tensor);

}  // namespace cukiln::detail
