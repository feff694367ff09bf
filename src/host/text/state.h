#pragma once

#include <string>
#include <vector>

#include "translate/scan.h"

namespace cukiln::detail {

/// The name of a variable in which host code may keep something from one call to the next, or
/// nothing. `kept` tells which of the scan's declarations are in the draft.
std::string find_state(const Draft& draft, const Scan& scan, const std::vector<bool>& kept);

}  // namespace cukiln::detail
