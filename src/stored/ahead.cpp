#include "stored/ahead.h"

#include <algorithm>
#include <set>

#include "backend/cuda/nvrtc.h"
#include "cukiln/error.h"
#include "host/side_by_side.h"
#include "runtime/questions.h"
#include "runtime/writes.h"
#include "support/processor.h"
#include "support/text.h"
#include "translate/scan.h"

namespace cukiln::detail {
namespace {

using Kind = Question::Kind;

enum class Launcher : bool { kHostCode, kPython };

/// A global or a value may be there on one kind of device only.
void build_if_there(ModuleState& module, const Instance& instance, const Target& target) {
  try {
    module.build(instance, target);
  } catch (const CompileError& error) {
    std::ignore = error;
  }
}

void build_one(ModuleState& module, Instance instance, const Target& target, Launcher launcher) {
  if (instance.is_global || instance.asks(Kind::kValue))
    return build_if_there(module, instance, target);
  if (scan_of(module.bundle(), instance.source, target)->declarations_of(instance.name).empty())
    return;
  const std::optional<Question> question = std::exchange(instance.question, std::nullopt);
  const std::optional<std::vector<Place>> places = std::exchange(instance.places, std::nullopt);
  const Build& build = module.build(instance, target);
  const bool is_cpu = target.type == DeviceType::kCpu;
  if (question && (is_cpu || question->kind != Kind::kWrites)) {
    ask(module, instance, build, question->kind, places);
  } else if (is_cpu && launcher == Launcher::kPython) {
    Signature signature = build.signature;
    find_writes(module, instance, build, signature);
  }
}

void build_all(ModuleState& module, std::set<Instance> wanted, std::span<const Target> targets,
               Launcher launcher) {
  for (const GlobalDeclaration& global : module.contents().globals())
    wanted.insert({.name = global.name, .is_global = true, .source = global.source});
  const std::vector<Instance> instances(wanted.begin(), wanted.end());
  side_by_side(instances.size() * targets.size(), [&](std::size_t index) {
    build_one(module, instances[index / targets.size()], targets[index % targets.size()], launcher);
  });
}

}  // namespace

std::vector<Target> targets_named(std::span<const std::string> architectures) {
  if (architectures.empty()) {
    throw ArgumentError(explain("there is nothing to compile for",
                                "names such as \"sm_90\" and \"cpu\"", "none",
                                "name each architecture that it is to run on"));
  }
  std::vector<Target> targets;
  for (const std::string& arch : std::set(architectures.begin(), architectures.end())) {
    if (arch == "cpu") {
      targets.emplace_back(cpu_backend().target(Device::cpu())).arch = kPortableProcessor;
    } else {
      cuda::require_supported(targets.emplace_back(cuda_target(arch)));
    }
  }
  return targets;
}

void build_ahead(const KernelState& kernel, std::span<const Argument> arguments,
                 std::span<const Target> targets) {
  const Instance instance = kernel.instance_for(arguments);
  side_by_side(targets.size(), [&](std::size_t index) {
    kernel.signature_of(kernel.module()->build(instance, targets[index]), instance, arguments);
  });
}

void build_ahead(ModuleState& module, std::span<const Target> targets) {
  for (ModuleState* each : module.family()) {
    std::set<Instance> wanted;
    for (const auto& [instance, build] : each->builds()) {
      if (!instance.is_checked) wanted.insert(instance);
    }
    // A child is there for the kernels that were launched through it.
    if (each != &module && wanted.empty()) continue;
    for (const std::string& name :
         each == &module ? module.contents().each_kernel() : std::vector<std::string>()) {
      const KernelDeclaration& kernel = module.find_kernel(name);
      if (!kernel.is_template) wanted.insert(instance_of(kernel));
    }
    build_all(*each, std::move(wanted), targets, Launcher::kPython);
  }
}

void build_ahead(const KernelState& kernel, std::span<const Target> targets) {
  if (kernel.overloads() != nullptr || !kernel.whole().is_template) return;
  std::optional<Instance> instance;
  try {
    instance = kernel.specialized_instance();
  } catch (const Error&) {
    return;
  }
  build_all(*kernel.module(), {*instance}, targets, Launcher::kPython);
}

void build_ahead(const HostLibrary& library, std::span<const Target> targets) {
  std::set<Instance> wanted;
  for (const abi::Kernel* kernel = library.kernels; kernel != nullptr; kernel = kernel->next)
    wanted.insert(instance_of(*kernel));
  build_all(library.module(), std::move(wanted), targets, Launcher::kHostCode);
}

}  // namespace cukiln::detail
