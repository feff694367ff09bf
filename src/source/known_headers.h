#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace cukiln::detail {

enum class HeaderKind : std::uint8_t {
  /// The user's own: it must be found.
  kUser,
  /// Of C, C++, the system or a host library. It is left out, unless the user has one of that name.
  kStandard,
  /// Of PyTorch or of CUDA's host side. The prelude stands in for it.
  kReplaced,
  /// Device code that comes with the CUDA toolkit.
  kToolkit,
};

HeaderKind kind_of_header(std::string_view name);

/// Whether it is of a host library that neither the system nor CUDA brings.
bool is_optional(std::string_view header);

bool is_pytorchs(std::string_view header);

bool defines_assert(std::string_view header);

/// The headers of C and C++ that a library may ask for.
std::vector<std::string_view> standard_headers();

/// The name, or `prefix*`, that code must mention to need this toolkit header. Empty if any code
/// may.
std::string_view name_that_needs(std::string_view toolkit_header);

}  // namespace cukiln::detail
