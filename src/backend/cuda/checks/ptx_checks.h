#pragma once

#include <span>
#include <string_view>

#include "backend/backend.h"

namespace cukiln::detail::cuda {

/// Part of a checked build's cache key: change it with the code that `add_checks` writes.
inline constexpr std::string_view kChecksVersion = "checks 5";

/// Puts debug mode's checks in the PTX of a program's objects, of which the first holds the kernel.
///
/// A thread that fails one fills in the `Report` and exits before it does harm, so the GPU's
/// context lives on.
void add_checks(std::span<Compiled> objects, const Unit& unit);

/// The most registers that checked code may take, so that all launches of the plain code still fit.
/// 0 for no limit.
int checked_register_limit(std::span<const Compiled> objects);

}  // namespace cukiln::detail::cuda
