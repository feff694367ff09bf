#include "backend/cuda/toolkit.h"

#include <array>
#include <charconv>
#include <optional>

#include "cukiln/error.h"
#include "support/environment.h"
#include "support/files.h"
#include "support/shared_library.h"
#include "support/text.h"

namespace cukiln::detail::cuda {

namespace fs = std::filesystem;

namespace {

constexpr std::string_view kLibrary = "libnvrtc.so.";
constexpr std::string_view kBuiltins = "libnvrtc-builtins.so.";

constexpr std::array kLibraryFolders = {"lib64", "lib", "lib/x86_64-linux-gnu",
                                        "lib/aarch64-linux-gnu"};

bool exists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

void add_root(std::vector<fs::path>& roots, const fs::path& root) {
  const fs::path normal = (root / "").lexically_normal().parent_path();
  if (std::ranges::count(roots, normal) == 0 && exists(normal.string())) roots.push_back(normal);
}

void add_toolkit(std::vector<fs::path>& roots, const fs::path& root) {
  add_root(roots, root);
  for (const fs::path& target : entries_of(root / "targets")) add_root(roots, target);
}

/// The `site-packages` folders that hold PyTorch and cukiln, each of which has its libraries in
/// `lib`.
std::vector<fs::path> package_folders() {
  std::vector<fs::path> folders;
  for (const char* library : {"libtorch_global_deps.so", "libc10.so", "libcukiln.so"}) {
    if (const auto path = loaded_library_path(library))
      add_root(folders, path->parent_path() / "../..");
  }
  return folders;
}

/// "13.0" gives 13000.
int version_in(std::string_view text) {
  int major = 0;
  int minor = 0;
  const char* end = text.data() + text.size();
  const char* dot = std::from_chars(text.data(), end, major).ptr;
  if (dot != end) std::from_chars(dot + 1, end, minor);
  return 1000 * major + 10 * minor;
}

Nvrtc describe(const fs::path& library) {
  Nvrtc nvrtc{.library = library};
  const std::string name = library.filename().string();
  nvrtc.version = version_in(std::string_view(name).substr(std::min(kLibrary.size(), name.size())));
  const int major = nvrtc.version / 1000;
  // Asking NVRTC would mean opening it, and listing a system's library folder takes as long.
  for (int minor = 19; minor >= 0 && nvrtc.builtins.empty(); --minor) {
    const fs::path builtins = library.parent_path() / concat(kBuiltins, major, '.', minor);
    if (!exists(builtins.string())) continue;
    nvrtc.builtins = builtins;
    nvrtc.version = 1000 * major + 10 * minor;
  }
  return nvrtc;
}

/// `toolkit_roots()`, after those that belong with the NVRTC in use.
std::vector<fs::path> roots_near_nvrtc() {
  std::vector<fs::path> roots;
  const fs::path own = installed_nvrtc().library.parent_path() / "..";
  add_root(roots, own);
  // CUDA 12's wheels have one folder for each component.
  for (const char* wheel : {"cuda_runtime", "cuda_cccl", "cuda_nvcc", "nvjitlink"})
    add_root(roots, own / ".." / wheel);
  for (const fs::path& root : toolkit_roots()) add_root(roots, root);
  return roots;
}

/// The first `file` in a library folder that does not hold `foreign`.
fs::path find_library(const std::string& file, const std::string& foreign = {}) {
  for (const fs::path& root : roots_near_nvrtc()) {
    for (const char* folder : kLibraryFolders) {
      if (!exists((root / folder / file).string())) continue;
      if (foreign.empty() || !exists((root / folder / foreign).string()))
        return root / folder / file;
    }
  }
  return {};
}

}  // namespace

std::string version_text(int version) { return concat(version / 1000, '.', version % 1000 / 10); }

std::vector<fs::path> toolkit_roots() {
  std::vector<fs::path> roots;
  const std::vector<fs::path> packages = package_folders();
  for (const fs::path& folder : packages) {
    for (const char* wheel :
         {"cu13", "cuda_nvrtc", "cuda_runtime", "cuda_cccl", "cuda_nvcc", "nvjitlink", "curand"}) {
      add_root(roots, folder / "nvidia" / wheel);
    }
  }
  for (const fs::path& folder : packages) {
    const fs::path prefix = folder / "../../..";
    if (exists((prefix / "conda-meta").string())) add_toolkit(roots, prefix);
  }
  for (const char* variable : {"CONDA_PREFIX", "CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = environment(variable)) add_toolkit(roots, *root);
  }
  const std::string library_path = environment("LD_LIBRARY_PATH").value_or("");
  for (const std::string_view folder : split(library_path, ":"))
    add_root(roots, fs::path(folder) / "..");
  for (const char* root : {"/usr/local/cuda", "/opt/cuda", "/usr"}) add_toolkit(roots, root);
  return roots;
}

Nvrtc find_nvrtc(const std::vector<fs::path>& roots) {
  for (const fs::path& root : roots) {
    for (const char* folder : kLibraryFolders) {
      for (const int major : {13, 12}) {
        const fs::path library = root / folder / concat(kLibrary, major);
        if (exists(library.string())) return describe(library);
      }
    }
  }
  std::vector<std::string> searched;
  for (const fs::path& root : roots) searched.push_back(root.string());
  throw CompileError(
      explain("cannot compile for a GPU: NVRTC is not installed",
              "libnvrtc.so.13 or libnvrtc.so.12", concat("neither under ", join(searched)),
              "pip install \"cukiln[cu13]\" (or \"cukiln[cu12]\", to match PyTorch's CUDA), or set "
              "CUDA_HOME to a CUDA toolkit"));
}

const Nvrtc& installed_nvrtc() {
  static const Nvrtc nvrtc = [] {
    const std::optional<fs::path> loaded = loaded_library_path(kLibrary);
    return loaded ? describe(*loaded) : find_nvrtc(toolkit_roots());
  }();
  return nvrtc;
}

std::optional<int> installed_nvrtc_version() {
  try {
    return installed_nvrtc().version;
  } catch (const CompileError&) {
    return std::nullopt;
  }
}

const fs::path& installed_linker() {
  static const fs::path path =
      find_library(concat("libnvJitLink.so.", installed_nvrtc().version / 1000));
  return path;
}

const fs::path& installed_device_runtime() {
  // Its name has no version, but a runtime of the other CUDA beside it gives it away.
  static const fs::path path = find_library(
      "libcudadevrt.a", installed_nvrtc().version >= 13000 ? "libcudart.so.12" : "libcudart.so.13");
  return path;
}

std::string searched_roots() {
  std::vector<std::string> searched;
  for (const fs::path& root : toolkit_roots()) searched.push_back(root.string());
  return join(searched);
}

const std::vector<fs::path>& header_folders() {
  static const std::vector<fs::path> folders = [] {
    std::vector<fs::path> found;
    for (const fs::path& root : roots_near_nvrtc()) {
      for (const fs::path& folder : {root / "include" / "cccl", root / "include"}) {
        const auto has = [&](const char* header) { return exists((folder / header).string()); };
        if (has("cuda_fp16.h") || has("nv/target") || has("crt/mma.h") || has("curand_kernel.h"))
          found.push_back(folder);
      }
    }
    return found;
  }();
  return folders;
}

const std::vector<fs::path>& all_header_folders() {
  static const std::vector<fs::path> folders = [] {
    std::vector<fs::path> found;
    try {
      found = header_folders();
    } catch (const CompileError&) {
      return found;
    }
    for (const fs::path& root : toolkit_roots()) {
      const fs::path folder = root / "include";
      // The system's own folder would bring in the C library.
      if (exists(folder.string()) && !exists((folder / "features.h").string()) &&
          std::ranges::count(found, folder) == 0)
        found.push_back(folder);
    }
    return found;
  }();
  return folders;
}

}  // namespace cukiln::detail::cuda
