#pragma once

#include <memory>

#include "host/library.h"
#include "stored/archive.h"

// A built library of host code, as entries of an archive.

namespace cukiln::detail {

void add_host_binary(ArchiveEntries& entries, const HostCode& code);

/// The one that `module` carries for this kind of processor, or null.
std::shared_ptr<const HostCode> find_host_binary(const std::shared_ptr<ModuleState>& module,
                                                 const HostSettings& settings);

}  // namespace cukiln::detail
