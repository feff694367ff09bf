#include "backend/backend.h"

#include <charconv>

#include "backend/cuda/adapt.h"
#include "backend/cuda/checked_program.h"
#include "backend/cuda/checks/ptx_checks.h"
#include "backend/cuda/gpu.h"
#include "backend/cuda/includes.h"
#include "backend/cuda/link.h"
#include "backend/cuda/nvrtc.h"
#include "backend/cuda/program.h"
#include "backend/cuda/toolkit.h"
#include "cukiln/error.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

/// A cubin loads with any driver of its own major version, or a later one.
void require_driver_for(int nvrtc_version) {
  const int version = cuda_driver_version();
  if (version / 1000 >= nvrtc_version / 1000) return;
  throw LaunchError(explain(
      "the NVIDIA driver is too old for the installed NVRTC",
      concat("a driver for CUDA ", nvrtc_version / 1000), concat("one for CUDA ", version / 1000),
      concat("install a newer driver, or a PyTorch built for CUDA ", version / 1000)));
}

class CudaBackend final : public Backend {
 public:
  Target target(Device device) override {
    return cuda_target(concat("sm_", cuda::Gpu::at(device.index).capability()));
  }

  void adapt(Draft& draft, Unit& unit) override { cuda::adapt_for_nvrtc(draft, unit); }

  std::string include_lines(std::string_view header, const Names& names) override {
    return cuda::include_lines(header, names);
  }

  std::string compiler_identity(const Unit& unit) override {
    std::string identity = cuda::nvrtc_identity(unit);
    for (const Unit& other : unit.others) identity += cuda::nvrtc_identity(other);
    if (unit.is_checked) identity += cuda::kChecksVersion;
    return unit.is_relocatable ? identity + cuda::linker_identity() : identity;
  }

  std::vector<std::string> texts(const Unit& unit) override {
    std::vector<std::string> texts = {unit.text};
    for (const Unit& other : unit.others) texts.push_back(other.text);
    return texts;
  }

  Compiled compile(const Unit& unit, std::vector<std::string>& further) override {
    return unit.is_relocatable ? cuda::compile_and_link(unit, further)
                               : cuda::compile_with_nvrtc(unit, further);
  }

  std::unique_ptr<Program> load(const Compiled& compiled, Device device) override {
    require_driver_for(cuda::installed_nvrtc_version().value_or(0));
    return cuda::load_program(compiled, cuda::Gpu::at(device.index));
  }

  std::unique_ptr<Program> load_checked(const Compiled& compiled, Device device) override {
    return cuda::load_checked_program(compiled, cuda::Gpu::at(device.index));
  }

  bool is_capturing(Device device, void* stream) override {
    return cuda::Gpu::at(device.index).is_capturing(stream);
  }

  void copy(Device device, void* to, const void* from, std::size_t bytes) override {
    cuda::Gpu::at(device.index).copy(to, from, bytes);
  }

  void wait(Device device, void* stream) override {
    cuda::Gpu& gpu = cuda::Gpu::at(device.index);
    gpu.wait(stream, concat("finish the work on cuda:", device.index));
    gpu.children().check();
  }

  void synchronize(Device device) override {
    cuda::Gpu& gpu = cuda::Gpu::at(device.index);
    gpu.synchronize();
    gpu.children().check();
  }
};

}  // namespace

Target cuda_target(std::string_view arch) {
  const char* end = arch.data() + arch.size();
  int capability = 0;
  const char* suffix =
      arch.starts_with("sm_") ? std::from_chars(arch.data() + 3, end, capability).ptr : end;
  if (capability <= 0 || capability > 9999 ||
      !is_one_of(std::string_view(suffix, end), {"", "a", "f"})) {
    throw ArgumentError(explain("that is no GPU architecture",
                                "a name such as \"sm_90\" or \"sm_90a\"", concat('"', arch, '"'),
                                "for compute capability 8.6, write \"sm_86\""));
  }
  return {DeviceType::kCuda, std::string(arch), 10 * capability,
          cuda::installed_nvrtc_version().value_or(Target().cuda_version)};
}

int cuda_driver_version() {
  int version = 0;
  cuda::check(cuda::driver().version(&version), "read the driver's version");
  return version;
}

Backend& cuda_backend() {
  static auto& backend = *new CudaBackend;
  return backend;
}

}  // namespace cukiln::detail
