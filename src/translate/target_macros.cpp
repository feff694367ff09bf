#include "translate/target_macros.h"

#include "backend/cuda/toolkit.h"
#include "cukiln/error.h"
#include "source/flags.h"
#include "source/prelude.h"
#include "support/text.h"

namespace cukiln::detail {

Target typical_target() { return {.type = DeviceType::kCuda, .arch = "sm_90", .cuda_arch = 900}; }

std::vector<Target> other_targets() {
  std::vector<Target> targets = {cpu_backend().target(Device::cpu())};
  for (const int capability : {75, 80, 86, 89, 90, 100, 103, 110, 120, 121}) {
    targets.push_back({.type = DeviceType::kCuda,
                       .arch = concat("sm_", capability, capability >= 90 ? "a" : ""),
                       .cuda_arch = 10 * capability,
                       .cuda_version = installed_cuda_version()});
  }
  return targets;
}

Target with_suffix(const Bundle& bundle, Target target) {
  if (target.type != DeviceType::kCuda || target.arch != concat("sm_", target.cuda_arch / 10))
    return target;
  const auto asks = [&](int capability, char suffix) {
    return std::ranges::count(bundle.flags, concat(kArchitectureFlag, "sm_", capability, suffix)) !=
           0;
  };
  if (bundle.flags.empty()) return target;
  // Code for a family runs on its later members too.
  char suffix = asks(target.cuda_arch / 10, 'a') ? 'a' : 0;
  for (int member = target.cuda_arch / 100 * 10; suffix == 0 && member <= target.cuda_arch / 10;
       ++member)
    suffix = asks(member, 'f') ? 'f' : 0;
  if (suffix != 0) target.arch += suffix;
  return target;
}

int installed_cuda_version() {
  return cuda::installed_nvrtc_version().value_or(Target().cuda_version);
}

std::vector<TargetMacro> macros_of(const Target& target) {
  const bool on_host = target.side == Side::kHost;
  const bool on_cpu = !on_host && target.type == DeviceType::kCpu;
  const auto only_if = [](bool holds, int value) {
    return holds ? std::optional(value) : std::nullopt;
  };
  const bool is_specific = target.arch.ends_with('a');
  const auto feature = [&](int arch) {
    return only_if(is_specific && target.cuda_arch == arch, 1);
  };
  return {{"__CUDA_ARCH_LIST__",
           only_if(target.is_cuda, on_host ? typical_target().cuda_arch : target.cuda_arch)},
          {"__CUDA_ARCH_SPECIFIC__", only_if(is_specific, target.cuda_arch)},
          {"__CUDA_ARCH_FAMILY_SPECIFIC__",
           only_if(is_specific || target.arch.ends_with('f'), target.cuda_arch)},
          {"__CUDA_ARCH_FEAT_SM90_ALL", feature(900)},
          {"__CUDA_ARCH_FEAT_SM100_ALL", feature(1000)},
          {"__CUDA_ARCH_FEAT_SM101_ALL", feature(1010)},
          {"__CUDA_ARCH_FEAT_SM103_ALL", feature(1030)},
          {"__CUDA_ARCH_FEAT_SM110_ALL", feature(1100)},
          {"__CUDA_ARCH_FEAT_SM120_ALL", feature(1200)},
          {"__CUDA_ARCH_FEAT_SM121_ALL", feature(1210)},
          {"__CUDA_ARCH__", only_if(!on_host, target.cuda_arch)},
          {"__CUDACC__", only_if(target.is_cuda, 1)},
          {"__NVCC__", only_if(target.is_cuda, 1)},
          {"__CUDACC_VER_MAJOR__", only_if(target.is_cuda, target.cuda_version / 1000)},
          {"__CUDACC_VER_MINOR__", only_if(target.is_cuda, target.cuda_version % 1000 / 10)},
          {"CUDA_VERSION", target.cuda_version},
          {"CUDART_VERSION", target.cuda_version},
          {"__CUDACC_RTC__", only_if(!on_host && !on_cpu, 1)},
          {"CUKILN_CPU", only_if(on_cpu, 1)}};
}

std::string predefined_macros(const Bundle& bundle, const Target& target) {
  std::string text;
  const auto define = [&](std::string_view name, const auto& value) {
    text += concat("#define ", name, ' ', value, '\n');
  };
  // Whatever depends on the target belongs in `macros_of`, or one's scan would serve for another.
  for (const auto& [name, value] : macros_of(target)) {
    if (value) define(name, *value);
  }
  define("__cplusplus", bundle.standard == 20 ? 202002 : 201703);
  if (target.is_cuda) define("CUDA_DOUBLE_MATH_FUNCTIONS", 1);
  if (target.is_cuda) define("__NVCC_DIAG_PRAGMA_SUPPORT__", 1);
  if (std::ranges::count(bundle.flags, "--device-debug") != 0) define("__CUDACC_DEBUG__", 1);
  // Headers that host compilers read too define these as nothing, under #ifndef.
  for (const char* mark : {"__global__", "__device__", "__host__", "__shared__", "__constant__"})
    define(mark, mark);
  return concat(text, prelude_file("common/torch_macros.cuh"), bundle.directives);
}

}  // namespace cukiln::detail
