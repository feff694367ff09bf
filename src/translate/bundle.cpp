#include "translate/bundle.h"

#include "cukiln/error.h"
#include "source/flags.h"
#include "source/header_search.h"
#include "support/files.h"
#include "support/text.h"
#include "translate/scan.h"
#include "translate/target_macros.h"

namespace cukiln::detail {

namespace {

bool is_source(const std::filesystem::path& path) {
  return is_one_of(path.extension().string(),
                   {".cu", ".cuh", ".h", ".hpp", ".c", ".cc", ".cpp", ".cxx"});
}

void add_binary(Bundle& bundle, const std::filesystem::path& path) {
  std::optional<std::string> bytes = read_file(path);
  if (!bytes) {
    std::error_code ignored;
    throw CompileError(
        explain(concat("cannot read ", path.string()), "a file to link",
                concat("no readable file at ", std::filesystem::absolute(path, ignored).string()),
                "check the path: a relative one starts at the current folder"));
  }
  LinkedFile file{path.filename().string(), std::move(*bytes)};
  // A file that can never link is refused now, and not at some later launch.
  format_of(file);
  if (std::ranges::count(bundle.linked, file) == 0) bundle.linked.push_back(std::move(file));
}

void find_computed_headers(const Bundle& bundle, std::size_t source, HeaderSearch& search) {
  if (!scan_of(bundle, source, typical_target(), &search)->source.has_computed_include) return;
  // Libraries pick such a header by CUDA's version.
  Target installed = typical_target();
  installed.cuda_version = installed_cuda_version();
  try {
    scan_of(bundle, source, installed, &search);
  } catch (const CompileError&) {
    return;  // A launch on such a device says so.
  }
}

template <typename AddSources>
Bundle gather(const Options& options, AddSources add_sources) {
  Flags flags = read_flags(options.flags);
  Bundle bundle{
      .directives = flags.directives, .flags = flags.compiler, .standard = flags.standard};
  for (const auto& [name, value] : options.defines) bundle.directives += define_line(name, value);
  flags.include_dirs.insert(flags.include_dirs.begin(), options.include_dirs.begin(),
                            options.include_dirs.end());

  HeaderSearch search(bundle.files, options.headers, folders_to_search(flags));
  add_sources(search);
  const std::size_t own_sources = bundle.files.size();
  for (const std::filesystem::path& path : options.link) {
    if (is_source(path)) {
      search.add_path(path);
    } else {
      add_binary(bundle, path);
    }
  }
  bundle.source_count = bundle.files.size();
  bundle.linked_source_count = bundle.source_count - own_sources;
  search.add_included_headers();
  // This finds the headers that a macro names, and reports a missing one with the places searched.
  for (std::size_t source = 0; source < bundle.source_count; ++source) {
    find_computed_headers(bundle, source, search);
  }
  search.add_included_headers();
  return bundle;
}

}  // namespace

bool has_implicit_headers(const Bundle& bundle) {
  return contains(bundle.directives, "TORCH_API_INCLUDE_EXTENSION_H") &&
         !contains(bundle.directives, "CUKILN_NO_IMPLICIT_HEADERS");
}

Bundle make_bundle(std::string_view source, const Options& options, std::string_view name) {
  return gather(options, [&](HeaderSearch& search) { search.add_text(name, source); });
}

Bundle load_bundle(std::span<const std::filesystem::path> paths, const Options& options) {
  if (paths.empty())
    throw ArgumentError(
        explain("there is nothing to load", "the paths of .cu files", "none", "pass at least one"));
  return gather(options, [&](HeaderSearch& search) {
    for (const std::filesystem::path& path : paths) {
      if (is_one_of(path.extension().string(), {".o", ".a", ".so", ".ptx", ".cubin", ".fatbin"})) {
        throw ArgumentError(explain(concat("cannot load ", path.string()), "CUDA source",
                                    "compiled code",
                                    "pass it in link=, with a source that declares what it holds"));
      }
      search.add_path(path);
    }
  });
}

}  // namespace cukiln::detail
