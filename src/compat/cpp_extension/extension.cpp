#include "compat/cpp_extension/extension.h"

#include "cache/cache.h"
#include "compat/cpp_extension/host_flags.h"
#include "host/build.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

Bundle bundle_of(const ExtensionSources& sources, const ExtensionFlags& flags,
                 const std::vector<std::filesystem::path>& linked = {}) {
  const Options options{.flags = flags.bundle, .link = linked};
  return sources.paths.empty() ? make_bundle(sources.text, options, sources.name)
                               : load_bundle(sources.paths, options);
}

std::string key_of(const Bundle& bundle, const std::vector<std::string>& host_flags) {
  const std::string settings =
      concat(bundle.standard, join(bundle.flags), ';', join(host_flags), ';', bundle.directives);
  std::vector<std::string_view> parts = {settings};
  for (const SourceFile& file : bundle.files) parts.emplace_back(file.text);
  for (const LinkedFile& file : bundle.linked) parts.emplace_back(file.bytes);
  return cache_key(parts);
}

}  // namespace

Extension::Extension(const ExtensionSources& cxx, const ExtensionSources& cuda,
                     const ExtensionLinks& links) {
  require_needless_link_flags(links.flags);
  const ExtensionFlags cxx_flags = sort_cxx_flags(cxx.flags);
  const ExtensionFlags cuda_flags = sort_nvcc_flags(cuda.flags);
  settings = {.flags = cuda_flags.host,
              .plain_flags = cxx_flags.host,
              .finds_openmp = false,
              .offers_functions = false,
              .linked = links.host_files,
              .links_cuda = links.needs_cuda};
  if (!cxx.text.empty() || !cxx.paths.empty()) settings.plain = bundle_of(cxx, cxx_flags);
  module = std::make_shared<ModuleState>(bundle_of(cuda, cuda_flags, links.device_files));
}

std::string Extension::key() const {
  return key_of(module->bundle(), settings.flags) + key_of_linked(settings) +
         (settings.plain ? key_of(*settings.plain, settings.plain_flags) : "");
}

}  // namespace cukiln::detail
