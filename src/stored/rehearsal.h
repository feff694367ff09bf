#pragma once

#include <optional>
#include <span>

#include "runtime/kernel_state.h"

namespace cukiln::detail {

/// A launch whose arguments were checked, but that did not run.
struct Rehearsal {
  const Build& build;
  Signature signature;
  Target target;
};

/// The first of some checked arguments that holds addresses: a `T**`, or a struct with a pointer.
std::optional<std::size_t> find_addresses(const Signature& signature,
                                          std::span<const Argument> arguments);

/// The device of the tensors or of the settings, else the CPU.
Device device_to_rehearse(const KernelState& kernel, std::span<const Argument> arguments);

/// Checks arguments as a launch on `device` would, with no need for that device or for memory
/// behind the tensors.
Rehearsal rehearse(const KernelState& kernel, std::span<const Argument> arguments, Device device);

/// Throws `Error` if a graph could not replay the launch to the same effect. From here on, the
/// globals that it uses cannot be set. Returns whether it keeps state between launches.
bool require_recordable(const KernelState& kernel, const Rehearsal& rehearsal,
                        std::span<const Argument> arguments);

}  // namespace cukiln::detail
