#include "python/numbers.h"

#include <string_view>

#include "python/tensor_library.h"
#include "signature/bind_value.h"

namespace cukiln::python {
namespace {

/// An int past 64 bits becomes a float, which only a float parameter takes.
std::optional<Number> integer_of(PyObject* integer) {
  int overflow = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(integer, &overflow);
  if (overflow == 0) return value;
  const std::uint64_t large = PyLong_AsUnsignedLongLong(integer);
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  const double real = PyLong_AsDouble(integer);
  if (PyErr_Occurred() == nullptr) return real;
  PyErr_Clear();
  return std::nullopt;
}

std::optional<Number> number_of_other(PyObject* object) {
  if (TensorView view; tensor_library->read_ordinary(object, view)) return detail::number_in(view);
  if (tensor_library->is_tensor(object)) {
    const TensorReading reading = tensor_library->read(object);
    return reading.view ? detail::number_in(*reading.view) : std::nullopt;
  }
  const std::string_view type = name_of_type(Py_TYPE(object));
  if (type.starts_with("numpy.bool")) return PyObject_IsTrue(object) == 1;
  if (PyComplex_Check(object) || type.starts_with("numpy.complex")) {
    const nb::handle value(object);
    return std::complex<double>(PyFloat_AsDouble(value.attr("real").ptr()),
                                PyFloat_AsDouble(value.attr("imag").ptr()));
  }
  if (type.starts_with("numpy.float")) return PyFloat_AsDouble(object);
  if (type == "numpy.ndarray") {
    const nb::handle array(object);
    return nb::cast<std::size_t>(array.attr("size")) == 1 ? number_of(array.attr("item")().ptr())
                                                          : std::nullopt;
  }
  // The value of a `c_void_p` is an address, and that of a `c_char` is no number.
  if (derives_from(object, "_ctypes._SimpleCData") && type != "c_void_p") {
    const nb::object value = nb::handle(object).attr("value");
    if (PyLong_Check(value.ptr()) || PyFloat_Check(value.ptr())) return number_of(value.ptr());
  }
  if (PyIndex_Check(object) == 0) return std::nullopt;
  const nb::object index = nb::steal(PyNumber_Index(object));
  if (!index.is_valid()) throw nb::python_error();
  return integer_of(index.ptr());
}

}  // namespace

std::optional<Number> number_of(PyObject* object) {
  if (PyLong_Check(object)) return integer_of(object);
  if (PyFloat_Check(object)) return PyFloat_AsDouble(object);
  return number_of_other(object);
}

bool derives_from(PyObject* object, std::string_view name) {
  for (PyTypeObject* type = Py_TYPE(object); type != nullptr;
       type = static_cast<PyTypeObject*>(PyType_GetSlot(type, Py_tp_base))) {
    if (name_of_type(type) == name) return true;
  }
  return false;
}

std::string describe_type(PyObject* object) {
  if (object == Py_None) return "None";
  const std::string_view name = name_of_type(Py_TYPE(object));
  return std::string(std::string_view("aeiouAEIOU").find(name[0]) == std::string_view::npos ? "a "
                                                                                            : "an ")
      .append(name);
}

}  // namespace cukiln::python
