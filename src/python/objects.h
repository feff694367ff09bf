#pragma once

#include <span>
#include <string_view>

#include "python/package.h"

// What a launch reads of Python's objects, and the stable ABI has no quick call for.

namespace cukiln::python {

using Objects = std::span<PyObject* const>;

Objects objects_of(const nb::tuple& tuple);

/// Of a tuple or a list. It is borrowed.
inline PyObject* item_of(PyObject* sequence, Py_ssize_t index) {
  return PyTuple_Check(sequence) ? PyTuple_GetItem(sequence, index)
                                 : PyList_GetItem(sequence, index);
}

/// As C spells it: "str", "numpy.int32", and with no module for a class that Python code defines.
std::string_view name_of_type(PyTypeObject* type);

}  // namespace cukiln::python
