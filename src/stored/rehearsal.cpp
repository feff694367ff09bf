#include "stored/rehearsal.h"

#include <cstring>

#include "backend/cuda/memory.h"
#include "cukiln/error.h"
#include "signature/refusal.h"
#include "support/text.h"
#include "translate/scan.h"

namespace cukiln::detail {
namespace {

[[noreturn]] void refuse(const KernelState& kernel, std::string_view expected, std::string_view got,
                         std::string_view fix) {
  throw Error(
      explain(concat("a launch of ", kernel.declaration().name, "() cannot be recorded in a graph"),
              expected, got, fix));
}

bool has_address_in(std::span<const std::byte> bytes) {
  constexpr std::uint64_t kLowest = std::uint64_t{1} << 16;
  constexpr std::uint64_t kHighest = std::uint64_t{1} << 57;
  for (std::size_t at = 0; at + sizeof(void*) <= bytes.size(); at += sizeof(void*)) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bytes[at], sizeof word);
    if (word >= kLowest && word < kHighest) return true;
  }
  return false;
}

/// A graph's compiler knows no order between launches that share nothing but a global.
void require_own_state(const KernelState& kernel, const Target& target, const GlobalUse& global) {
  ModuleState& module = *kernel.module();
  const KernelDeclaration& own = kernel.declaration();
  const auto translated = [&](const KernelDeclaration& each) {
    return translate(module.bundle(), instance_of(each), target);
  };
  Unit unit = translated(own).unit;
  Names& reached = unit.names;
  for (Unit& other : unit.others) reached.merge(other.names);
  for (const std::string& name : module.contents().each_kernel()) {
    std::vector<GlobalUse> uses;
    try {
      const KernelDeclaration& other = module.find_kernel(name);
      const bool is_sibling = other.name == own.name && other.overload != own.overload;
      if (!is_sibling && reached.contains(other.name.substr(other.name.rfind(':') + 1))) continue;
      uses = translated(other).globals;
    } catch (const CompileError&) {
      continue;  // It cannot run, and so writes nothing.
    }
    if (std::ranges::count(uses, global.name, &GlobalUse::name) == 0) continue;
    refuse(kernel, "a kernel that shares state through tensors alone",
           concat("the __device__ variable '", global.name, "', which ", name, "() uses too"),
           "pass that state as a tensor argument, or make the variable const");
  }
}

}  // namespace

std::optional<std::size_t> find_addresses(const Signature& signature,
                                          std::span<const Argument> arguments) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Element& element = signature.parameters[index].element;
    const auto* value = std::get_if<Bytes>(&arguments[index]);
    const bool is_table = element.kind == Element::Kind::kAddress &&
                          std::holds_alternative<TensorView>(arguments[index]);
    if (is_table || (value != nullptr && element.may_hold_address && has_address_in(value->bytes)))
      return index;
  }
  return std::nullopt;
}

Device device_to_rehearse(const KernelState& kernel, std::span<const Argument> arguments) {
  Device device = kernel.device_for(arguments).value_or(Device::cpu());
  device.index = std::max(device.index, 0);
  return device;
}

Rehearsal rehearse(const KernelState& kernel, std::span<const Argument> arguments, Device device) {
  const Target target = target_for(device);
  const Instance instance = kernel.instance_for(arguments);
  const Build& build = kernel.module()->build(instance, target);
  Rehearsal rehearsal{build, kernel.signature_of(build, instance, arguments), target};
  const BoundArguments checked(rehearsal.signature, arguments, {device, cuda::is_pinned});
  return rehearsal;
}

bool require_recordable(const KernelState& kernel, const Rehearsal& rehearsal,
                        std::span<const Argument> arguments) {
  if (const std::optional<std::size_t> index = find_addresses(rehearsal.signature, arguments)) {
    Slot{rehearsal.signature, *index}.refuse(
        "tensors, as this launch is being recorded in a graph",
        "addresses, which mean nothing when the graph runs again",
        "pass the tensors themselves, in a list for a table or in a dict for a struct");
  }
  bool writes = false;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Slot slot{rehearsal.signature, index};
    const auto* tensor = std::get_if<TensorView>(&arguments[index]);
    if (tensor == nullptr || !slot.parameter().takes_tensor()) continue;
    writes |= slot.parameter().written;
    if (tensor->is_foreign || tensor->device.type != rehearsal.target.type) {
      slot.refuse("a tensor on the launch's device, as this launch is being recorded in a graph",
                  describe(*tensor), "make one of it with torch.as_tensor() or .to()");
    }
  }
  if (!writes) {
    refuse(kernel, "a launch that writes a tensor: graphs delete any other", "one that writes none",
           "give the kernel an output, check writes=, or launch it outside the model");
  }
  bool has_state = rehearsal.build.unshared_state.has_value();
  for (const GlobalUse& global : rehearsal.build.globals) {
    if (global.sharing != GlobalDeclaration::Sharing::kReferenced) continue;
    require_own_state(kernel, rehearsal.target, global);
    has_state = true;
  }
  if (const std::optional<std::string> name =
          kernel.module()->globals().freeze(rehearsal.build.globals)) {
    refuse(kernel, "a kernel whose values all come from its source and its arguments",
           concat("the global '", *name, "', which set_global() set, and a graph would not hold"),
           "pass that value as a tensor argument");
  }
  return has_state;
}

}  // namespace cukiln::detail
