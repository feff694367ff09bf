#pragma once

#include <optional>
#include <vector>

#include "cukiln/tensor_view.h"
#include "host/abi.h"
#include "python/package.h"

namespace cukiln::python {

/// The functions of `_torch/host/hooks.py`. The reference is never dropped.
nb::handle host_hooks();
void connect_host_hooks(nb::handle module);

/// What an `at::Tensor` of host code points to: PyTorch's own object, and a copy of its sizes.
struct HostTensor : abi::Tensor {
  HostTensor(nb::handle tensor, const abi::Host& host);

  /// Reads the tensor as it is now.
  void refresh(const abi::Host& host);

  /// Its memory. Throws for a tensor whose values do not simply lie there.
  const TensorView& memory();

  nb::object object;
  /// The next in the list of the reader that made it, while that lives.
  HostTensor* older = nullptr;

 private:
  void ask_python();

  /// Nothing for an unusual tensor, until `memory` has found it.
  std::optional<TensorView> view_;
  /// What an unusual tensor's sizes, strides and view point into.
  std::vector<std::int64_t> lengths_;
  nb::object holder_;
};

inline HostTensor& tensor_of(abi::Tensor* tensor) { return static_cast<HostTensor&>(*tensor); }

/// Gives up a reference, as host code does.
void release(HostTensor* tensor);

}  // namespace cukiln::python
