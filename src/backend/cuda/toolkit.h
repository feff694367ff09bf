#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cukiln::detail::cuda {

/// An installed NVRTC, found without opening it.
struct Nvrtc {
  std::filesystem::path library;
  /// The library that NVRTC opens by name when it first compiles. Empty if it is not beside it.
  std::filesystem::path builtins;
  /// As `CUDA_VERSION` spells it: 13000.
  int version = 0;
};

/// "13.0" for 13000.
std::string version_text(int version);

/// The folders in which a `lib` or an `include` of CUDA may be, most fitting first: PyTorch's
/// `nvidia` wheels, conda, `CUDA_HOME`, the system.
std::vector<std::filesystem::path> toolkit_roots();

/// The NVRTC in the first of `roots` that has one. Throws `CompileError` that says what to install.
Nvrtc find_nvrtc(const std::vector<std::filesystem::path>& roots);

/// The NVRTC that the process has loaded, else the first under `toolkit_roots()`.
const Nvrtc& installed_nvrtc();

/// Its version, or nothing where there is none.
std::optional<int> installed_nvrtc_version();

/// These two are of the major version of `installed_nvrtc()`, from beside it if they are there.
/// Empty where there is none.
const std::filesystem::path& installed_linker();
const std::filesystem::path& installed_device_runtime();

/// `toolkit_roots()`, for a message.
std::string searched_roots();

/// The folders with CUDA's headers, those beside `installed_nvrtc()` first.
const std::vector<std::filesystem::path>& header_folders();

/// The same, and those of CUDA's other libraries. With no NVRTC installed, none.
const std::vector<std::filesystem::path>& all_header_folders();

}  // namespace cukiln::detail::cuda
