#pragma once

#include <span>
#include <string>

#include "host/text/host_text.h"

namespace cukiln::detail {

/// The bytes of a shared library: from the disk cache, or compiled and put there. Throws
/// `CompileError`, with lines from `bundles`.
std::string build_host(const HostText& text, const HostSettings& settings,
                       std::span<const Bundle* const> bundles);

/// The bytes of a shared library of one source, which needs only the C library. It is not cached.
std::string build_plain_library(const std::string& text);

/// Text that changes with any of the files that `settings` link.
std::string key_of_linked(const HostSettings& settings);

}  // namespace cukiln::detail
