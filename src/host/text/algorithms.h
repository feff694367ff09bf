#pragma once

#include "translate/bundle.h"

// CUB's device-wide algorithms, and Thrust called from the host, are the headers of
// prelude/algorithms/. They hold kernels and launches, and so join a bundle as a user's would.

namespace cukiln::detail {

bool uses_algorithms(const Bundle& bundle);

/// Has each `#include` of CUB or Thrust bring them too.
void add_algorithms(Bundle& bundle);

}  // namespace cukiln::detail
