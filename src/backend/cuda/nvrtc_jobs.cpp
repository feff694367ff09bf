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

namespace cukiln::detail::cuda {

// NOLINTBEGIN(misc-use-internal-linkage): the library finds them by their argument's namespace.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NvrtcJob, source, file, has_standard_headers, names, options)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NvrtcResult, is_built, log, cubin, ptx, lowered)
// NOLINTEND(misc-use-internal-linkage)

namespace {

using Json = nlohmann::json;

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

}  // namespace

NvrtcResult run_nvrtc(const NvrtcJob& job) {
  static std::atomic<bool> is_busy = false;
  if (is_busy.exchange(true)) {
    std::optional<NvrtcResult> result = run_elsewhere(job);
    return result ? std::move(*result) : run_here(job);
  }
  const auto release = [](std::atomic<bool>* flag) { *flag = false; };
  const std::unique_ptr<std::atomic<bool>, decltype(release)> turn(&is_busy);
  return run_here(job);
}

void serve_nvrtc(const std::string& library, const std::filesystem::path& job,
                 const std::filesystem::path& result) {
  // Once it is loaded, that is the one which counts as installed.
  if (std::string error; !SharedLibrary::open(library, error)) throw Error(error);
  write_to(result, run_here(Json::from_cbor(read_file(job).value_or("")).get<NvrtcJob>()));
}

}  // namespace cukiln::detail::cuda
