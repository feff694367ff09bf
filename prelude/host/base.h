// What every source of host code starts with. It takes the place of common/core.cuh.
// when: always
#pragma once

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <initializer_list>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <utility>
#include <vector>

#include "../common/torch_macros.cuh"
#include "../common/torch_namespaces.cuh"
#include "abi.h"

namespace cukiln::host {

inline abi::Host* host = nullptr;

inline const abi::Table& table() { return *host->table; }

template <bool Condition>
using If = std::enable_if_t<Condition, int>;

}  // namespace cukiln::host

namespace c10 {
using std::make_optional;
using std::nullopt;
using std::nullopt_t;
using std::optional;
using std::string_view;
}  // namespace c10
