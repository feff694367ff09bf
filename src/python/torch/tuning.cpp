#include "python/torch/tuning.h"

#include <nanobind/stl/function.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "cukiln/error.h"
#include "python/arrays.h"
#include "python/exchange.h"
#include "python/geometry.h"
#include "python/interruptible.h"
#include "python/options.h"
#include "python/tensor_library.h"
#include "python/torch/launch.h"
#include "python/torch/state.h"
#include "python/unfolding.h"
#include "runtime/debug.h"
#include "runtime/kernel_state.h"
#include "tuning/trials.h"

namespace cukiln::python {
namespace {

using detail::Tuner;

detail::Config config_for(const Kernel& kernel, const nb::dict& entries) {
  const std::vector<detail::TemplateParameter>& parameters =
      kernel.state().declaration().template_parameters;
  nb::dict template_arguments;
  nb::dict defines;
  for (const auto [name, value] : entries) {
    const bool is_parameter = std::ranges::count(parameters, text_of("a config's key", name),
                                                 &detail::TemplateParameter::name) != 0;
    (is_parameter ? template_arguments : defines)[name] = value;
  }
  nb::dict options;
  options["defines"] = defines;
  return {nb::repr(entries).c_str(), template_arguments_of(nb::tuple(), template_arguments),
          options_of(options).defines};
}

/// `subscript`, with each function in it replaced by its result for `config`.
nb::object resolve(nb::handle subscript, nb::handle config) {
  if (!PyTuple_Check(subscript.ptr()))
    return PyCallable_Check(subscript.ptr()) != 0 ? subscript(config) : nb::borrow(subscript);
  const Py_ssize_t count = PyTuple_Size(subscript.ptr());
  nb::object resolved = nb::steal(PyTuple_New(count));
  if (!resolved.is_valid()) throw nb::python_error();
  for (Py_ssize_t index = 0; index < count; ++index) {
    nb::object value = resolve(PyTuple_GetItem(subscript.ptr(), index), config);
    PyTuple_SetItem(resolved.ptr(), index, value.release().ptr());
  }
  return resolved;
}

/// Launches the winner if there is one and nothing watches, and returns whether it did. `kernels`
/// has the native `Kernel` for each config that has won.
bool launch_winner(Tuner& tuner, const nb::tuple& configs, const nb::list& kernels,
                   nb::handle subscript, bool over, const nb::tuple& objects) {
  if (is_watched() || !is_flat(tuner.kernel().state(), objects_of(objects), Ints::kValues))
    return false;
  Arguments converted(objects_of(objects));
  if (converted.any_abstract()) return false;
  const Device device = or_current(tuner.kernel().state().device_for(converted.span()));
  const std::optional<std::size_t> winner = tuner.find(converted.span(), device);
  if (!winner) return false;
  const nb::object kernel = kernels[*winner];
  if (!nb::isinstance<Kernel>(kernel)) return false;
  const nb::object resolved = resolve(subscript, configs[*winner]);
  launch_now(nb::inst_ptr<Kernel>(kernel)->state(),
             {kernel.ptr(), resolved.ptr(), over, objects_of(objects)}, converted);
  return true;
}

/// A launch that has no winner in this process yet. It holds its arguments as C++ sees them.
class Case {
 public:
  Case(Tuner& tuner, nb::tuple objects, const nb::tuple& subscripts, bool over)
      : tuner_(tuner), objects_(std::move(objects)), converted_(objects_of(objects_)) {
    attempt_.arguments = converted_.span();
    attempt_.device = or_current(tuner.kernel().state().device_for(attempt_.arguments));
    for (const nb::handle subscript : subscripts)
      attempt_.launches.push_back(config_of(tuner.kernel().name(), subscript.ptr(), over));
  }

  int gpu() const { return attempt_.device.type == DeviceType::kCuda ? attempt_.device.index : -1; }

  /// A captured launch does not run, and a checked one runs at another speed.
  bool can_be_timed() const {
    const Device device = attempt_.device;
    return !detail::is_debugging() &&
           (gpu() < 0 || !detail::cuda_backend().is_capturing(device, current_stream(gpu())));
  }

  std::optional<std::size_t> recall(const std::string& hardware) {
    return tuner_.recall(attempt_.arguments, attempt_.device, hardware);
  }

  std::size_t first_that_works(std::optional<std::size_t> preferred) {
    return interruptibly([&] { return detail::first_that_works(tuner_, attempt_, preferred); });
  }

  std::size_t run_trials(decltype(detail::Bench::save) save,
                         decltype(detail::Bench::restore) restore) {
    for (LaunchConfig& config : attempt_.launches) use_current_stream(config, attempt_.device);
    const detail::Bench bench{std::move(save), std::move(restore)};
    return interruptibly([&] { return detail::run_trials(tuner_, attempt_, bench); });
  }

  void keep(std::size_t winner, const std::optional<std::string>& hardware) {
    tuner_.keep(winner, attempt_.arguments, attempt_.device, hardware);
  }

 private:
  Tuner& tuner_;
  nb::tuple objects_;
  Arguments converted_;
  detail::Attempt attempt_;
};

nb::object elements_of(nb::handle object) {
  Array array;
  if (const std::optional<std::string> got = array.read(object.ptr()))
    throw ArgumentError("cannot tune a kernel on " + *got);
  return exchange_elements(array.view);
}

}  // namespace

void add_tuner_type(nb::module_& native) {
  native.def("elements_of", elements_of);
  nb::class_<Tuner>(native, "Tuner")
      .def("__init__",
           [](Tuner* self, const Kernel& kernel, const std::vector<nb::dict>& entries,
              const std::vector<std::string>& key) {
             std::vector<detail::Config> configs;
             configs.reserve(entries.size());
             for (const nb::dict& each : entries) configs.push_back(config_for(kernel, each));
             new (self) Tuner(kernel, std::move(configs), key);
           })
      .def_prop_ro("key", &Tuner::key)
      .def("is_number",
           [](const Tuner& tuner, std::size_t index) {
             const auto& parameters = tuner.kernel().state().declaration().parameters;
             return index < parameters.size() && parameters[index].is_number;
           })
      .def("candidate", &Tuner::candidate)
      .def("launch", launch_winner, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  nb::class_<Case>(native, "Case")
      .def(nb::init<Tuner&, nb::tuple, const nb::tuple&, bool>(), nb::keep_alive<1, 2>())
      .def_prop_ro("gpu", &Case::gpu)
      .def("can_be_timed", &Case::can_be_timed)
      .def("recall", &Case::recall)
      .def("first_that_works", &Case::first_that_works, nb::arg().none())
      .def("run_trials", &Case::run_trials)
      .def("keep", &Case::keep, nb::arg(), nb::arg().none());
}

}  // namespace cukiln::python
