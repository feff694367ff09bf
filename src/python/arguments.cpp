#include "python/arguments.h"

#include <nanobind/stl/string.h>

#include <memory>

#include "cukiln/error.h"
#include "python/numbers.h"
#include "python/tensor_library.h"
#include "signature/refusal.h"
#include "support/text.h"

namespace cukiln::python {

using detail::concat;
using detail::Unusable;

Arguments::Arguments(Objects objects) : arguments_(objects.size()) {
  for (std::size_t index = 0; index < objects.size(); ++index) {
    Argument& argument = *new (arguments_.data() + index) Argument(TensorView());
    TensorView& view = *std::get_if<TensorView>(&argument);
    if (tensor_library->read_ordinary(objects[index], view)) {
      any_requires_grad_ |= view.requires_grad;
      may_borrow_ |= view.device.type == DeviceType::kCpu;
    } else {
      argument = convert(objects[index], index);
    }
  }
}

Argument Arguments::convert(PyObject* object, std::size_t index) {
  if (object == Py_None) return nullptr;
  if (!PyLong_CheckExact(object) && !PyFloat_CheckExact(object)) {
    if (PyTuple_Check(object) || PyList_Check(object)) return convert_sequence(object);
    if (tensor_library->is_tensor(object)) return convert_tensor(object, index);
    if (is_array(object)) return convert_array(object);
  }
  if (const std::optional<Number> number = number_of(object)) return *number;
  return convert_other(object);
}

Argument Arguments::convert_tensor(PyObject* tensor, std::size_t index) {
  TensorReading reading = tensor_library->read(tensor);
  any_abstract_ |= reading.is_abstract;
  if (!reading.view) return Unusable{keep(std::move(reading.got)), keep(std::move(reading.fix))};
  kept().holders.push_back(std::move(reading.holder));
  if (reading.is_copy) kept().copies.push_back(index);
  any_requires_grad_ |= reading.view->requires_grad;
  may_borrow_ = true;
  return *reading.view;
}

Argument Arguments::convert_array(PyObject* object) {
  Array& array = kept().arrays.emplace_front();
  if (std::optional<std::string> got = array.read(object)) {
    kept().arrays.pop_front();
    if (const std::optional<Number> number = number_of(object)) return *number;
    return Unusable{keep(std::move(*got)),
                    "pass one of a plain bool, integer, float or complex dtype, in native order"};
  }
  may_borrow_ = true;
  return array.view;
}

Argument Arguments::convert_sequence(PyObject* sequence) {
  std::vector<Number>& numbers = kept().tuples.emplace_front();
  for (const nb::handle item : nb::handle(sequence)) {
    const std::optional<Number> number = number_of(item.ptr());
    if (!number)
      return Unusable{
          keep(concat(describe_type(sequence), " that holds ", describe_type(item.ptr()))),
          nullptr};
    numbers.push_back(*number);
    if (!PyLong_CheckExact(item.ptr()) && tensor_library->is_tensor(item.ptr()))
      any_requires_grad_ |= nb::cast<bool>(item.attr("requires_grad"));
  }
  return Tuple(numbers);
}

void Arguments::refuse_written_copy(const detail::Signature& signature) const {
  for (const std::size_t index : kept_->copies) {
    if (!signature.parameters[index].written) continue;
    detail::Slot{signature, index}.refuse(
        "a tensor with memory of its own, as the kernel writes it",
        "one that stands for zeros, as some gradients do",
        "pass a .clone(); if the kernel only reads it, make it const or leave it out of writes=");
  }
}

Argument Arguments::convert_other(PyObject* object) {
  if (const std::optional<TensorView> view = tensor_library->read_stand_in(object)) return *view;
  if (PyObject_CheckBuffer(object) == 0) {
    return Unusable{
        PyLong_Check(object) ? "an int too large for any type" : keep(describe_type(object)),
        nullptr};
  }
  const nb::object bytes = nb::steal(PyBytes_FromObject(object));
  if (!bytes.is_valid()) throw nb::python_error();
  const auto size = static_cast<std::size_t>(PyBytes_Size(bytes.ptr()));
  return Bytes{std::as_bytes(std::span(keep({PyBytes_AsString(bytes.ptr()), size}), size))};
}

}  // namespace cukiln::python
