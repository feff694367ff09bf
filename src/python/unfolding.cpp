#include "python/unfolding.h"

#include <nanobind/stl/string.h>

#include "cukiln/error.h"
#include "python/numbers.h"
#include "python/records.h"
#include "python/tensor_library.h"
#include "support/text.h"

namespace cukiln::python {
namespace {

using detail::concat;
using detail::DeclaredParameter;

static_assert(sizeof(nb::object) == sizeof(PyObject*));

constexpr std::size_t kMostValues = 1 << 16;

bool is_sequence(PyObject* object) { return PyTuple_Check(object) || PyList_Check(object); }

bool is_tensor_map(PyObject* object) {
  return nb::handle(object).type().is(package().tensor_map_type);
}

bool may_be_record(PyObject* object) { return PyObject_CheckBuffer(object) != 0; }

/// Whether the launch must put it in memory, for the reference to refer to.
bool needs_memory(PyObject* object, const DeclaredParameter& parameter, Ints ints) {
  return parameter.is_reference && object != Py_None && !tensor_library->is_tensor(object) &&
         !is_array(object) && !(ints == Ints::kAddresses && PyIndex_Check(object) != 0);
}

/// Null past the parameters, unless the last is a pack.
const DeclaredParameter* parameter_at(const detail::KernelDeclaration& kernel, std::size_t index) {
  if (index < kernel.parameters.size()) return &kernel.parameters[index];
  return kernel.is_variadic ? &kernel.parameters.back() : nullptr;
}

}  // namespace

bool is_flat(const detail::KernelState& kernel, Objects objects, Ints ints) {
  if (kernel.flat() != nullptr) return true;
  if (!kernel.takes_plainly(objects.size())) return false;
  for (std::size_t index = 0; index < objects.size(); ++index) {
    PyObject* object = objects[index];
    const DeclaredParameter* parameter = parameter_at(kernel.whole(), index);
    if (parameter == nullptr) break;
    const bool is_number = PyLong_CheckExact(object) || PyFloat_CheckExact(object);
    if (is_number ? !parameter->is_reference : tensor_library->is_tensor(object)) continue;
    if (PyDict_Check(object) || (is_sequence(object) && !parameter->is_simple) ||
        is_tensor_map(object) || (may_be_record(object) && is_record(object)) ||
        needs_memory(object, *parameter, ints))
      return false;
  }
  return true;
}

Unfolded::Unfolded(detail::KernelState& kernel, Objects objects, PyObject* names, Ints ints)
    : whole_(kernel), ints_(ints), form_("[") {
  constexpr std::size_t kUsual = 32;
  form_.reserve(8 * kUsual);
  row_.reserve(kUsual);
  const detail::KernelDeclaration& declaration = kernel.whole();
  const bool is_one = kernel.overloads() == nullptr;
  const std::size_t positional = objects.size() - (names == nullptr ? 0 : nb::len(names));
  const auto name_at = [&](std::size_t index) {
    return PyTuple_GetItem(names, static_cast<Py_ssize_t>(index - positional));
  };
  // The arguments go in the parameters' order where that is known, and by name only after a gap.
  std::vector<std::pair<std::size_t, std::size_t>> order;
  if (names != nullptr && is_one) {
    std::vector<std::string> texts(positional);
    for (const nb::handle name : nb::handle(names)) texts.push_back(nb::cast<std::string>(name));
    for (const std::size_t parameter : match_parameters(declaration, texts))
      order.emplace_back(parameter, order.size());
    std::ranges::sort(order);
  }
  for (std::size_t at = 0; at < objects.size(); ++at) {
    const auto [parameter, given] = order.empty() ? std::pair(at, at) : order[at];
    if (is_one ? parameter != at : given >= positional) add_name(name_at(given));
    add_argument(objects[given], is_one ? parameter_at(declaration, parameter) : nullptr);
  }
  form_ += ']';
  kernel_ = kernel.with_form(form_);
}

void Unfolded::add_argument(PyObject* object, const DeclaredParameter* parameter) {
  if (parameter != nullptr && parameter->is_simple && is_sequence(object)) return add_value(object);
  if (parameter != nullptr && !is_sequence(object) && !PyDict_Check(object) &&
      needs_memory(object, *parameter, ints_))
    form_ += '&';
  add(object, 0);
}

void Unfolded::add(PyObject* object, std::size_t depth) {
  const bool is_dict = PyDict_Check(object);
  if (!is_dict && !is_sequence(object)) return add_value(object);
  if (depth == detail::kMaxFormDepth) {
    throw ArgumentError(detail::explain(
        concat(whole_.whole().name, "(): an argument is nested too deeply"),
        concat("at most ", detail::kMaxFormDepth, " dicts, tuples or lists inside one another"),
        "more", "check that it does not hold itself"));
  }
  if (is_dict) {
    form_ += '{';
    PyObject* name = nullptr;
    PyObject* item = nullptr;
    for (Py_ssize_t at = 0; PyDict_Next(object, &at, &name, &item) != 0;) {
      add_name(name);
      add(item, depth + 1);
    }
    form_ += '}';
    return;
  }
  // A named tuple in another order than its struct must not go by position.
  const nb::object names = PyTuple_Check(object) && !PyTuple_CheckExact(object)
                               ? nb::getattr(object, "_fields", nb::none())
                               : nb::none();
  form_ += names.is_none() ? '[' : '{';
  for (Py_ssize_t at = 0; at < Py_SIZE(object); ++at) {
    if (!names.is_none()) add_name(nb::object(names[at]).ptr());
    add(item_of(object, at), depth + 1);
  }
  form_ += names.is_none() ? ']' : '}';
}

void Unfolded::add_value(PyObject* object) {
  if (row_.size() == kMostValues) {
    throw ArgumentError(detail::explain(concat(whole_.whole().name, "(): the launch is too large"),
                                        concat("at most ", kMostValues, " tensors and numbers"),
                                        "more", "pass numbers in a tensor, or split the list"));
  }
  nb::object& value = row_.emplace_back(nb::borrow(object));
  if (is_tensor_map(object)) {
    form_ += concat('<', nb::cast<std::string>(value.attr("_note")), '>');
    value = value.attr("tensor");
  } else if (may_be_record(object) && is_record(object)) {
    form_.append("<").append(note_for_record(object)).append(">");
  } else if (PyBool_Check(object) && whole_.overloads() != nullptr) {
    form_.append({'<', detail::kBoolNote, '>'});
  } else {
    form_ += '.';
  }
}

void Unfolded::add_name(PyObject* name) {
  Py_ssize_t size = 0;
  const char* text = PyUnicode_Check(name) ? PyUnicode_AsUTF8AndSize(name, &size) : "";
  if (text == nullptr) throw nb::python_error();
  const std::string_view word(text, static_cast<std::size_t>(size));
  if (!detail::is_identifier(word)) {
    throw ArgumentError(detail::explain(concat(whole_.whole().name, "(): a key names no field"),
                                        "the name of a C++ field, as a str", nb::repr(name).c_str(),
                                        "give a nested struct as a dict of its own"));
  }
  form_.append(word).push_back(':');
}

}  // namespace cukiln::python
