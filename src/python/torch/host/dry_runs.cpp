#include "python/torch/host/dry_runs.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "cukiln/error.h"
#include "host/size_fit.h"
#include "python/interruptible.h"
#include "python/tensor_library.h"
#include "runtime/checked_launch.h"
#include "stored/side_effects.h"

namespace cukiln::python {
namespace {

using detail::DryRun;
using detail::Formula;
using Keys = std::set<DryRun::Key>;

/// What a `DryRun` has found.
struct Outcome {
  nb::object result = nb::none();
  std::string refusal;
  std::string obstacle;
  bool has_effect = false;
  std::size_t steps = 0;
  Keys taken;
  Keys written;
};

/// The tensor that an address came from, how far into it that is, and how many bytes follow.
nb::tuple source_of(PythonLibrary& library, std::uintptr_t address) {
  // As a view of a tensor may lie at the same address, the largest is the one that surely holds it.
  const auto rank = [&](const PythonLibrary::Taken& each) {
    return std::pair(each.region.distance_to(address),
                     -static_cast<std::int64_t>(each.region.size));
  };
  const auto found = std::ranges::min_element(library.taken, {}, rank);
  const detail::Region& region = found->region;
  if (address < region.begin || address > region.end())
    library.dry_run->refuse("gives a kernel an address outside of its tensors");
  return nb::make_tuple(found->tensor, address - region.begin, region.end() - address);
}

void flatten_with(nb::handle emit, PythonLibrary& library, const detail::PackedLaunch& launch) {
  nb::list values;
  for (const auto& value : launch.values) {
    const auto* bytes = std::get_if<std::string>(&value);
    values.append(bytes != nullptr ? nb::object(nb::bytes(bytes->data(), bytes->size()))
                                   : source_of(library, std::get<std::uintptr_t>(value)));
  }
  const auto sizes = [](const Dim3& each) { return nb::make_tuple(each.x, each.y, each.z); };
  const LaunchConfig& config = launch.config;
  emit(launch.kernel, nb::make_tuple(sizes(config.grid), sizes(config.block), config.shared_bytes),
       values);
}

bool has_effect(const Kernel& kernel, Device device) {
  const detail::KernelState& state = kernel.state();
  const auto is_constant = [](const detail::GlobalUse& each) {
    return each.sharing == detail::GlobalDeclaration::Sharing::kReadOnly;
  };
  return detail::has_side_effect(state, device) ||
         !std::ranges::all_of(state.module()
                                  ->build(state.specialized_instance(), detail::target_for(device))
                                  .globals,
                              is_constant);
}

/// `call` calls one function of the library. Its caller lets one run at a time.
Outcome dry_run(const LibraryHandle& handle, nb::handle call, std::optional<Keys> examined,
                std::size_t most_steps, nb::handle flatten) {
  PythonLibrary& library = *handle.library;
  DryRun run;
  run.examined = std::move(examined);
  run.most_steps = most_steps;
  if (!flatten.is_none())
    run.flatten = [&](const detail::PackedLaunch& each) { flatten_with(flatten, library, each); };
  const auto end = [](PythonLibrary* done) {
    done->dry_run = nullptr;
    done->taken.clear();
  };
  const std::unique_ptr<PythonLibrary, decltype(end)> ending(&library, end);
  library.dry_run = &run;
  Outcome outcome;
  try {
    outcome.result = call();
  } catch (const nb::python_error&) {
    if (run.refusal.empty()) throw;
  }
  outcome.written = run.finish();
  outcome.taken = run.taken();
  outcome.refusal = run.refusal;
  outcome.obstacle = run.obstacle;
  outcome.steps = run.steps;
  std::set<std::pair<detail::Instance, DeviceType>> seen;
  outcome.has_effect =
      run.has_effect || interruptibly([&] {
        seen.clear();
        return std::ranges::any_of(run.kernels, [&](const std::pair<Kernel, Device>& each) {
          return seen.emplace(each.first.state().specialized_instance(), each.second.type).second &&
                 has_effect(each.first, each.second);
        });
      });
  return outcome;
}

nb::object call_reading(const LibraryHandle& handle, const nb::list& reads, nb::handle function,
                        nb::handle arguments, nb::handle named) {
  PythonLibrary& library = *handle.library;
  const PythonLibrary::Call call(library);
  const auto end = [](PythonLibrary* done) { done->read_only.clear(); };
  const std::unique_ptr<PythonLibrary, decltype(end)> ending(&library, end);
  for (const nb::handle tensor : reads) {
    if (TensorView view; tensor_library->read_ordinary(tensor.ptr(), view))
      library.read_only.push_back(detail::region_of(view, false));
  }
  return function(*arguments, **named);
}

/// On ints, or on PyTorch's symbolic ones.
nb::object apply(const Formula& formula, const nb::list& variables) {
  using Kind = Formula::Kind;
  if (formula.kind == Kind::kConstant) return nb::int_(formula.value);
  if (formula.kind == Kind::kVariable) return variables[formula.value];
  const nb::object a = apply(formula.parts[0], variables);
  const nb::object b = apply(formula.parts[1], variables);
  return formula.kind == Kind::kSum       ? a + b
         : formula.kind == Kind::kProduct ? a * b
                                          : a.floor_div(b);
}

/// `trial` gives the sizes, or None if it was refused, or False for another kind of result.
auto fit_sizes(const detail::Lengths& example, const detail::Lengths& sizes, std::int64_t growth,
               nb::handle trial) {
  using Answer = std::variant<detail::Lengths, detail::Miss>;
  detail::SizeFit fit =
      detail::fit_sizes(example, sizes, growth, [&](const detail::Lengths& variables) -> Answer {
        const nb::object answer = trial(variables);
        if (nb::isinstance<nb::list>(answer)) return nb::cast<detail::Lengths>(answer);
        return answer.is_none() ? detail::Miss::kRefused : detail::Miss::kOtherResult;
      });
  return std::tuple(std::move(fit.formulas), std::move(fit.pinned), std::move(fit.least));
}

}  // namespace

StoragePlace place_of(const HostTensor& tensor) {
  const auto [key, bytes, offset] = nb::cast<std::tuple<DryRun::Key, std::size_t, std::size_t>>(
      host_hooks().attr("place_of")(tensor.object));
  return {key, bytes, offset};
}

void give_blank_address(PythonLibrary& library, HostTensor& tensor) {
  DryRun& run = *library.dry_run;
  if (tensor.strides == nullptr) run.refuse("takes the address of a tensor that is not dense");
  tensor.data = nullptr;
  if (tensor.elements == 0) return;
  const StoragePlace place = place_of(tensor);
  const bool is_on_gpu = tensor.device.type == abi::kCuda && !library.takes_cpu_for_cuda;
  const Device device = is_on_gpu ? Device::cuda(std::max(tensor.device.index, 0)) : Device::cpu();
  const std::uintptr_t address = run.address_of(place.key, place.bytes, device) + place.offset;
  std::int64_t last = 0;
  for (long at = 0; at < tensor.rank; ++at) last += (tensor.sizes[at] - 1) * tensor.strides[at];
  const auto element = nb::cast<std::size_t>(tensor.object.attr("itemsize"));
  library.taken.push_back({tensor.object, {address, static_cast<std::size_t>(last + 1) * element}});
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is one.
  tensor.data = reinterpret_cast<void*>(address);
}

void add_dry_runs(nb::module_& native, nb::class_<LibraryHandle>& type) {
  nb::class_<Outcome>(native, "Outcome")
      .def_ro("result", &Outcome::result)
      .def_rw("refusal", &Outcome::refusal)
      .def_rw("obstacle", &Outcome::obstacle)
      .def_rw("has_effect", &Outcome::has_effect)
      .def_ro("steps", &Outcome::steps)
      .def_ro("taken", &Outcome::taken)
      .def_ro("written", &Outcome::written);
  nb::class_<Formula>(native, "Formula").def("__call__", apply);
  native.def("fit_sizes", fit_sizes);
  type.def("dry_copy",
           [](const LibraryHandle& self) { return LibraryHandle{self.library->dry_copy()}; })
      .def_prop_ro("is_broken", [](const LibraryHandle& self) { return self.library->is_broken; })
      .def("dry_run", dry_run, nb::arg(), nb::arg().none(), nb::arg(), nb::arg().none())
      .def("call_reading", call_reading);
}

}  // namespace cukiln::python
