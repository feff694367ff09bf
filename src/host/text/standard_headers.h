#pragma once

#include <string>

#include "source/draft.h"

namespace cukiln::detail {

/// PyTorch's headers bring most of the standard library, and sources count on that. These are the
/// `#include` lines for the parts that `draft` names. Unless the compiler or the build
/// `adds_headers`, only the source's own tell whether `sqrt` and `abs` take a float outside `std`.
std::string standard_includes_for(const Draft& draft, bool adds_headers);

}  // namespace cukiln::detail
