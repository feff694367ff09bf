#include "python/torch/host/instances.h"

#include <nanobind/stl/string.h>

#include "cukiln/error.h"
#include "support/demangle.h"
#include "support/text.h"

namespace cukiln::python {
namespace {

constexpr const char* kCapsule = "cukiln.instance";

struct Held {
  abi::Instance instance;
  std::shared_ptr<PythonLibrary> library;
};

const Held* held_in(nb::handle capsule) {
  return PyCapsule_IsValid(capsule.ptr(), kCapsule) != 0
             ? static_cast<const Held*>(PyCapsule_GetPointer(capsule.ptr(), kCapsule))
             : nullptr;
}

nb::handle class_of(const abi::Class& kind) { return static_cast<PyObject*>(kind.object); }

}  // namespace

nb::object object_of_instance(const abi::Instance& instance, PythonLibrary& library) {
  nb::capsule capsule(new Held{instance, library.shared_from_this()}, kCapsule,
                      [](void* each) noexcept {
                        const std::unique_ptr<Held> held(static_cast<Held*>(each));
                        held->instance.release(held->instance.owner);
                      });
  if (instance.kind == nullptr) return capsule;
  require_bound(*instance.kind);
  nb::object object = class_of(*instance.kind).attr("__new__")(class_of(*instance.kind));
  object.attr("_instance") = capsule;
  return object;
}

const abi::Instance* instance_in(nb::handle object, const abi::Class* kind) {
  const Held* held =
      held_in(kind != nullptr ? nb::getattr(object, "_instance", nb::none()) : object);
  return held != nullptr && held->instance.kind == kind ? &held->instance : nullptr;
}

std::shared_ptr<PythonLibrary> library_of_instance(nb::handle capsule) {
  const Held* held = held_in(capsule);
  if (held == nullptr) throw nb::type_error("it is no object of host code");
  return held->library;
}

std::string name_of(const abi::Class& kind) {
  constexpr std::string_view kIntroduction = "typeinfo name for ";
  return kind.object != nullptr ? nb::cast<std::string>(class_of(kind).attr("__name__"))
                                : detail::demangle(detail::concat("_ZTS", kind.mangled()))
                                      .substr(kIntroduction.size());
}

void require_bound(const abi::Class& kind) {
  if (kind.object != nullptr) return;
  throw CompileError(detail::explain("a binding takes or gives a type that cukiln cannot pass",
                                     "one that a py::class_ or a py::enum_ binds", name_of(kind),
                                     "bind it before its values, or pass its parts"));
}

}  // namespace cukiln::python
