#include "compat/cpp_extension/light_headers.h"

#include <algorithm>
#include <system_error>

#include "support/text.h"

namespace cukiln::detail {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFactories = "torch/csrc/autograd/generated/variable_factories.h";

/// A header that the heavy ones bring, and the names that call for it.
struct Extra {
  std::string_view header;
  std::string_view names;
};

constexpr auto kExtras = std::to_array<Extra>({
    {"cukiln_extension/bindings.h", "PYBIND11_* pybind11 py Py* wrap_pybind_function"},
    {"torch/library.h", "TORCH_LIBRARY* TORCH_FN Library CppFunction"},
    {"ATen/Context.h", "globalContext hasCUDA manual_seed Generator"},
    {"ATen/DeviceGuard.h", "device_of"},
    {"ATen/Parallel.h", "parallel_for parallel_reduce get_num_threads get_thread_num"},
    {"ATen/TensorIndexing.h", "indexing"},
    {"ATen/TensorUtils.h", "TensorArg CheckedFrom checkAll* checkSame* checkContiguous checkDim*"},
    {"ATen/core/ivalue.h", "IValue"},
    {"cuda_fp16.h", "half half2 __half* __float2half*"},
    {"cuda_bf16.h", "nv_bfloat* __nv_bfloat* __bfloat* __float2bfloat*"},
});

bool is_heavy(std::string_view header) {
  return std::ranges::find(kHeavyHeaders, header) != kHeavyHeaders.end();
}

bool needs_heavy_headers(std::string_view header) {
  if (header.empty() || matches_any(header, {"ATen/Functions.h", "caffe2/*"})) return true;
  return header.starts_with("torch/") && !is_heavy(header) &&
         !matches_any(header, {"torch/library.h", "torch/version.h", "torch/cuda.h",
                               "torch/serialize/tensor.h", "torch/headeronly/*"});
}

/// Whether a condition could come out otherwise, as only a heavy header may define its macro.
bool tests_heavy_macro(const Survey& source) {
  return std::ranges::any_of(source.tested, [](const std::string& macro) {
    return matches_any(macro, {"AT_*", "TORCH_*", "C10_*", "CAFFE2_*", "PY*", "Py*"}) &&
           !matches_any(macro, {"TORCH_VERSION*", "TORCH_EXTENSION_NAME", "AT_CHECK"});
  });
}

/// The header of the operator that `function` is a form of, as `add_out` is of `add`.
std::optional<std::string> operator_header(std::string_view function, const fs::path& include) {
  for (const std::string_view form : {"_outf", "_out", "_symint", "_"}) {
    if (function.ends_with(form) && !function.ends_with("__")) function.remove_suffix(form.size());
  }
  const std::string header = concat("ATen/ops/", function, ".h");
  std::error_code ignored;
  return fs::is_regular_file(include / header, ignored) ? std::optional(header) : std::nullopt;
}

/// Types and constants are either declared or not. Of the rest, the light headers have these.
bool is_light_in_torch(std::string_view name) {
  const bool is_type_or_constant =
      std::ranges::any_of(name.substr(0, 2), [](char c) { return c >= 'A' && c <= 'Z'; });
  return is_type_or_constant ||
         is_one_of(name, {"cuda", "device", "device_of", "dtype", "indexing", "layout", "nullopt",
                          "optional", "requires_grad", "wrap_pybind_function"});
}

}  // namespace

std::optional<std::vector<std::string>> light_headers(const Survey& source,
                                                      const fs::path& torch_include) {
  if (std::ranges::none_of(source.includes, is_heavy) ||
      std::ranges::any_of(source.includes, needs_heavy_headers) || tests_heavy_macro(source)) {
    return std::nullopt;
  }
  for (const std::string& name : source.in_torch) {
    if (!is_light_in_torch(name) && !operator_header(name, torch_include)) return std::nullopt;
  }

  std::vector<std::string> headers = {"cukiln_extension/standard.h"};
  const bool uses_torch =
      mentions_any(source.names, "at torch c10 AT_* TORCH_* C10_* py pybind11 PYBIND11_*");
  if (uses_torch || mentions_any(source.includes, "ATen/cuda/* ATen/native/* THC/*")) {
    headers.emplace_back("cukiln_extension/tensor.h");
  }
  for (const Extra& extra : kExtras) {
    if (mentions_any(source.names, extra.names)) headers.emplace_back(extra.header);
  }
  if (!uses_torch) return headers;

  // ATen/Functions.h adds overloads of its own: without them `at::var(x, 1)` takes 1 for a bool.
  const Names overloaded = survey(torch_include / "ATen/Functions.h", {}).functions;
  // Without its own, `torch::zeros` is `at::zeros`, which drops `requires_grad`.
  const Names factories = survey(torch_include / kFactories, {}).functions;
  bool uses_factory = false;
  for (const std::string& function : source.functions) {
    const std::optional<std::string> header = operator_header(function, torch_include);
    if (!header) continue;
    if (overloaded.contains(function)) return std::nullopt;
    headers.push_back(*header);
    uses_factory |= factories.contains(function) && source.outside_aten.contains(function);
  }
  if (uses_factory) headers.emplace_back(kFactories);
  return headers;
}

bool includes_torch(const Survey& source) {
  return source.includes.contains("") ||
         mentions_any(source.includes, "torch/* ATen/* c10/* THC/*");
}

}  // namespace cukiln::detail
