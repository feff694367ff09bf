#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/library.h"
#include "runtime/kernel_state.h"
#include "stored/archive.h"

// Compiles ahead what a launch, a module or a library may need on other machines. Each function
// throws `CompileError` for a kernel that does not compile for one of the targets.

namespace cukiln::detail {

/// For names such as "sm_90" and "cpu". Throws for none, and for one that cannot be compiled for.
std::vector<Target> targets_named(std::span<const std::string> architectures);

/// What a launch with these arguments builds.
void build_ahead(const KernelState& kernel, std::span<const Argument> arguments,
                 std::span<const Target> targets);

/// Its kernels that are no templates, all else that it has built so far, and its globals.
void build_ahead(ModuleState& module, std::span<const Target> targets);

/// A template whose arguments are all given. Any other kernel is left to its module.
void build_ahead(const KernelState& kernel, std::span<const Target> targets);

/// Every instance that the started library could launch.
void build_ahead(const HostLibrary& library, std::span<const Target> targets);

}  // namespace cukiln::detail
