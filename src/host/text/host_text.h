#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "translate/translate.h"

namespace cukiln::detail {

/// What a module's host code is built with, beyond its bundle.
struct HostSettings {
  /// PyTorch's native_functions.yaml.
  std::filesystem::path schemas;
  /// Further sources, of plain C++, that have macros and headers of their own.
  std::optional<Bundle> plain;
  /// The host compiler's flags for the module's sources, and for those of `plain`.
  std::vector<std::string> flags;
  std::vector<std::string> plain_flags;
  /// OpenMP is on for a source that uses it, whatever its flags say.
  bool finds_openmp = true;
  /// Where no source has a binding, Python gets the free functions. Else that is an error.
  bool offers_functions = true;
  /// Objects and libraries of host code, by their absolute paths.
  std::vector<std::string> linked;
  /// They call CUDA's real runtime.
  bool links_cuda = false;
};

/// What the host compiler gets for one source.
struct HostUnit {
  std::string file;
  std::string text;
  std::vector<std::string> flags;
};

/// A module's host code, ready for the compiler.
///
/// Bundle -> Scan (a source, as the host sees it) -> HostText -> a library's bytes -> HostLibrary.
struct HostText {
  std::vector<HostUnit> units;
  /// The kernels that are no templates. Only the built library knows the others' instances.
  std::vector<Instance> kernels;
  bool needs_openmp = false;
  /// It may call cukiln from threads of its own.
  bool has_threads = false;
  /// The first of its variables that outlive a call and may change. Empty for none.
  std::string state;
  /// It may write a variable of the kernels'.
  bool writes_symbols = false;
};

/// Throws `CompileError` for a construct that cukiln cannot give host code.
HostText translate_host(const Bundle& bundle, const HostSettings& settings);

/// False where host code surely has no function `name` for Python, or with no name none at all. It
/// compiles nothing.
bool may_have_function(const Bundle& bundle, std::string_view name);

}  // namespace cukiln::detail
