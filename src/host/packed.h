#pragma once

#include <memory>
#include <span>

#include "host/dry_run.h"

// Makes a graph's launch of one whose arguments host code has packed.

namespace cukiln::detail {

struct PackedAddress {
  Place place;
  bool is_written = false;
};

/// The kernel that stands for `instance`, and needs no tensor to settle it.
Kernel kernel_for(const std::shared_ptr<ModuleState>& module, const Instance& instance);

/// `addresses` are in the order of their places.
PackedLaunch pack(const Kernel& kernel, const LaunchConfig& config,
                  std::span<const abi::Layout> layouts, void** arguments,
                  std::span<const PackedAddress> addresses);

/// A copy of `count` bytes, or with no `from` a fill.
PackedLaunch pack_bytes(void* to, const void* from, int byte, std::size_t count);

}  // namespace cukiln::detail
