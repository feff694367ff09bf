#pragma once

#include <vector>

#include "translate/translate.h"

namespace cukiln::detail {

/// Gives each kernel, whose body is erased, that of a stub, and makes each `<<<>>>` a call of one.
/// The compiler then resolves overloads, deduces templates and converts arguments, as under nvcc.
/// Returns the kernels that are no templates.
std::vector<Instance> write_stubs(Draft& draft, const Scan& scan);

/// Lists the twin of each `__device__` or `__constant__` variable that is `kept`. Other sources
/// have variables of the `repeated` names too.
void list_symbols(Draft& draft, const Scan& scan, const std::vector<bool>& kept,
                  const Names& repeated);

}  // namespace cukiln::detail
