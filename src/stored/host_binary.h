#pragma once

#include <memory>
#include <optional>

#include "host/library.h"
#include "stored/archive.h"

// A built library of host code, as entries of an archive.

namespace cukiln::detail {

/// With the processor that kernels are built ahead for in the place of `-march=native`. Null if the
/// flags have no such thing.
std::optional<HostSettings> for_other_machines(HostSettings settings);

void add_host_binary(ArchiveEntries& entries, const HostCode& code);

/// The one that `module` carries for this kind of processor, or null.
std::shared_ptr<const HostCode> find_host_binary(const std::shared_ptr<ModuleState>& module,
                                                 const HostSettings& settings);

}  // namespace cukiln::detail
