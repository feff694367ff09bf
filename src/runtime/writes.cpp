#include "runtime/writes.h"

#include "backend/cpu/writes.h"
#include "backend/cuda/writes.h"
#include "cukiln/error.h"
#include "runtime/questions.h"
#include "signature/refusal.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

bool is_writable(const Parameter& parameter) {
  return parameter.takes_tensor() && !parameter.element.is_const;
}

std::vector<Place> places_of(std::span<Parameter* const> parameters) {
  std::vector<Place> places;
  for (const Parameter* parameter : parameters) places.push_back(parameter->place);
  return places;
}

/// The compiler takes `a + (b - a)` to point into `a`.
bool subtracts_pointers(const PointerTricks& tricks, std::span<Parameter* const> tensors) {
  const auto is_tensor = [&](const std::string& name) {
    return std::ranges::any_of(tensors, [&](const Parameter* each) {
      return each->declared.name == name || each->declared.name.ends_with('.' + name);
    });
  };
  return std::ranges::any_of(tricks.differences, [&](const auto& sides) {
    return is_tensor(sides.first) && is_tensor(sides.second);
  });
}

/// The probe takes a compile of its own, so this leaves in `tensors` only those worth asking about.
std::vector<Use> uses_on_cpu(ModuleState& module, const Instance& instance, const Build& build,
                             std::vector<Parameter*>& tensors) {
  const auto writable =
      std::ranges::count_if(tensors, [](const Parameter* each) { return is_writable(*each); });
  std::erase_if(tensors, [&](const Parameter* each) { return each->place.loads != 1; });
  const bool doubts_const =
      build.tricks.may_drop_const &&
      std::ranges::any_of(tensors, [](const Parameter* each) { return each->element.is_const; });
  if ((writable < 2 && !doubts_const) || tensors.empty() || tensors.size() > kMostProbedPlaces ||
      build.launches_children || subtracts_pointers(build.tricks, tensors))
    return {};
  try {
    const Build& probe = ask(module, instance, build, Question::Kind::kWrites, places_of(tensors));
    return read_write_probe(probe.compiled, tensors.size());
  } catch (const CompileError&) {
    return {};  // Nothing is proved.
  }
}

/// A kernel can cast `const` away, but one that writes nothing else has most likely been misnamed.
void require_plausible_writes(const Signature& signature) {
  const std::vector<Parameter>& parameters = signature.parameters;
  const auto first = std::ranges::find_if(parameters, &Parameter::written);
  if (first == parameters.end() || std::ranges::none_of(parameters, is_writable) ||
      std::ranges::any_of(
          parameters, [&](const Parameter& each) { return each.written && is_writable(each); })) {
    return;
  }
  Slot{signature, static_cast<std::size_t>(first - parameters.begin())}.refuse(
      "writes= to name the kernel's outputs", "only const parameters, and none of the others",
      "name the pointers that the kernel writes");
}

std::string paths_in(const Signature& signature) {
  constexpr std::size_t kMostListed = 20;
  std::vector<std::string_view> paths;
  for (const Parameter& each : signature.parameters) {
    if (each.takes_tensor() && paths.size() < kMostListed) paths.emplace_back(each.declared.name);
  }
  return join(paths);
}

}  // namespace

std::vector<Use> uses_of(ModuleState& module, const Instance& instance, const Build& build,
                         std::span<Parameter> parameters) {
  std::vector<Parameter*> tensors;
  for (Parameter& parameter : parameters) {
    if (parameter.takes_tensor()) tensors.push_back(&parameter);
  }
  const std::vector<Use> found = build.target.type == DeviceType::kCuda
                                     ? cuda::find_uses(build.compiled, places_of(tensors))
                                     : uses_on_cpu(module, instance, build, tensors);
  std::vector<Use> uses(parameters.size());
  for (std::size_t index = 0; index < found.size(); ++index)
    uses[static_cast<std::size_t>(tensors[index] - parameters.data())] = found[index];
  return uses;
}

void find_writes(ModuleState& module, const Instance& instance, const Build& build,
                 Signature& signature) {
  std::vector<Parameter> found = signature.parameters;
  const std::vector<Use> uses = uses_of(module, instance, build, found);
  for (std::size_t index = 0; index < uses.size(); ++index) {
    if (uses[index] == Use::kUnknown) continue;
    found[index].written = uses[index] == Use::kWritten;
    found[index].is_in_doubt = false;
  }
  // A graph deletes a launch that writes nothing, though its kernel may print.
  const bool writes_writable = std::ranges::any_of(
      found, [](const Parameter& each) { return each.written && is_writable(each); });
  for (std::size_t index = 0; index < found.size(); ++index) {
    Parameter& parameter = signature.parameters[index];
    if (!writes_writable && is_writable(parameter)) continue;
    signature.writes_are_found |= parameter.written != found[index].written;
    parameter = std::move(found[index]);
  }
  signature.writes_are_guessed &=
      std::ranges::count_if(signature.parameters, &Parameter::written) > 1 &&
      std::ranges::any_of(signature.parameters, &Parameter::is_in_doubt);
}

void overrule_writes(const std::vector<std::string>& names, Signature& signature) {
  signature.lacks_const = signature.writes_are_guessed = false;
  for (Parameter& parameter : signature.parameters)
    parameter.written = parameter.is_in_doubt = false;
  for (const std::size_t index : tensors_named(signature, "writes", names)) {
    Parameter& parameter = signature.parameters[index];
    // The name of a struct does not overrule the `const` of its fields.
    parameter.written =
        !parameter.element.is_const || std::ranges::count(names, parameter.declared.name) != 0;
  }
  require_plausible_writes(signature);
}

std::vector<std::size_t> tensors_named(const Signature& signature, std::string_view setting,
                                       const std::vector<std::string>& names) {
  std::vector<std::size_t> indices;
  for (const std::string& name : names) {
    const std::size_t before = indices.size();
    for (std::size_t index = 0; index < signature.parameters.size(); ++index) {
      const Parameter& parameter = signature.parameters[index];
      if (!is_part_of(parameter.declared.name, name)) continue;
      if (parameter.takes_tensor()) {
        indices.push_back(index);
      } else if (parameter.declared.name == name) {
        Slot{signature, index}.refuse(concat("a pointer or a view, as ", setting, "= names it"),
                                      "a parameter passed by value",
                                      concat("leave it out of ", setting, '='));
      }
    }
    // A parameter's own name was checked when it was set, and its list may be empty.
    if (indices.size() != before || root_of(name) == name) continue;
    throw ArgumentError(explain(concat(signature.kernel, "(): ", setting, "= names no tensor"),
                                "one of " + paths_in(signature), concat('\'', name, '\''),
                                "check the name"));
  }
  return indices;
}

}  // namespace cukiln::detail
