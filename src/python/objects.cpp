#include "python/objects.h"

#include <string>
#include <unordered_map>

#include "cukiln/error.h"

namespace cukiln::python {

#ifndef Py_LIMITED_API

Objects objects_of(const nb::tuple& tuple) {
  return {PySequence_Fast_ITEMS(tuple.ptr()), tuple.size()};
}

std::string_view name_of_type(PyTypeObject* type) { return type->tp_name; }

#else

namespace {

Objects items_at(std::size_t offset, const nb::tuple& tuple) {
  return {reinterpret_cast<PyObject* const*>(reinterpret_cast<const char*>(tuple.ptr()) + offset),
          tuple.size()};
}

/// A tuple's items follow its fixed part.
std::size_t find_items() {
  const nb::tuple sample = nb::make_tuple(true, nb::none());
  const auto offset = nb::cast<std::size_t>(sample.type().attr("__basicsize__"));
  const Objects items = items_at(offset, sample);
  if (items[0] == Py_True && items[1] == Py_None) return offset;
  throw Error("this build of cukiln cannot read this Python's tuples; install a newer cukiln");
}

}  // namespace

Objects objects_of(const nb::tuple& tuple) {
  static const std::size_t offset = find_items();
  return items_at(offset, tuple);
}

std::string_view name_of_type(PyTypeObject* type) {
  // The type keeps this text alive.
  if ((PyType_GetFlags(type) & Py_TPFLAGS_IMMUTABLETYPE) == 0)
    return nb::steal<nb::str>(PyType_GetName(type)).c_str();
  static auto& names = *new std::unordered_map<PyTypeObject*, std::string>;
  if (const auto found = names.find(type); found != names.end()) return found->second;
  const nb::handle object(reinterpret_cast<PyObject*>(type));
  const std::string module =
      nb::str(nb::getattr(object, "__module__", nb::str("builtins"))).c_str();
  const std::string name = nb::steal<nb::str>(PyType_GetName(type)).c_str();
  object.inc_ref();
  return names[type] = module == "builtins" ? name : module + '.' + name;
}

#endif

}  // namespace cukiln::python
