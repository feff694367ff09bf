#include "signature/layout.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <limits>
#include <vector>

#include "support/text.h"

namespace cukiln::detail {
namespace {

struct Dimension {
  std::int64_t stride = 0;
  std::int64_t size = 0;
};

/// Marks the offsets one by one. `span` is one past the largest.
bool repeats_an_offset(std::span<const Dimension> dimensions, std::int64_t span) {
  // Past this, checking would take longer than any kernel. Such strides come from as_strided alone.
  constexpr std::int64_t kLargestSpan = std::int64_t{1} << 24;
  if (span > kLargestSpan) return true;
  std::vector<bool> seen(static_cast<std::size_t>(span));
  std::vector<std::int64_t> offsets = {0};
  seen[0] = true;
  for (const Dimension& dimension : dimensions) {
    const std::size_t before = offsets.size();
    for (std::int64_t step = 1; step < dimension.size; ++step) {
      for (std::size_t i = 0; i < before; ++i) {
        const std::int64_t offset = offsets[i] + step * dimension.stride;
        if (seen[static_cast<std::size_t>(offset)]) return true;
        seen[static_cast<std::size_t>(offset)] = true;
        offsets.push_back(offset);
      }
    }
  }
  return false;
}

}  // namespace

std::string as_tuple(std::span<const std::int64_t> values) {
  return concat('(', join(values), values.size() == 1 ? ",)" : ")");
}

std::int64_t stride_of(const TensorView& tensor, std::size_t dimension) {
  if (!tensor.strides.empty()) return tensor.strides[dimension];
  TensorView inner = tensor;
  inner.sizes = tensor.sizes.subspan(dimension + 1);
  return element_count(inner);
}

bool fits_32_bits(const TensorView& tensor) {
  constexpr std::int64_t kMax = std::numeric_limits<std::int32_t>::max();
  std::int64_t last = 0;
  for (std::size_t dimension = 0; dimension < tensor.sizes.size(); ++dimension) {
    const std::int64_t size = tensor.sizes[dimension];
    if (size > kMax) return false;
    if (size <= 1) continue;
    const std::int64_t stride = stride_of(tensor, dimension);
    if (stride > kMax || stride < -kMax) return false;
    last += (size - 1) * std::abs(stride);
    if (last > kMax) return false;
  }
  return true;
}

bool overlaps_itself(const TensorView& tensor) {
  if (is_contiguous(tensor)) return false;
  // 63 dimensions of two elements are more than an int64_t counts.
  std::array<Dimension, 64> storage;
  std::size_t count = 0;
  for (std::size_t d = 0; d < tensor.sizes.size() && count < storage.size(); ++d) {
    if (tensor.sizes[d] > 1) storage[count++] = {std::abs(tensor.strides[d]), tensor.sizes[d]};
  }
  const std::span<Dimension> dimensions(storage.data(), count);
  std::ranges::sort(dimensions, {}, &Dimension::stride);
  // A stride that steps over all of the smaller ones adds no overlap. Only the others need a look.
  std::int64_t span = 1;
  std::size_t doubtful = 0;
  std::int64_t doubtful_span = 0;
  for (std::size_t d = 0; d < count; ++d) {
    if (dimensions[d].stride == 0) return true;
    const bool interleaves = dimensions[d].stride < span;
    span += (dimensions[d].size - 1) * dimensions[d].stride;
    if (interleaves) {
      doubtful = d + 1;
      doubtful_span = span;
    }
  }
  return doubtful > 0 && repeats_an_offset(dimensions.first(doubtful), doubtful_span);
}

std::string describe_shape(const TensorView& tensor) { return "shape " + as_tuple(tensor.sizes); }

std::string describe_layout(const TensorView& tensor) {
  if (tensor.strides.empty()) return describe_shape(tensor);
  return concat(describe_shape(tensor), ", strides ", as_tuple(tensor.strides));
}

}  // namespace cukiln::detail
