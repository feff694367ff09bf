#include "cukiln/cukiln.h"
#include "python/commands.h"
#include "python/cpp_extension.h"
#include "python/kernel_type.h"
#include "python/module_type.h"
#include "python/options.h"
#include "python/tensor_map.h"
#include "python/torch/cupy.h"
#include "python/torch/direct_call.h"
#include "python/torch/functional.h"
#include "python/torch/host/loading.h"
#include "python/torch/launch.h"
#include "python/torch/nodes.h"
#include "python/torch/pickling.h"
#include "python/torch/recording.h"
#include "python/torch/state.h"
#include "python/torch/tensors.h"
#include "python/torch/tuning.h"

// The native module's functions. `_native.pyi` has their Python signatures.

namespace cukiln::python {
namespace {

void launch_from_package(nb::pointer_and_handle<Kernel> kernel, nb::handle subscript, bool over,
                         const nb::tuple& objects) {
  Arguments converted(objects_of(objects));
  launch_now(kernel.p->state(), {kernel.h.ptr(), subscript.ptr(), over, objects_of(objects)},
             converted);
}

void connect(nb::handle hooks_module) {
  connect_package(hooks_module);
  connect_torch(hooks_module);
  tensor_library = &torch_tensors();
}

void wait_for(nb::handle device) {
  const Device where = or_current(device_of(device));
  const nb::gil_scoped_release others_run;
  synchronize(where);
}

}  // namespace
}  // namespace cukiln::python

NB_MODULE(_native, native) {
  namespace python = cukiln::python;
  // Kernels are most often module-level variables, which Python need not free before it exits.
  nanobind::set_leak_warnings(false);
  python::add_launcher_type(native, python::launch);
  python::add_kernel_type(native).def("launch", python::launch_from_package, nanobind::arg().none(),
                                      nanobind::arg(), nanobind::arg());
  python::add_module_type(native);
  python::add_tensor_map_functions(native);
  python::add_recording_functions(native);
  python::add_node_functions(native);
  python::add_direct_call(native);
  python::add_functional_functions(native);
  python::add_host_functions(native);
  python::add_pickling_functions(native);
  python::add_cupy_functions(native);
  python::add_tuner_type(native);
  python::add_cpp_extension_functions(native);
  python::add_command_functions(native);
  native.def("connect", python::connect);
  native.def("is_watched", python::is_watched);
  native.def("use_shortcuts", python::use_shortcuts);
  nanobind::class_<cukiln::DebugScope>(native, "DebugScope").def(nanobind::init<>());
  native.def("synchronize", python::wait_for);
}
