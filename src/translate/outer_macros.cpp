#include "translate/outer_macros.h"

#include "backend/cpu/host_compiler.h"
#include "backend/cuda/toolkit.h"
#include "cache/cache.h"
#include "cukiln/error.h"
#include "source/known_headers.h"
#include "source/prelude.h"
#include "source/preprocessor.h"
#include "source/real_headers.h"
#include "support/files.h"
#include "support/processor.h"
#include "support/shared_library.h"
#include "support/subprocess.h"
#include "support/text.h"
#include "translate/target_macros.h"

namespace cukiln::detail {
namespace {

namespace fs = std::filesystem;
using Answer = OuterMacros::Answer;

Answer answer_from(std::string_view lines, std::string_view name) {
  const std::optional<std::string_view> definition = definition_in(lines, name);
  return definition ? Answer{std::string(*definition)} : Answer();
}

class SystemMacros final : public OuterMacros {
 public:
  explicit SystemMacros(int standard) : standard_(standard) {}
  Answer find(std::string_view name, std::span<const std::string> /*headers*/) override {
    return answer_from(system_macros(standard_), name);
  }

 private:
  int standard_;
};

bool is_named_as_pytorchs(std::string_view name) {
  return matches_any(name, {"TORCH_*", "C10_*", "AT_*", "ATEN_*", "CAFFE*", "CUDA_KERNEL_*"}) &&
         !matches_any(name, {"TORCH_EXTENSION_NAME"});
}

bool is_named_as_cudas(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  return matches_any(name, {"CU*",
                            "cuda*",
                            "cu_*",
                            "NV*",
                            "NCCL*",
                            "THRUST*",
                            "CCCL*",
                            "LIBCUDACXX*",
                            "CG_*",
                            "COOPERATIVE_GROUPS*",
                            "DRIVER_*",
                            "VECTOR_*",
                            "DEVICE_*",
                            "HOST_*",
                            "BUILTIN_TYPES*",
                            "LIBRARY_TYPES*",
                            "SM_*",
                            "MATH_*",
                            "COMMON_FUNCTIONS*",
                            "TEXTURE_*",
                            "SURFACE_*",
                            "CHANNEL_*",
                            "forceinline*",
                            "align__",
                            "launch_bounds__",
                            "noinline__",
                            "managed__",
                            "grid_constant__"}) &&
         !matches_any(name, {"CUTE*", "CUTLASS*", "CUKILN*"});
}

bool follows_host_flags(std::string_view name) {
  return matches_any(
      name, {"_OPENMP", "__AVX*", "__SSE*", "__SSSE*", "__FMA*", "__F16C__", "__BMI*", "__POPCNT__",
             "__ARM_*", "__OPTIMIZE*", "__FAST_MATH__", "__clang*", "__GNUC*"});
}

/// Flags about the processor or the language define more macros than any list could hold.
bool may_come_from(std::span<const std::string> flags, std::string_view name) {
  const auto defines = [](const std::string& flag) { return !flag.starts_with("-O"); };
  return name.starts_with('_') && !is_named_as_cudas(name) && std::ranges::any_of(flags, defines);
}

template <typename Make>
const std::string& cached(std::map<std::string, std::string>& known, const std::string& key,
                          Make make) {
  const auto [place, is_new] = known.try_emplace(key);
  if (!is_new) return place->second;
  if (const auto entry = read_cache_entry(key); entry && entry->size() == 1)
    return place->second = entry->front();
  place->second = make();
  write_cache_entry(key, {place->second});
  return place->second;
}

bool has_no_lower_case(std::string_view name) {
  return std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

}  // namespace

Answer InstalledMacros::find(std::string_view name, std::span<const std::string> headers) {
  if (target_.side == Side::kHost && follows_host_flags(name))
    return answer_from(host_compilers(), name);
  if (target_.side == Side::kHost && may_come_from(target_.host_flags, name)) {
    if (Answer answer = answer_from(host_compilers(), name); answer.definition) return answer;
  }
  if (Answer answer = answer_from(system_macros(bundle_.standard), name); answer.definition)
    return answer;
  if (is_named_as_pytorchs(name)) return ask_pytorch(name, headers);
  return is_named_as_cudas(name) ? ask_cuda(name, headers) : Answer();
}

bool InstalledMacros::is_gift(std::string_view name, std::span<const std::string> headers) const {
  if (contains(bundle_.directives, name) || has_implicit_headers(bundle_)) return false;
  if (matches_any(name, {"C10_*", "TORCH_VERSION_*"}))
    return std::ranges::none_of(headers, is_pytorchs);
  const auto is_basic = [](const std::string& header) {
    return is_one_of(header,
                     {"cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h"}) ||
           (kind_of_header(header) == HeaderKind::kStandard && !is_optional(header) &&
            !contains(header, "float") && !contains(header, "/"));
  };
  return matches_any(name, {"CUDA_VERSION", "FLT_*", "DBL_*"}) &&
         std::ranges::all_of(headers, is_basic);
}

bool InstalledMacros::is_installed(std::string_view header) const {
  if (!is_optional(header)) return true;
  std::vector<fs::path> folders = cuda::all_header_folders();
  folders.insert(folders.end(), {"/usr/include", "/usr/local/include"});
  return std::ranges::any_of(
      folders, [&](const fs::path& folder) { return !file_identity(folder / header).empty(); });
}

Answer InstalledMacros::ask_pytorch(std::string_view name, std::span<const std::string> headers) {
  std::vector<std::string> own;
  if (has_implicit_headers(bundle_)) own.emplace_back("torch/extension.h");
  std::ranges::copy_if(headers, std::back_inserter(own), is_pytorchs);
  if (own.empty()) return {};
  // Sources test these to serve old versions too, and reading the real headers takes long.
  if (is_one_of(name, {"TORCH_CHECK", "AT_CHECK", "AT_ASSERTM", "AT_ERROR"}))
    return {concat(name, ' ', name)};
  std::vector<fs::path> folders;
  if (const std::optional<fs::path> library = loaded_library_path("libc10.so")) {
    const fs::path include = library->parent_path().parent_path() / "include";
    folders = {include, include / "torch/csrc/api/include"};
  }
  return ask(name, own, folders, typical_target());
}

Answer InstalledMacros::ask_cuda(std::string_view name, std::span<const std::string> headers) {
  std::vector<std::string> own;
  if (target_.is_cuda) own.emplace_back("cuda_runtime.h");
  if (std::ranges::any_of(headers, is_pytorchs) && target_.is_cuda)
    own.insert(own.end(), {"cuda.h", "cuda_fp16.h", "cuda_bf16.h"});
  std::ranges::copy_if(headers, std::back_inserter(own), [](const std::string& header) {
    return kind_of_header(header) != HeaderKind::kStandard && !is_pytorchs(header) &&
           !matches_any(header, {"pybind11/*", "nanobind/*", "Python.h"});
  });
  depends_on_target_ = true;
  return ask(name, own, cuda::all_header_folders(), target_);
}

Answer InstalledMacros::ask(std::string_view name, const std::vector<std::string>& headers,
                            const std::vector<fs::path>& folders, const Target& target) {
  std::string predefined = predefined_macros(bundle_, target);
  std::string identity;
  std::string missing;
  for (const std::string& header : headers) {
    std::string found;
    for (auto folder = folders.begin(); found.empty() && folder != folders.end(); ++folder)
      found = file_identity(*folder / header);
    if (found.empty()) missing = header;
    identity += concat(header, ' ', found, '\n');
  }
  Answer answer = answer_from(
      cached(known_, cache_key({"macros", identity, predefined}),
             [&] {
               SystemMacros system(bundle_.standard);
               // The headers are read as nvcc would read them.
               for (const char* own : {"__CUDACC_RTC__", "__global__", "__device__", "__host__",
                                       "__shared__", "__constant__"})
                 predefined += concat("#undef ", own, '\n');
               return macros_of_headers(headers, folders,
                                        {.predefined = std::move(predefined), .outer = &system});
             }),
      name);
  // Any other name is far more often the source's own, with a default to follow.
  const bool is_version =
      name.ends_with("_VERSION") || name.ends_with("_MAJOR") || name.ends_with("_MINOR");
  if (!answer.definition && is_version && missing != "cuda_runtime.h")
    answer.missing_header = missing;
  return answer;
}

const std::string& InstalledMacros::host_compilers() {
  std::vector<std::string> command = find_host_compiler();
  const std::string key = cache_key(
      {"macros", describe_compiler(command), processor_identity(), join(target_.host_flags)});
  command.insert(command.end(), target_.host_flags.begin(), target_.host_flags.end());
  command.insert(command.end(), {"-xc++", "-E", "-dM", "/dev/null"});
  return cached(known_, key, [&] { return '\n' + run_program(command, {}).output; });
}

std::string outer_definitions(const Draft& draft, int standard) {
  const Preprocessed& source = draft.source();
  Names wanted;
  Names own = source.macros;
  for (const std::size_t at : draft.remaining()) {
    const Token& token = source.tokens[at];
    if (!token.is_identifier() || token.text.size() < 3 ||
        (!has_no_lower_case(token.text) && !source.outer_macros.contains(token.text)))
      continue;
    // A source that was written for NVRTC may have a variable of that name.
    (at + 1 < source.tokens.size() && source.tokens[at + 1].is("=") ? own : wanted)
        .emplace(token.text);
  }
  std::string text;
  while (!wanted.empty()) {
    const std::string name = std::move(wanted.extract(wanted.begin()).value());
    if (!own.insert(name).second) continue;
    const auto seen = source.outer_macros.find(name);
    const std::optional<std::string_view> definition =
        seen != source.outer_macros.end() ? seen->second
                                          : definition_in(system_macros(standard), name);
    if (!definition) continue;
    text += concat("#ifndef ", name, "\n#define ", *definition, "\n#endif\n");
    for (const Token& token : lex(*definition)) {
      if (token.is_identifier() && has_no_lower_case(token.text)) wanted.emplace(token.text);
    }
  }
  return text;
}

}  // namespace cukiln::detail
