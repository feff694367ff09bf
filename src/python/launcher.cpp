#include "python/launcher.h"

#include <structmember.h>

#include <array>
#include <cstddef>

namespace cukiln::python {
namespace {

struct Launcher {
  PyObject base;
  vectorcallfunc call;
  PyObject* kernel;
  PyObject* subscript;
  bool over;
};

PyTypeObject* launcher_type = nullptr;
void (*launch)(const Call&) = nullptr;

PyObject* call(PyObject* self, PyObject* const* objects, std::size_t flags, PyObject* names) {
  const auto& launcher = *reinterpret_cast<Launcher*>(self);
  const auto named = static_cast<std::size_t>(names == nullptr ? 0 : PyTuple_Size(names));
  const std::size_t count = static_cast<std::size_t>(PyVectorcall_NARGS(flags)) + named;
  try {
    launch({launcher.kernel,
            launcher.subscript,
            launcher.over,
            {objects, count},
            named == 0 ? nullptr : names});
  } catch (const std::exception&) {
    raise_current_exception();
    return nullptr;
  }
  Py_RETURN_NONE;
}

void deallocate(PyObject* self) {
  const auto& launcher = *reinterpret_cast<Launcher*>(self);
  Py_DECREF(launcher.kernel);
  Py_DECREF(launcher.subscript);
  PyObject_Free(self);
  Py_DECREF(launcher_type);
}

}  // namespace

void add_launcher_type(nb::module_& module, void (*action)(const Call&)) {
  launch = action;
  static std::array<PyMemberDef, 2> members = {
      {{"__vectorcalloffset__", T_PYSSIZET, offsetof(Launcher, call), READONLY}}};
  static std::array<PyType_Slot, 4> slots = {{
      {Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
      {Py_tp_dealloc, reinterpret_cast<void*>(deallocate)},
      {Py_tp_members, members.data()},
  }};
  static PyType_Spec spec = {"cukiln._native.Launcher", sizeof(Launcher), 0,
                             Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL |
                                 Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                             slots.data()};
  PyObject* type = PyType_FromSpec(&spec);
  if (type == nullptr) throw nb::python_error();
  launcher_type = reinterpret_cast<PyTypeObject*>(type);
  module.attr("Launcher") = nb::handle(type);
}

PyObject* make_launcher(PyObject* kernel, PyObject* subscript, bool over) {
  Launcher* launcher = PyObject_New(Launcher, launcher_type);
  if (launcher == nullptr) return nullptr;
  launcher->call = call;
  launcher->kernel = Py_NewRef(kernel);
  launcher->subscript = Py_NewRef(subscript);
  launcher->over = over;
  return &launcher->base;
}

}  // namespace cukiln::python
