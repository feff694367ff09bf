#pragma once

#include "python/package.h"

namespace cukiln::python {

/// What is asked of a launch's node while its tensors have no memory.
void add_node_functions(nb::module_& native);

}  // namespace cukiln::python
