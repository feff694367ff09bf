#include "python/torch/direct_call.h"

#include <array>

#include "python/arguments.h"
#include "python/tensor_library.h"
#include "python/torch/state.h"
#include "support/scratch.h"
#include "torch/node_launch.h"

// A compiled graph and an exported program call each node from Python. The dispatcher would parse
// its arguments, copy the recipe and box each slot, which takes longer than the launch itself. So a
// call on ordinary tensors that nothing watches goes straight to the operator's kernel.

namespace cukiln::python {
namespace {

constexpr std::size_t kFirstSlot = 2;

bool needs_dispatcher() {
  const detail::TorchShortcuts* torch = shortcuts();
  return torch == nullptr || is_watched() || torch->has_function_mode() || torch->has_observers();
}

bool read_sizes(PyObject* list, std::span<std::int64_t> sizes) {
  for (std::size_t index = 0; index < sizes.size(); ++index) {
    PyObject* item = PyList_GetItem(list, static_cast<Py_ssize_t>(index));
    int overflow = 0;
    if (!PyLong_CheckExact(item)) return false;
    sizes[index] = PyLong_AsLongLongAndOverflow(item, &overflow);
    if (overflow != 0) return false;
  }
  return true;
}

/// Returns false, with nothing done, for arguments that only the dispatcher can take or refuse.
bool try_launch(Objects objects, std::size_t write_slots) {
  PyObject* recipe = objects[0];
  PyObject* list = objects[1];
  if (!PyUnicode_CheckExact(recipe) || (list != Py_None && !PyList_Check(list)) ||
      objects[kFirstSlot] == Py_None) {
    return false;
  }
  detail::Scratch<std::int64_t, 32> sizes(
      list == Py_None ? 0 : static_cast<std::size_t>(PyList_Size(list)));
  if (!read_sizes(list, sizes.span())) return false;

  const Objects slots = objects.subspan(kFirstSlot);
  detail::Scratch<detail::TensorHandle, 32> tensors(slots.size());
  detail::Scratch<TensorView, 32> views(slots.size());
  std::size_t count = 0;
  std::size_t write_count = 0;
  for (std::size_t slot = 0; slot < slots.size(); ++slot) {
    if (slots[slot] == Py_None) continue;
    TensorView& view = *new (views.data() + count) TensorView;
    if (!tensor_library->read_ordinary(slots[slot], view)) return false;
    view.requires_grad = false;
    tensors.data()[count++] = &unwrap(slots[slot]);
    if (slot < write_slots) write_count = count;
  }
  Py_ssize_t length = 0;
  const char* text = PyUnicode_AsUTF8AndSize(recipe, &length);
  if (text == nullptr) throw nb::python_error();
  const detail::NodeCall call{.recipe = {text, static_cast<std::size_t>(length)},
                              .sizes = sizes.span(),
                              .tensors = tensors.span().first(count),
                              .views = views.span().first(count),
                              .write_count = write_count};
  const nb::gil_scoped_release others_run;
  detail::launch_node(call);
  return true;
}

/// `self` holds the dispatcher's entry, and the operator's numbers of write and read slots.
PyObject* call(PyObject* self, PyObject* const* objects, Py_ssize_t count, PyObject* names) {
  const std::size_t write_slots = PyLong_AsSize_t(PyTuple_GetItem(self, 1));
  const std::size_t read_slots = PyLong_AsSize_t(PyTuple_GetItem(self, 2));
  const Objects given(objects, static_cast<std::size_t>(count));
  try {
    if (names == nullptr && given.size() == kFirstSlot + write_slots + read_slots &&
        !needs_dispatcher() && try_launch(given, write_slots)) {
      Py_RETURN_NONE;
    }
  } catch (const std::exception&) {
    raise_current_exception();
    return nullptr;
  }
  return PyObject_Vectorcall(PyTuple_GetItem(self, 0), objects, given.size(), names);
}

}  // namespace

void add_direct_call(nb::module_& native) {
  static PyMethodDef method = {"launch",
                               reinterpret_cast<PyCFunction>(reinterpret_cast<void*>(call)),
                               METH_FASTCALL | METH_KEYWORDS, nullptr};
  native.def("direct_call", [](nb::handle entry, std::size_t write_slots, std::size_t read_slots) {
    return nb::steal(
        PyCFunction_New(&method, nb::make_tuple(entry, write_slots, read_slots).ptr()));
  });
}

}  // namespace cukiln::python
