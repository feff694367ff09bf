// What tells autograd that a kernel has written a tensor.
// when: increment_version bump_version
#pragma once

#include "torch_tensor.h"

namespace torch::autograd {

inline void increment_version(const Tensor& tensor) {
  CUKILN_CALL(void, "increment_version", "", false, cukiln::host::value_of(tensor));
}

namespace impl {
inline void bump_version(const Tensor& tensor) { increment_version(tensor); }
}  // namespace impl

}  // namespace torch::autograd
