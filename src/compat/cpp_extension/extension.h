#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "host/text/host_text.h"
#include "runtime/module_state.h"

namespace cukiln::detail {

/// An extension's sources of one language: the paths of any number, else the text of one.
struct ExtensionSources {
  std::string name;
  std::string text;
  std::vector<std::filesystem::path> paths;
  std::vector<std::string> flags;
};

/// The objects and libraries that an extension links, by their paths, and its other link flags.
struct ExtensionLinks {
  std::vector<std::string> host_files;
  /// Those call CUDA's runtime.
  bool needs_cuda = false;
  /// Relocatable device code, for its kernels to call.
  std::vector<std::filesystem::path> device_files;
  std::vector<std::string> flags;
};

/// What `load` or `load_inline` was given, read as it is now, for a build with no nvcc.
struct Extension {
  /// Throws `CompileError` or `ArgumentError` for what only PyTorch's build can take.
  Extension(const ExtensionSources& cxx, const ExtensionSources& cuda, const ExtensionLinks& links);

  /// Text that changes with any source, header or flag.
  std::string key() const;

  /// The CUDA sources. The plain ones have other macros, and are in the settings.
  std::shared_ptr<ModuleState> module;
  HostSettings settings;
};

}  // namespace cukiln::detail
