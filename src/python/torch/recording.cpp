#include "python/torch/recording.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "cukiln/cukiln.h"
#include "python/arguments.h"
#include "python/geometry.h"
#include "python/interruptible.h"
#include "python/options.h"
#include "python/torch/roles.h"
#include "python/torch/stand_ins.h"
#include "runtime/launch_limits.h"
#include "signature/bind_value.h"
#include "stored/envelope.h"
#include "stored/recorded_launch.h"
#include "stored/rehearsal.h"
#include "torch/node_autograd.h"
#include "torch/operator.h"

namespace cukiln::python {
namespace {

using detail::Operand;

/// The overload that these arguments choose.
Kernel choose(const Kernel& kernel, const nb::tuple& objects) {
  Arguments converted(objects_of(objects));
  const Device device = detail::device_to_rehearse(kernel.state(), converted.span());
  return interruptibly([&] {
    return kernel.state().overloads()->choose(converted.span(), detail::target_for(device), device);
  });
}

/// The kernel with the writes that were found for it, which another device's code may not prove.
Kernel with_found_writes(const Kernel& kernel, const detail::Signature& signature) {
  std::vector<std::string> names;
  for (const detail::Parameter& parameter : signature.parameters) {
    if (parameter.written) names.push_back(parameter.declared.name);
  }
  const auto has_name = [](const std::string& name) { return !detail::root_of(name).empty(); };
  if (!signature.writes_are_found || kernel.state().whole().is_variadic ||
      !std::ranges::all_of(names, has_name))
    return kernel;
  return kernel.configure({.writes = names});
}

Roles check(const Kernel& kernel, nb::handle subscript, bool over, const nb::tuple& objects,
            bool recording) {
  const detail::KernelState& state = kernel.state();
  const LaunchConfig config = config_of(kernel.name(), subscript.ptr(), over);
  Arguments converted(objects_of(objects));
  const std::span<const Argument> arguments = converted.span();
  const detail::Rehearsal rehearsal = interruptibly(
      [&] { return rehearse(state, arguments, detail::device_to_rehearse(state, arguments)); });
  const nb::gil_scoped_release others_run;
  detail::check_launch_limits(kernel.name(), config, state.settings().cluster);
  require_known_writes(rehearsal.signature, arguments);
  Roles roles(rehearsal.signature, arguments, detail::Writes::kDeclared);
  roles.has_state = recording && require_recordable(state, rehearsal, arguments);
  for (const std::size_t index : roles.tensors) {
    const detail::Parameter& parameter = rehearsal.signature.parameters[index];
    // A view and the size macros get their strides anew for each launch.
    const bool is_pointer = parameter.kind == detail::ParameterKind::kPointer;
    const bool by_macros =
        rehearsal.build.signature.parameters[parameter.place.parameter].declared.any_strides;
    if (is_pointer && parameter.declared.any_strides && !by_macros) roles.strided.push_back(index);
  }
  return roles;
}

/// `object` is an `Input` of the node, or else a value that `check` has passed.
Operand operand_of(nb::handle object) {
  if (nb::isinstance<Operand>(object)) return nb::cast<Operand>(object);
  if (PyTuple_Check(object.ptr()) || PyList_Check(object.ptr())) {
    Operand tuple{.kind = Operand::Kind::kTuple};
    for (const nb::handle item : object) tuple.items.push_back(operand_of(item));
    return tuple;
  }
  PyObject* pointer = object.ptr();
  Arguments converted({&pointer, 1});
  const Argument& argument = converted.span()[0];
  if (const auto* number = std::get_if<Number>(&argument))
    return {.kind = Operand::Kind::kNumber, .number = *number};
  if (const auto* array = std::get_if<TensorView>(&argument))
    return {.kind = Operand::Kind::kNumber, .number = detail::number_in(*array).value_or(0)};
  const auto* value = std::get_if<Bytes>(&argument);
  if (value == nullptr) return {};
  return {.kind = Operand::Kind::kBytes,
          .bytes = {reinterpret_cast<const char*>(value->bytes.data()), value->bytes.size()}};
}

std::string record(const Kernel& kernel, const nb::tuple& subscript, bool over,
                   const nb::tuple& arguments, const Roles& roles) {
  detail::LaunchPlan plan{.over = over};
  plan.geometry.fill({.kind = Operand::Kind::kNumber, .number = 1});
  plan.geometry.back().number = 0;
  for (std::size_t part = 0; part < subscript.size(); ++part) {
    const Operand extent = operand_of(subscript[part]);
    const std::vector<Operand> sizes =
        extent.kind == Operand::Kind::kTuple ? extent.items : std::vector{extent};
    for (std::size_t index = 0; index < sizes.size(); ++index)
      plan.geometry.at(3 * part + index) = sizes[index];
  }
  for (const nb::handle argument : arguments) plan.arguments.push_back(operand_of(argument));
  const nb::gil_scoped_release others_run;
  return record_launch(with_found_writes(kernel, roles.signature), std::move(plan), roles.has_state)
      .recipe;
}

void add_input_type(nb::module_& native) {
  using Strides = std::optional<std::vector<std::int64_t>>;
  const auto tensor = [](Operand::Kind kind) {
    return [kind](std::size_t index, Strides strides) {
      return Operand{.kind = kind, .index = index, .strides = std::move(strides)};
    };
  };
  nb::class_<Operand>(native, "Input")
      .def_static("size",
                  [](std::size_t index, bool negated, std::int64_t divisor) {
                    return Operand{.kind = Operand::Kind::kSize,
                                   .index = index,
                                   .negated = negated,
                                   .divisor = divisor};
                  })
      .def_static(
          "extent",
          [](const Operand& measured, std::optional<std::size_t> dimension, std::int64_t divisor) {
            return Operand{.kind = Operand::Kind::kExtent,
                           .items = {measured},
                           .dimension = dimension,
                           .divisor = divisor};
          },
          nb::arg(), nb::arg().none(), nb::arg())
      .def("with_shape",
           [](Operand slot, std::vector<std::int64_t> shape) {
             slot.shape = std::move(shape);
             return slot;
           })
      .def("with_address",
           [](Operand slot, nb::handle dtype, std::int64_t offset, std::int64_t bytes) {
             slot.address = {dtype_of(dtype), offset, DType::kUInt8, bytes};
             return slot;
           })
      .def("with_assumed_strides",
           [](Operand slot, const nb::tuple& strides) {
             slot.assumed_strides = operand_of(strides).items;
             return slot;
           })
      .def_static("read", tensor(Operand::Kind::kRead), nb::arg(), nb::arg().none())
      .def_static("write", tensor(Operand::Kind::kWrite), nb::arg(), nb::arg().none());
}

}  // namespace

void add_recording_functions(nb::module_& native) {
  add_stand_in_type(native);
  add_input_type(native);
  add_roles_type(native);
  native.def("check", check, nb::arg(), nb::arg().none(), nb::arg(), nb::arg(), nb::arg());
  native.def("choose", choose);
  native.def("record", record);
  native.def("identity_of", detail::identity_of);
  native.def("register_operator", [] {
    detail::register_operator();
    detail::use_python_autograd();
    nb::list shapes;
    for (const auto& shape : detail::kOperators)
      shapes.append(nb::make_tuple(shape.name, shape.writes, shape.reads));
    return shapes;
  });
}

}  // namespace cukiln::python
