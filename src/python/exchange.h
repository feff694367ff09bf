#pragma once

#include <vector>

#include "cukiln/tensor_view.h"
#include "python/package.h"

// Reads tensors and the current stream through DLPack's C exchange table, which a tensor type
// publishes.

namespace cukiln::python {

/// DLPack 1's `DLTensor`.
struct ExchangedTensor {
  void* data;
  std::int32_t device_type;
  std::int32_t device_index;
  std::int32_t rank;
  std::uint8_t code;
  std::uint8_t bits;
  std::uint16_t lanes;
  const std::int64_t* sizes;
  const std::int64_t* strides;
  std::uint64_t byte_offset;
};

void connect_exchange_table(nb::handle tensor_type);

/// Returns false for a tensor that is not a strided one on the CPU or a CUDA device. The view
/// points into the tensor, and keeps its `requires_grad`.
bool read_exchanged(PyObject* tensor, TensorView& view);
bool read_exchanged(const ExchangedTensor& raw, TensorView& view);

/// A tensor over memory that someone else owns. `like` gives its dtype and its device.
nb::object exchange_memory(nb::handle like, void* data, std::vector<std::int64_t> sizes,
                           std::vector<std::int64_t> strides);

/// A tensor over the elements of `view`. A dimension that runs backwards is turned round, as
/// PyTorch ends the process on a negative stride.
nb::object exchange_elements(const TensorView& view);

/// The current stream on that GPU, for this thread.
void* current_stream(int gpu);

}  // namespace cukiln::python
