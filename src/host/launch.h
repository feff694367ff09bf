#pragma once

#include "host/library.h"

namespace cukiln::detail {

struct Geometry {
  LaunchConfig config;
  std::optional<Dim3> cluster;
};

/// Throws `LaunchError` for one that no device takes. It has no stream yet.
Geometry geometry_of(const Stub& stub, const abi::Launch& launch);

/// As `uses_at`, which is asked once.
const std::vector<Use>& uses_for(HostLibrary& library, Stub& stub, Device device,
                                 const std::vector<Place>& places);

/// The kernel, compiled and loaded for `device`.
const Variant& variant_on(HostLibrary& library, abi::Kernel& kernel, Device device);

/// Launches where the arguments point. The host compiler has checked and packed them already, so
/// this is the end of the launch sequence alone. As under nvcc, no version counter moves.
void launch_for_host(HostLibrary& library, abi::Kernel& kernel, const abi::Launch& launch,
                     void** arguments);

}  // namespace cukiln::detail
