#pragma once

#include <memory>

#include "python/torch/host/library.h"

namespace cukiln::python {

/// A built-in function that calls the library's function `name`, as pybind11's would: by position
/// or by name, with defaults, and the first overload that fits. It keeps the library alive.
nb::object make_host_function(std::shared_ptr<PythonLibrary> library, std::string_view name);

}  // namespace cukiln::python
