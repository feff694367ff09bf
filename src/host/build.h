#pragma once

#include <span>
#include <string>

#include "host/text/host_text.h"

namespace cukiln::detail {

/// The bytes of a shared library: from the disk cache, or compiled and put there. Throws
/// `CompileError`, with lines from `bundles`.
std::string build_host(const HostText& text, const HostSettings& settings,
                       std::span<const Bundle* const> bundles);

/// Text that changes with any of the files that `settings` link.
std::string key_of_linked(const HostSettings& settings);

}  // namespace cukiln::detail
