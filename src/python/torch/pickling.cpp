#include "python/torch/pickling.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "cukiln/module.h"
#include "python/interruptible.h"
#include "python/torch/host/dry_runs.h"
#include "stored/ahead.h"
#include "stored/binaries.h"
#include "stored/documents.h"
#include "stored/envelope.h"
#include "stored/host_binary.h"

// A pickle carries binaries for the architectures that it is given, if any.

namespace cukiln::python {
namespace {

using Words = std::vector<std::string>;

std::string store_module(const Module& module, const Words& architectures,
                         const LibraryHandle* host) {
  detail::ModuleState& state = module.state();
  detail::RecipeParts parts{.module = write_module(state.bundle(), state.globals().values(), "")};
  if (architectures.empty()) return seal(parts);
  return interruptibly([&] {
    const std::vector<detail::Target> targets = detail::targets_named(architectures);
    build_ahead(state, targets);
    if (host != nullptr) build_ahead(*host->library, targets);
    detail::ArchiveEntries entries = entries_for(state, targets, false);
    if (host != nullptr) add_host_binary(entries, *host->library->code());
    parts.binaries = detail::write_archive(entries);
    return seal(parts);
  });
}

std::string store_kernel(const Kernel& kernel, const Words& architectures) {
  detail::RecipeParts parts;
  parts.kernel = detail::write_kernel(kernel, parts.version);
  if (architectures.empty()) return seal(parts);
  return interruptibly([&] {
    // Its module may be in the pickle already, with all that it had built by then.
    detail::ModuleState& module = *kernel.state().module();
    const std::vector<detail::Target> targets = detail::targets_named(architectures);
    const auto fresh = std::make_shared<detail::ModuleState>(module.bundle());
    for (const auto& each : module.prebuilt()) fresh->add_prebuilt(each);
    build_ahead(detail::read_kernel(Module(fresh), parts.kernel).state(), targets);
    if (!fresh->builds().empty())
      parts.binaries = detail::write_archive(entries_for(*fresh, targets, false));
    return seal(parts);
  });
}

void add_carried(const Module& module, detail::RecipeParts& parts) {
  if (!parts.binaries.empty())
    add_binaries(module.state(), detail::Archive::owning(std::move(parts.binaries)));
}

}  // namespace

void add_pickling_functions(nb::module_& native) {
  native.def("store_module", store_module, nb::arg(), nb::arg() = Words(),
             nb::arg().none() = nb::none());
  native.def("store_kernel", store_kernel, nb::arg(), nb::arg() = Words());
  native.def("restore_module", [](std::string_view recipe) {
    detail::RecipeParts parts = detail::unseal(recipe);
    Module module = detail::read_module(parts.module);
    add_carried(module, parts);
    return module;
  });
  native.def("restore_kernel", [](const Module& module, std::string_view recipe) {
    detail::RecipeParts parts = detail::unseal(recipe);
    add_carried(module, parts);
    return detail::read_kernel(module, parts.kernel);
  });
  native.def("require_architectures",
             [](const Words& architectures) { detail::targets_named(architectures); });
}

}  // namespace cukiln::python
