#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace cukiln::detail {

/// Among `Flags::compiler`, it names a target with a suffix, such as `sm_90a`, for a device that
/// fits.
constexpr std::string_view kArchitectureFlag = "--gpu-architecture=";

/// The user's compiler flags, sorted by who acts on them.
struct Flags {
  /// `#define` and `#undef` lines that come before the source.
  std::string directives;
  std::vector<std::filesystem::path> include_dirs;
  /// Those of `-isystem`.
  std::vector<std::filesystem::path> system_dirs;
  /// What the compiler gets, in NVRTC's long spelling.
  std::vector<std::string> compiler;
  int standard = 17;
};

/// Reads flags as nvcc or NVRTC spell them, and drops those that cannot change a kernel. Throws
/// `ArgumentError` for one that it does not know, or cannot apply.
Flags read_flags(std::span<const std::string> flags);

/// In the order of a compiler's search: those of the system last, also where `-I` names them too.
std::vector<std::filesystem::path> folders_to_search(const Flags& flags);

/// The line `#define name value`. Throws `ArgumentError` unless that is one line, and one macro.
std::string define_line(std::string_view name, std::string_view value);

}  // namespace cukiln::detail
