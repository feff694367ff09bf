#include "python/geometry.h"

#include <array>
#include <limits>

#include "cukiln/error.h"
#include "python/numbers.h"
#include "runtime/launch_limits.h"
#include "support/text.h"

namespace cukiln::python {
namespace {

[[noreturn]] void refuse(std::string_view kernel, std::string_view what, std::string_view expected,
                         std::string_view got, std::string_view fix) {
  throw ArgumentError(detail::explain(detail::concat(kernel, "(): the ", what, " is not valid"),
                                      expected, got, fix));
}

/// A size past 63 bits becomes the largest, which the launch refuses with its limit.
std::int64_t size_of(std::string_view kernel, std::string_view what, PyObject* object) {
  if (PyLong_CheckExact(object)) {
    int overflow = 0;
    const std::int64_t value = PyLong_AsLongLongAndOverflow(object, &overflow);
    return overflow == 0 ? value : overflow * std::numeric_limits<std::int64_t>::max();
  }
  if (const std::optional<Number> number = number_of(object)) {
    if (const auto* value = std::get_if<std::int64_t>(&number->value)) return *value;
    if (const auto* value = std::get_if<std::uint64_t>(&number->value)) {
      return static_cast<std::int64_t>(
          std::min<std::uint64_t>(*value, std::numeric_limits<std::int64_t>::max()));
    }
  }
  refuse(kernel, what, "ints", describe_type(object),
         PyFloat_Check(object)
             ? "compute it with // or cukiln.cdiv"
             : "pass sizes, such as x.numel(); template arguments go to .specialize()");
}

}  // namespace

Dim3 extent_of(std::string_view kernel, std::string_view what, PyObject* object) {
  if (!PyTuple_Check(object) && !PyList_Check(object)) return size_of(kernel, what, object);
  std::array<std::int64_t, 3> sizes = {1, 1, 1};
  const Py_ssize_t count = Py_SIZE(object);
  if (count < 1 || count > 3) {
    refuse(kernel, what, "an int, or one to three of them", detail::concat(count, " values"),
           "fold further dimensions into these");
  }
  for (Py_ssize_t index = 0; index < count; ++index) {
    sizes[static_cast<std::size_t>(index)] = size_of(kernel, what, item_of(object, index));
  }
  return {sizes[0], sizes[1], sizes[2]};
}

LaunchConfig config_of(std::string_view kernel, PyObject* subscript, bool over) {
  const Py_ssize_t count = PyTuple_Check(subscript) ? PyTuple_Size(subscript) : 1;
  if (count != 2 && count != 3) {
    refuse(kernel, "subscript", "k[grid, block] or k[grid, block, shared_bytes]",
           detail::concat(count, count == 1 ? " value" : " values"),
           "give several dimensions as a tuple, and no stream: it is always the current one");
  }
  LaunchConfig config{
      .grid = extent_of(kernel, over ? "number of threads" : "grid", PyTuple_GetItem(subscript, 0)),
      .block = extent_of(kernel, "block", PyTuple_GetItem(subscript, 1)),
      .shared_bytes =
          count == 3 ? size_of(kernel, "size of shared memory", PyTuple_GetItem(subscript, 2)) : 0,
  };
  if (over) config.grid = detail::grid_over(config.grid, config.block);
  return config;
}

}  // namespace cukiln::python
