#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/module_state.h"

// Which of a signature's tensors are written. It starts with all that are not `const`.

namespace cukiln::detail {

/// What the compiled code does to the tensor of each of `parameters`.
std::vector<Use> uses_of(ModuleState& module, const Instance& instance, const Build& build,
                         std::span<Parameter> parameters);

/// Corrects that by the compiled code: a pointer with no `const` is written unless that proves it
/// is not, and one with `const` only if that proves it is.
void find_writes(ModuleState& module, const Instance& instance, const Build& build,
                 Signature& signature);

/// Sets it to the tensors that `writes=` names.
void overrule_writes(const std::vector<std::string>& names, Signature& signature);

/// The indices of the tensors that a setting names, by themselves or by their struct or list.
std::vector<std::size_t> tensors_named(const Signature& signature, std::string_view setting,
                                       const std::vector<std::string>& names);

}  // namespace cukiln::detail
