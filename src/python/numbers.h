#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cukiln/argument.h"
#include "python/objects.h"

namespace cukiln::python {

/// The value of a Python, NumPy or ctypes number, or of a CPU tensor with no dimensions.
std::optional<Number> number_of(PyObject* object);

/// A quick test for `numpy.int32` and its kin, of which CuPy-style code passes many.
inline bool is_numpy_number(PyObject* object) {
  const std::string_view name = name_of_type(Py_TYPE(object));
  return name.starts_with("numpy.int") || name.starts_with("numpy.float") ||
         name.starts_with("numpy.uint");
}

/// Whether its class, or one that this derives from, is called `name` in C.
bool derives_from(PyObject* object, std::string_view name);

/// "a str", "an ndarray"
std::string describe_type(PyObject* object);

}  // namespace cukiln::python
