#pragma once

#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backend/linked_file.h"
#include "cukiln/options.h"
#include "source/sources.h"
#include "translate/kept_scans.h"

namespace cukiln::detail {

/// All that is needed to compile a module again, anywhere: it refers to no file.
///
/// The user's files and options -> Bundle -> Scan (a source) -> Selection (a kernel) -> Unit.
/// A module owns one, and a recipe stores one as text. To change one that was scanned, copy it.
struct Bundle {
  /// The sources, then the user's headers.
  std::deque<SourceFile> files;
  /// How many of `files` are sources. Each is compiled by itself.
  std::size_t source_count = 1;
  /// How many of those, at their end, came from `Options::link`. Their kernels are not listed.
  std::size_t linked_source_count = 0;
  std::vector<LinkedFile> linked;
  /// The `#define` and `#undef` lines that come before the source.
  std::string directives;
  /// In NVRTC's long spelling.
  std::vector<std::string> flags;
  int standard = 17;
  KeptScans scans;
};

/// Reads the headers that `source` includes, as they are now.
Bundle make_bundle(std::string_view source, const Options& options,
                   std::string_view name = "<source>");

/// The same for sources in files.
Bundle load_bundle(std::span<const std::filesystem::path> paths, const Options& options);

/// Whether it is of `load_inline`, which includes <torch/extension.h> for its sources.
bool has_implicit_headers(const Bundle& bundle);

}  // namespace cukiln::detail
