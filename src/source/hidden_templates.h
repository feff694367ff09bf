#pragma once

#include "source/draft.h"

namespace cukiln::detail {

/// nvcc takes `using Scan = Scan<T>;` in a class, and g++ only with the outer one's namespaces.
void qualify_hidden_templates(Draft& draft);

}  // namespace cukiln::detail
