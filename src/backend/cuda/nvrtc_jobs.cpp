#include "backend/cuda/nvrtc_jobs.h"

#include <atomic>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>

#include "backend/cuda/nvrtc_program.h"
#include "backend/cuda/toolkit.h"
#include "cukiln/error.h"
#include "support/files.h"
#include "support/shared_library.h"
#include "support/subprocess.h"
#include "support/text.h"

namespace cukiln::detail::cuda {

// NOLINTBEGIN(misc-use-internal-linkage): the library finds them by their argument's namespace.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NvrtcJob, source, file, has_standard_headers, names, options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NvrtcResult, is_built, log, cubin, ptx, lowered)
// NOLINTEND(misc-use-internal-linkage)

namespace {

using Json = nlohmann::json;

constexpr std::string_view kRestrict = "--restrict";

void write_to(const std::filesystem::path& path, const Json& json) {
  std::string bytes;
  Json::to_cbor(json, bytes);
  write_file_atomically(path, bytes);
}

NvrtcResult run_here(const NvrtcJob& job) {
  NvrtcProgram program(job.source, job.file, job.has_standard_headers);
  NvrtcResult result{.is_built = program.compile(job.names, job.options), .log = program.log()};
  if (!result.is_built) return result;
  result.cubin = program.cubin();
  result.ptx = program.ptx();
  for (const std::string& name : job.names) result.lowered[name] = program.lowered(name);
  return result;
}

std::optional<NvrtcResult> run_elsewhere(const NvrtcJob& job) {
  const std::optional<std::filesystem::path> own = loaded_library_path("libcukiln.so");
  if (!own) return std::nullopt;
  try {
    const TemporaryFolder folder;
    const std::string asked = folder.path() / "job";
    const std::string answered = folder.path() / "result";
    write_to(asked, job);
    run_program(std::vector<std::string>{own->parent_path() / "cukiln-nvrtc",
                                         installed_nvrtc().library, asked, answered},
                {});
    const std::optional<std::string> answer = read_file(answered);
    return answer ? std::optional(Json::from_cbor(*answer).get<NvrtcResult>()) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Whether someone else has given this process's NVRTC `--restrict`, which it keeps apart for old
/// and new architectures. Asking costs a compile, so it is done only where CuPy's or cuda-python's
/// module for NVRTC is loaded.
bool keeps_restrict(std::string_view arch) {
  if (!loaded_library_path("nvrtc.")) return false;
  std::vector<std::string> options = {
      concat("--gpu-architecture=compute", arch.substr(arch.find('_')))};
  if (nvrtc_has_cache()) options.emplace_back("--no-cache");
  NvrtcProgram probe("__global__ void k(int* to, const int* from) { *to = *from; }", "<cukiln>");
  return probe.compile({}, options) && contains(probe.ptx(), "ld.global.nc");
}

NvrtcResult run_here_if_sound(const NvrtcJob& job) {
  NvrtcResult result = run_here(job);
  // Asked afterwards, as another thread may give the option at any time.
  if (!result.is_built || !keeps_restrict(job.arch)) return result;
  if (std::optional<NvrtcResult> sound = run_elsewhere(job)) return std::move(*sound);
  throw CompileError(explain(
      "another library gave NVRTC --restrict, which it now applies to every kernel in this process",
      "the program cukiln-nvrtc beside libcukiln.so, to compile in its place",
      "one that is missing or fails",
      "install cukiln again, or write __restrict__ in that library's kernels in place of the "
      "option"));
}

}  // namespace

NvrtcResult run_nvrtc(NvrtcJob job) {
  static std::atomic<bool> is_busy = false;
  if (std::ranges::count(job.options, kRestrict) != 0 || is_busy.exchange(true)) {
    if (std::optional<NvrtcResult> result = run_elsewhere(job)) return std::move(*result);
    // The option only allows faster code.
    std::erase(job.options, kRestrict);
    return run_here_if_sound(job);
  }
  const auto release = [](std::atomic<bool>* flag) { *flag = false; };
  const std::unique_ptr<std::atomic<bool>, decltype(release)> turn(&is_busy);
  return run_here_if_sound(job);
}

void serve_nvrtc(const std::string& library, const std::filesystem::path& job,
                 const std::filesystem::path& result) {
  // Once it is loaded, that is the one which counts as installed.
  if (std::string error; !SharedLibrary::open(library, error)) throw Error(error);
  write_to(result, run_here(Json::from_cbor(read_file(job).value_or("")).get<NvrtcJob>()));
}

}  // namespace cukiln::detail::cuda
