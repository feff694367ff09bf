#include "stored/binaries.h"

#include <algorithm>
#include <set>

#include "backend/cuda/toolkit.h"
#include "stored/build_entry.h"
#include "stored/json.h"
#include "support/processor.h"
#include "translate/target_macros.h"

namespace cukiln::detail {
namespace {

constexpr std::string_view kContents = "contents";

enum class Fit : std::uint8_t { kNone, kPtx, kEarlier, kSame };

Fit fit_of(const Target& built, const Target& device) {
  if (built.cuda_arch == device.cuda_arch)
    return built.arch.starts_with(device.arch) ? Fit::kSame : Fit::kNone;
  if (built.cuda_arch > device.cuda_arch || built.arch.ends_with('a')) return Fit::kNone;
  if (built.cuda_arch / 100 == device.cuda_arch / 100) return Fit::kEarlier;
  return built.arch.ends_with('f') ? Fit::kNone : Fit::kPtx;
}

/// A driver loads machine code of its own major version of CUDA, and no PTX of a later CUDA.
bool driver_loads(const Build& build, Fit fit) {
  if (gpu_count() == 0) return true;
  const int unit = fit == Fit::kPtx ? 10 : 1000;
  return cuda_driver_version() / unit >= build.target.cuda_version / unit;
}

}  // namespace

Binaries::Binaries(Archive archive) : archive_(std::move(archive)) {
  read_document(archive_.at(kContents), [&](const Json& json) {
    json.at("architectures").get_to(architectures_);
    json.at("is_wheel").get_to(is_wheel_);
  });
  for (const std::string& arch : architectures_) {
    if (arch.starts_with("sm_")) gpus_.push_back(cuda_target(arch));
  }
  std::ranges::sort(gpus_, std::greater(),
                    [](const Target& each) { return std::tie(each.cuda_arch, each.arch); });
}

std::optional<Build> Binaries::find_build(std::string_view scope, const Instance& instance,
                                          const Target& target) const {
  const auto find = [&](std::string_view arch) -> std::optional<StoredBuild> {
    const auto entry = archive_.find(name_of_entry(arch, scope, instance));
    return entry ? std::optional(read_build(*entry, instance, arch)) : std::nullopt;
  };
  if (instance.is_checked) return std::nullopt;
  if (target.type == DeviceType::kCpu) {
    std::optional<StoredBuild> stored =
        runs_portable_code() ? find(kPortableProcessor) : std::nullopt;
    return stored ? std::optional(std::move(stored->build)) : std::nullopt;
  }
  for (const Target& built : gpus_) {
    const Fit fit = fit_of(built, target);
    if (fit == Fit::kNone || (fit != Fit::kSame && !is_wheel_ && cuda::installed_nvrtc_version()))
      continue;
    std::optional<StoredBuild> stored = find(built.arch);
    if (!stored || (fit == Fit::kPtx && !stored->is_whole) || !driver_loads(stored->build, fit))
      continue;
    if (fit == Fit::kPtx) stored->build.compiled.code = stored->build.compiled.ptx;
    return std::move(stored->build);
  }
  return std::nullopt;
}

ArchiveEntries entries_for(ModuleState& module, std::span<const Target> targets, bool is_wheel) {
  ArchiveEntries entries;
  std::set<std::string> architectures;
  for (const Target& target : targets)
    architectures.insert(with_suffix(module.bundle(), target).arch);
  for (ModuleState* each : module.family()) {
    for (const auto& [instance, build] : each->builds()) {
      const std::string arch = with_suffix(module.bundle(), build->target).arch;
      if (!instance.is_checked && architectures.contains(arch))
        entries[name_of_entry(arch, each->scope(), instance)] = write_build(*build, each->bundle());
    }
  }
  entries[std::string(kContents)] =
      dump({{"architectures", architectures}, {"is_wheel", is_wheel}});
  return entries;
}

}  // namespace cukiln::detail
