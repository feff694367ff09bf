#pragma once

#include "python/torch/host/library.h"

// C++ objects in Python's hands. Each is a capsule, in the `_instance` of its class's object.

namespace cukiln::python {

/// It owns the instance from now on, and keeps the library alive.
nb::object object_of_instance(const abi::Instance& instance, PythonLibrary& library);

/// Null unless `object` is one of `kind`. With no `kind`, it must be a capsule itself.
const abi::Instance* instance_in(nb::handle object, const abi::Class* kind);

std::shared_ptr<PythonLibrary> library_of_instance(nb::handle capsule);

/// Its name in Python, or in C++ while it is not bound.
std::string name_of(const abi::Class& kind);

/// Throws `CompileError`.
void require_bound(const abi::Class& kind);

}  // namespace cukiln::python
