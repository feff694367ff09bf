#include "python/torch/host/values.h"

#include <nanobind/stl/pair.h>

#include "python/objects.h"
#include "python/torch/host/instances.h"
#include "python/torch/state.h"

namespace cukiln::python {
namespace {

using abi::Kind;

/// Whether the last call of Python's API has worked. A failure only means that the object misfits.
bool worked() {
  if (PyErr_Occurred() == nullptr) return true;
  PyErr_Clear();
  return false;
}

bool read_integer(nb::handle object, const abi::Type& type, bool converts, abi::Value& value) {
  PyObject* given = object.ptr();
  nb::object made;
  if (!PyLong_Check(given)) {
    if (PyFloat_Check(given)) return false;
    if (PyIndex_Check(given) != 0) made = nb::steal(PyNumber_Index(given));
    if ((!worked() || !made.is_valid()) && converts && PyNumber_Check(given) != 0)
      made = nb::steal(PyNumber_Long(given));
    if (!worked() || !made.is_valid()) return false;
    given = made.ptr();
  }
  const long unused_bits = 64 - (8 * type.size);
  if (type.kind == Kind::kInteger) {
    value.integer = PyLong_AsLong(given);
    return worked() && (value.integer << unused_bits) >> unused_bits == value.integer;
  }
  const unsigned long number = PyLong_AsUnsignedLong(given);
  value.integer = static_cast<long>(number);
  return worked() && (number << unused_bits) >> unused_bits == number;
}

bool read_bool(nb::handle object, bool converts, abi::Value& value) {
  PyTypeObject* type = Py_TYPE(object.ptr());
  const bool has_truth = object.is_none() || PyType_GetSlot(type, Py_nb_bool) != nullptr;
  if (!PyBool_Check(object.ptr()) &&
      !(has_truth && (converts || name_of_type(type).starts_with("numpy.bool"))))
    return false;
  value.integer = PyObject_IsTrue(object.ptr());
  return worked();
}

bool read_real(nb::handle object, bool converts, abi::Value& value) {
  const auto is_as_good = [&] {
    return PyLong_Check(object.ptr()) && nb::cast<bool>(host_hooks().attr("takes_int_for_float")());
  };
  if (!converts && !PyFloat_Check(object.ptr()) && !is_as_good()) return false;
  value.real = PyFloat_AsDouble(object.ptr());
  return worked();
}

bool read_scalar(nb::handle object, abi::Value& value) {
  const auto as = [&](Kind kind) -> abi::Value& { return value = {kind}; };
  if (PyBool_Check(object.ptr())) return read_bool(object, false, as(Kind::kBool));
  if (PyFloat_Check(object.ptr())) return read_real(object, false, as(Kind::kReal));
  if (PyLong_Check(object.ptr())) {
    return read_integer(object, {Kind::kInteger, 8}, false, as(Kind::kInteger)) ||
           read_integer(object, {Kind::kUnsigned, 8}, false, as(Kind::kUnsigned));
  }
  if (!PyComplex_Check(object.ptr())) return false;
  as(Kind::kComplex);
  value.real = PyComplex_RealAsDouble(object.ptr());
  value.imaginary = PyComplex_ImagAsDouble(object.ptr());
  return true;
}

bool read_text(nb::handle object, abi::Value& value) {
  Py_ssize_t size = 0;
  if (PyUnicode_Check(object.ptr())) {
    value.items = PyUnicode_AsUTF8AndSize(object.ptr(), &size);
  } else if (PyBytes_Check(object.ptr())) {
    value.items = PyBytes_AsString(object.ptr());
    size = PyBytes_Size(object.ptr());
  }
  value.count = size;
  return worked() && value.items != nullptr;
}

}  // namespace

ValueReader::~ValueReader() {
  while (newest_ != nullptr) release(std::exchange(newest_, newest_->older));
}

bool ValueReader::read(nb::handle object, const abi::Type& type, bool converts, abi::Value& value) {
  value = {type.kind};
  switch (type.kind) {
    case Kind::kBool: return read_bool(object, converts, value);
    case Kind::kInteger:
    case Kind::kUnsigned: return read_integer(object, type, converts, value);
    case Kind::kReal: return read_real(object, converts, value);
    case Kind::kScalar: return read_scalar(object, value);
    case Kind::kText: return read_text(object, value);
    case Kind::kTensor: return read_tensor(object, value);
    case Kind::kIntegers: return read_integers(object, value);
    case Kind::kList:
    case Kind::kTuple: return read_items(object, type, converts, value);
    case Kind::kOptional:
      value.kind = Kind::kNone;
      return object.is_none() || read(object, *type.items[0], converts, value);
    case Kind::kDType:
      if (from_ == From::kOperator && PyLong_Check(object.ptr()))
        return nb::try_cast(object, value.integer);
      return nb::isinstance(object, hooks().dtype_type) &&
             nb::try_cast(host_hooks().attr("code_of_dtype")(object), value.integer);
    case Kind::kDevice: {
      if (!nb::isinstance(object, hooks().device_type)) return false;
      const auto [code, index] =
          nb::cast<std::pair<int, int>>(host_hooks().attr("codes_of_device")(object));
      value.device = host_.takes_cpu_for_cuda && code == abi::kCpu ? abi::Device{abi::kCuda, 0}
                                                                   : abi::Device{code, index};
      return true;
    }
    case Kind::kInstance: return (value.items = instance_in(object, type.bound)) != nullptr;
    case Kind::kObject:
    case Kind::kGenerator:
      value.items = object.ptr();
      return type.kind == Kind::kObject || nb::isinstance(object, host_hooks().attr("Generator"));
    default: return object.is_none();
  }
}

bool ValueReader::read_tensor(nb::handle object, abi::Value& value) {
  const PyTypeObject* type = Py_TYPE(object.ptr());
  if (type != hooks().tensor_type && type != hooks().parameter_type) {
    if (PyObject_TypeCheck(object.ptr(), hooks().tensor_type) == 0)
      return from_ == From::kOperator && object.is_none();
    has_subclass_ = true;
  }
  auto* tensor = new HostTensor(object, host_);
  tensor->older = std::exchange(newest_, tensor);
  value.tensor = tensor;
  return true;
}

bool ValueReader::read_items(nb::handle object, const abi::Type& type, bool converts,
                             abi::Value& value) {
  if (PySequence_Check(object.ptr()) == 0 || PyUnicode_Check(object.ptr()) ||
      PyBytes_Check(object.ptr()))
    return false;
  const nb::object items = nb::steal(PySequence_Tuple(object.ptr()));
  if (!worked()) return false;
  holders_.push_back(items);
  std::vector<abi::Value>& values = lists_.emplace_front(nb::len(items));
  value.count = static_cast<long>(values.size());
  value.items = values.data();
  if (type.size >= 0 && type.size != value.count) return false;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const abi::Type& item = *type.items[type.kind == Kind::kTuple ? index : 0];
    if (!read(nb::borrow<nb::tuple>(items)[index], item, converts, values[index])) return false;
  }
  return true;
}

bool ValueReader::read_integers(nb::handle object, abi::Value& value) {
  if (!PyTuple_Check(object.ptr()) && !PyList_Check(object.ptr())) return false;
  std::vector<long>& numbers = integers_.emplace_front();
  for (const nb::handle item : object) {
    if (!read_integer(item, {Kind::kInteger, 8}, false, value)) return false;
    numbers.push_back(value.integer);
  }
  value.count = static_cast<long>(numbers.size());
  value.items = numbers.data();
  return true;
}

}  // namespace cukiln::python
