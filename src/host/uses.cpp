#include "host/uses.h"

#include <algorithm>

#include "runtime/writes.h"

namespace cukiln::detail {

std::vector<Use> uses_at(ModuleState& module, const Instance& instance, const Target& target,
                         std::span<const Place> places) {
  const Build& build = module.build(instance, target);
  std::vector<Parameter> pointers;
  for (const Place& place : places) {
    const Parameter& whole = build.signature.parameters.at(place.parameter);
    const bool is_declared = whole.takes_tensor() && place.offset == 0;
    pointers.push_back(is_declared ? whole : Parameter{.kind = ParameterKind::kPointer});
    pointers.back().place = place;
  }
  std::vector<Use> uses = uses_of(module, instance, build, pointers);
  const auto is_const = [](const Parameter& each) { return each.element.is_const; };
  const bool has_one_output = std::ranges::count_if(pointers, is_const) + 1 == std::ssize(pointers);
  for (std::size_t index = 0; index < uses.size(); ++index) {
    if (uses[index] != Use::kUnknown) continue;
    if (is_const(pointers[index])) {
      uses[index] = Use::kNotWritten;
    } else if (has_one_output) {
      uses[index] = Use::kWritten;
    }
  }
  return uses;
}

}  // namespace cukiln::detail
