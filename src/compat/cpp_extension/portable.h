#pragma once

#include <span>
#include <string>
#include <string_view>

#include "host/library.h"
#include "stored/host_document.h"

// An extension that is built ahead, as one file for every Python and PyTorch.

namespace cukiln::detail {

/// The bytes of a shared library that Python imports as `name`. It holds the started `library`,
/// binaries of its kernels for `targets`, and its sources.
std::string write_portable(const HostLibrary& library, const std::string& name, bool has_operators,
                           std::span<const Target> targets);

/// From the archive in such a file, which must stay loaded. It reads no source.
StoredLibrary read_portable(std::string_view archive);

}  // namespace cukiln::detail
