#include "runtime/checked_launch.h"

#include <mutex>

#include "cukiln/error.h"
#include "runtime/findings.h"
#include "signature/layout.h"
#include "signature/packing.h"
#include "support/log.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

/// A pointer may reach all that overlaps its tensor, and a missing `const` allows a write there.
void allow_overlaps(const Signature& signature, std::vector<Region>& tensors) {
  for (std::size_t index = 0; index < tensors.size(); ++index) {
    Region& own = tensors[index];
    own.is_writable |=
        !signature.parameters[index].element.is_const &&
        std::ranges::any_of(tensors, [&](const Region& other) {
          return other.is_writable && other.begin < own.end() && own.begin < other.end();
        });
  }
}

Checks checks_for(const Signature& signature, BoundArguments& bound) {
  const std::span<const Argument> arguments = bound.given();
  Checks checks{.tensors = std::vector<Region>(arguments.size())};
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Parameter& parameter = signature.parameters[index];
    if (!parameter.takes_tensor()) {
      checks.values.push_back(Region::at(&bound.bytes()[parameter.offset], parameter.size, false));
    } else if (const auto* tensor = std::get_if<TensorView>(&arguments[index])) {
      // A write through `const` is most likely a mistake, unless `writes=` names it.
      const bool is_cast = parameter.element.is_const && signature.writes_are_found;
      checks.tensors[index] = region_of(*tensor, parameter.written && !is_cast);
    }
  }
  if (signature.writes_are_found) allow_overlaps(signature, checks.tensors);
  if (!signature.packing) return checks;
  const std::span<std::byte> tables = bound.bytes().subspan(signature.packing->tables_offset);
  checks.values = {Region::at(bound.bytes().data(), signature.packing->tables_offset, false)};
  checks.tables = Region::at(tables.data(), tables.size(), true);
  std::vector<std::size_t>& placed = checks.placed.emplace();
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Parameter& parameter = signature.parameters[index];
    if (parameter.takes_tensor() && parameter.place.loads == 1) placed.push_back(index);
  }
  return checks;
}

}  // namespace

Region region_of(const TensorView& tensor, bool is_written) {
  Region region = Region::at(tensor.data, 0, is_written);
  if (element_count(tensor) == 0) return region;
  region.size = size_of(tensor.dtype);
  for (std::size_t dimension = 0; dimension < tensor.sizes.size(); ++dimension) {
    const std::int64_t step = stride_of(tensor, dimension);
    const std::size_t reach =
        static_cast<std::size_t>((tensor.sizes[dimension] - 1) * std::abs(step)) *
        size_of(tensor.dtype);
    region.size += reach;
    if (step < 0) region.begin -= reach;
  }
  return region;
}

void run_checked(ModuleState& module, const Variant& variant, BoundArguments& arguments,
                 Launch launch) {
  run_checked(module, variant, arguments.given(), launch, checks_for(variant.signature, arguments));
}

void run_checked(ModuleState& module, const Variant& variant, std::span<const Argument> arguments,
                 Launch launch, Checks checks) {
  if (backend_for(variant.device.type).is_capturing(variant.device, launch.config.stream)) {
    // Nothing runs yet, and the graph is replayed with no call that could wait or raise.
    static std::once_flag warned;
    std::call_once(warned, [&] {
      print_to_stderr(concat("debug mode does not check ", launch.kernel,
                             "() or any other launch inside a CUDA graph; run them once outside"));
    });
    return variant.program->launch(launch);
  }
  Instance instance = variant.instance;
  instance.is_checked = true;
  // The CPU's checks go by addresses alone.
  if (checks.placed && variant.device.type == DeviceType::kCuda) {
    std::vector<Place>& places = instance.places.emplace();
    for (const std::size_t index : *checks.placed)
      places.push_back(variant.signature.parameters[index].place);
  }
  Program& program = module.program(instance, variant.device);
  for (const Global& global : module.globals().places(variant.device))
    checks.globals.push_back(Region::at(global.address, global.size, true));
  launch.checks = &checks;
  try {
    program.launch(launch);
  } catch (const Finding& finding) {
    throw LaunchError(describe(finding, {variant.signature, arguments, checks, module.bundle()}));
  }
}

}  // namespace cukiln::detail
