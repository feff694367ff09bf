#include "python/torch/host/loading.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "compat/cpp_extension/extension.h"
#include "compat/cpp_extension/portable.h"
#include "cukiln/module.h"
#include "python/exchange.h"
#include "python/interruptible.h"
#include "python/torch/host/dry_runs.h"
#include "python/torch/host/function.h"
#include "python/torch/host/instances.h"
#include "stored/ahead.h"
#include "stored/binaries.h"
#include "stored/host_binary.h"
#include "stored/host_document.h"
#include "stored/side_effects.h"
#include "support/demangle.h"
#include "support/text.h"

namespace cukiln::python {
namespace {

using Words = std::vector<std::string>;
using Paths = std::vector<std::filesystem::path>;

LibraryHandle load_host(const std::shared_ptr<detail::ModuleState>& module,
                        detail::HostSettings settings, bool checks_kernels) {
  settings.schemas = nb::cast<std::filesystem::path>(host_hooks().attr("schemas")());
  return {PythonLibrary::load(module, settings, checks_kernels)};
}

nb::bytes as_bytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

Words names_in(const LibraryHandle& self) {
  Words names;
  for (const auto& [name, overloads] : self.library->functions) names.push_back(name);
  return names;
}

std::string seal_with(detail::RecipeParts parts, std::string plan) {
  parts.launch = std::move(plan);
  return detail::seal(parts);
}

void add_library_type(nb::module_& native) {
  using Self = const LibraryHandle&;
  nb::class_<LibraryHandle> type(native, "HostLibrary");
  type.def("names", names_in)
      .def("function",
           [](Self self, std::string_view name) { return make_host_function(self.library, name); })
      .def("take_declarations",
           [](Self self) { return std::exchange(self.library->declarations, nb::list()); })
      .def("code", [](Self self) { return as_bytes(self.library->code()->bytes); })
      .def_prop_ro("takes_cpu_for_cuda", [](Self self) { return self.library->takes_cpu_for_cuda; })
      .def_prop_ro("state", [](Self self) { return self.library->code()->text.state; })
      .def_prop_ro("writes_symbols",
                   [](Self self) { return self.library->code()->text.writes_symbols; })
      .def_prop_ro("has_variables", [](Self self) { return has_variables(self.library->module()); })
      .def_prop_ro("linked", [](Self self) { return self.library->code()->settings.linked; })
      .def("recipe", [](Self self, const std::string& name, const std::string& identity,
                        std::string plan) {
        return seal_with(write_function(*self.library->code(), name, identity), std::move(plan));
      });
  add_dry_runs(native, type);
  native.def("library_of",
             [](nb::handle capsule) { return LibraryHandle{library_of_instance(capsule)}; });
  native.def("plan_of", [](std::string_view recipe) {
    std::string plan = detail::unseal(recipe).launch;
    detail::require_modest_json(plan);
    return plan;
  });
  native.def("function_of", [](std::string_view recipe) {
    return detail::read_function_name(detail::unseal(recipe));
  });
  native.def("restore_library",
             [](std::string_view recipe, const nb::bytes& archive, std::string_view checksum) {
               detail::StoredLibrary stored = detail::read_library(detail::unseal(recipe));
               if (!checksum.empty())
                 add_binaries(*stored.module,
                              detail::Archive::owning({archive.c_str(), archive.size()}, checksum));
               return load_host(stored.module, std::move(stored.settings), false);
             });
}

/// Its archive, and that one's checksum.
std::pair<nb::bytes, std::string> embed_library(const LibraryHandle& self,
                                                const Words& architectures) {
  const detail::HostCode& code = *self.library->code();
  const std::optional<detail::HostSettings> settings = for_other_machines(code.settings);
  const LibraryHandle host = settings ? load_host(code.origin, *settings, false) : self;
  const std::string archive = interruptibly([&] {
    const std::vector<detail::Target> targets = detail::targets_named(architectures);
    build_ahead(*host.library, targets);
    detail::ArchiveEntries entries = entries_for(*code.origin, targets, false);
    add_host_binary(entries, *host.library->code());
    return detail::write_archive(entries);
  });
  return {as_bytes(archive), std::string(detail::Archive(archive).checksum())};
}

nb::bytes build_portable(const detail::Extension& extension, const std::string& name,
                         const Words& architectures) {
  const std::vector<detail::Target> targets = detail::targets_named(architectures);
  const LibraryHandle host = load_host(
      extension.module, for_other_machines(extension.settings).value_or(extension.settings), false);
  bool has_operators = false;
  for (const nb::handle each : host.library->declarations)
    has_operators |= detail::is_one_of(nb::cast<std::string_view>(each[0]), {"operator", "kernel"});
  return as_bytes(
      interruptibly([&] { return write_portable(*host.library, name, has_operators, targets); }));
}

LibraryHandle load_portable(std::uintptr_t begin, std::uintptr_t end) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the file's own code gave it.
  detail::StoredLibrary stored =
      detail::read_portable({reinterpret_cast<const char*>(begin), end - begin});
  return {PythonLibrary::load(stored.module, stored.settings, false)};
}

}  // namespace

void add_host_functions(nb::module_& native) {
  add_library_type(native);
  native.def("embed_library", embed_library);
  native.def("load_portable", load_portable);
  native.def("connect_host", connect_host_hooks);
  native.def("demangle", [](const std::string& symbol) { return detail::demangle(symbol); });
  native.def("may_have_function", [](const Module& module, std::string_view name) {
    return interruptibly([&] { return detail::may_have_function(module.state().bundle(), name); });
  });
  native.def("load_host", [](const Module& module) {
    return load_host(module.shared_state(), {.flags = {"-O2"}}, false);
  });
  using detail::Extension;
  using detail::ExtensionLinks;
  using detail::ExtensionSources;
  nb::class_<ExtensionSources>(native, "Sources")
      .def(nb::init<std::string, std::string, Paths, Words>());
  nb::class_<ExtensionLinks>(native, "Links").def(nb::init<Words, bool, Paths, Words>());
  nb::class_<Extension>(native, "Extension")
      .def(nb::init<const ExtensionSources&, const ExtensionSources&, const ExtensionLinks&>())
      .def("key", &Extension::key)
      .def("build_portable", build_portable)
      .def("load",
           [](const Extension& self) { return load_host(self.module, self.settings, true); });
  native.def("exchange_memory",
             [](nb::handle like, std::uintptr_t address, std::vector<std::int64_t> sizes,
                std::vector<std::int64_t> strides) {
               // NOLINTNEXTLINE(performance-no-int-to-ptr): host code gave it.
               return exchange_memory(like, reinterpret_cast<void*>(address), std::move(sizes),
                                      std::move(strides));
             });
}

}  // namespace cukiln::python
