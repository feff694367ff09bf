#include "python/cpp_extension.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/set.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "backend/cuda/toolkit.h"
#include "compat/cpp_extension/gpu_code.h"
#include "compat/cpp_extension/light_headers.h"
#include "support/files.h"
#include "translate/target_macros.h"

namespace cukiln::python {

void add_cpp_extension_functions(nb::module_& native) {
  namespace fs = std::filesystem;
  using detail::Survey;
  nb::class_<Survey>(native, "Survey")
      .def("__init__",
           [](Survey* self, const fs::path& source, const std::vector<fs::path>& include_dirs) {
             new (self) Survey(detail::survey(source, include_dirs));
           })
      .def_prop_ro("parents",
                   [](const Survey& survey) {
                     return std::vector(survey.parents.begin(), survey.parents.end());
                   })
      .def_ro("checks_children", &Survey::checks_children)
      .def_prop_ro("includes_torch", detail::includes_torch)
      .def("light_headers", detail::light_headers);
  native.def("cuda_version",
             [] { return detail::cuda::version_text(detail::installed_cuda_version()); });
  native.def("heavy_headers", [] {
    return std::vector(detail::kHeavyHeaders.begin(), detail::kHeavyHeaders.end());
  });
  native.def("mentions", [](std::string_view text, std::string_view name) {
    detail::Names names;
    detail::add_identifiers(names, text);
    return names.contains(name);
  });
  native.def("gpu_code", [](const fs::path& binary) {
    const detail::GpuCode code = detail::find_gpu_code(detail::read_file(binary).value_or(""));
    return std::pair(code.machine_code, code.ptx);
  });
}

}  // namespace cukiln::python
