#pragma once

#include "python/package.h"

namespace cukiln::python {

void add_pickling_functions(nb::module_& native);

}  // namespace cukiln::python
