#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

// NVRTC compiles one source at a time in a process, however many threads call it. So a job that
// finds it busy goes to a process of its own, the program `cukiln-nvrtc` beside this library.
//
// NVRTC also never forgets `--restrict`: from then on it takes no two pointers of any kernel to
// overlap. So a job with that option gets a process of its own too, as does every job in a process
// where someone else has given it.

namespace cukiln::detail::cuda {

/// The arguments of an `NvrtcProgram`, and of its `compile`.
struct NvrtcJob {
  std::string source;
  std::string file;
  /// As in `sm_90`. One of the options says the same.
  std::string arch;
  bool has_standard_headers = false;
  std::vector<std::string> names;
  std::vector<std::string> options;
};

struct NvrtcResult {
  bool is_built = false;
  std::string log;
  std::string cubin;
  std::string ptx;
  /// For each of the job's names.
  std::map<std::string, std::string> lowered;
};

/// Where that program is missing or fails, the job waits for its turn in this process, and does
/// without `--restrict`. If NVRTC has kept that option here, it is a `CompileError`.
NvrtcResult run_nvrtc(NvrtcJob job);

/// All that the program does: it runs the job in one file, and writes the result to another.
void serve_nvrtc(const std::string& library, const std::filesystem::path& job,
                 const std::filesystem::path& result);

}  // namespace cukiln::detail::cuda
