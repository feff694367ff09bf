#include "host/launch.h"

#include "backend/cuda/memory.h"
#include "backend/extent.h"
#include "cukiln/error.h"
#include "host/uses.h"
#include "runtime/checked_launch.h"
#include "runtime/debug.h"
#include "runtime/launch_limits.h"
#include "signature/refusal.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

// NOLINTNEXTLINE(performance-no-int-to-ptr): the word may be one.
std::optional<cuda::Memory> locate(std::uintptr_t word) {
  return cuda::locate(reinterpret_cast<const void*>(word));
}

Device choose_device(HostLibrary& library, const Stub& stub, void** arguments) {
  if (!library.has_gpu()) return Device::cpu();
  std::optional<Device> found;
  std::size_t unknown = 0;
  for_words(stub.layouts(), arguments, [&](const Place& /*place*/, std::uintptr_t word) {
    const Block* block = library.memory().find(word);
    if (block == nullptr) ++unknown;
    if (block != nullptr && (!found || found->type == DeviceType::kCpu)) found = block->device;
  });
  // An address may be from an earlier call. Else only the driver knows of it.
  if (unknown != 0 && found.value_or(Device::cpu()).type == DeviceType::kCpu) {
    for_words(stub.layouts(), arguments, [&](const Place& /*place*/, std::uintptr_t word) {
      const std::optional<cuda::Memory> memory =
          library.memory().find(word) == nullptr ? locate(word) : std::nullopt;
      if (memory) found = Device::cuda(memory->gpu ? *memory->gpu : library.current_gpu());
    });
  }
  return found ? *found : library.usual_device();
}

void require_no_cpu_tensor(HostLibrary& library, const Variant& variant, void** arguments) {
  const Signature& signature = variant.signature;
  for (std::size_t index = 0; index < signature.parameters.size(); ++index) {
    if (!signature.parameters[index].takes_tensor()) continue;
    const Block* block = library.memory().find(word_at(arguments, {index}));
    // A GPU can read pinned memory.
    if (block == nullptr || block->device.type != DeviceType::kCpu || locate(block->region.begin))
      continue;
    throw LaunchError(
        explain(introduce(signature.kernel, index, signature.parameters[index].declared),
                concat("memory on ", to_string(variant.device), ", as other arguments have"),
                "a tensor on the CPU",
                "put all tensors on one device; a factory with no options makes one on the CPU"));
  }
}

void require_declared_writes(HostLibrary& library, Stub& stub, Device device, void** arguments) {
  std::vector<Place> places;
  for_words(stub.layouts(), arguments, [&](const Place& place, std::uintptr_t word) {
    if (library.memory().find(word) != nullptr) places.push_back(place);
  });
  const std::vector<Use>& uses = uses_for(library, stub, device, places);
  for (std::size_t index = 0; index < places.size(); ++index) {
    if (uses[index] == Use::kWritten)
      library.require_writable(word_at(arguments, places[index]), stub.name());
  }
}

void run_with_checks(HostLibrary& library, const Variant& variant, const Launch& launch) {
  const std::vector<Parameter>& parameters = variant.signature.parameters;
  Checks checks{.tensors = std::vector<Region>(parameters.size()),
                .globals = library.memory().regions_on(variant.device)};
  std::vector<Argument> arguments(parameters.size(), nullptr);
  // Other threads may add to what the library knows while this one waits.
  std::deque<Block> blocks;
  for (std::size_t index = 0; index < parameters.size(); ++index) {
    if (!parameters[index].takes_tensor()) {
      checks.values.push_back(Region::at(launch.arguments[index], parameters[index].size, false));
    } else if (const Block* found = library.memory().find(word_at(launch.arguments, {index}))) {
      const Block& block = blocks.emplace_back(*found);
      checks.tensors[index] = block.region;
      arguments[index] = TensorView{*static_cast<void**>(launch.arguments[index]), block.dtype,
                                    block.device, block.sizes, block.strides};
    } else if (word_at(launch.arguments, {index}) != 0) {
      // Such as a vector's memory. Nothing is known of its bounds.
      checks.tensors[index] = {
          .begin = kNullPages, .size = std::size_t{1} << 62, .is_writable = true};
    }
  }
  library.compile([&] { run_checked(library.module(), variant, arguments, launch, checks); });
}

}  // namespace

const Variant& variant_on(HostLibrary& library, abi::Kernel& kernel, Device device) {
  Stub& stub = library.stub_of(kernel);
  if (const Variant* ready = stub.find(device)) return *ready;
  Variant made;
  library.compile([&] { made = stub.prepare(library.module(), device); });
  return stub.add(std::move(made));
}

const std::vector<Use>& uses_for(HostLibrary& library, Stub& stub, Device device,
                                 const std::vector<Place>& places) {
  auto key = std::pair(device.type, places);
  if (const auto known = stub.uses.find(key); known != stub.uses.end()) return known->second;
  std::vector<Use> uses;
  library.compile(
      [&] { uses = uses_at(library.module(), stub.instance(), target_for(device), places); });
  return stub.uses.try_emplace(std::move(key), std::move(uses)).first->second;
}

Geometry geometry_of(const Stub& stub, const abi::Launch& launch) {
  const auto extent = [](const unsigned* sizes) { return Dim3(sizes[0], sizes[1], sizes[2]); };
  Geometry made{{.grid = extent(launch.grid),
                 .block = extent(launch.block),
                 .shared_bytes = static_cast<std::int64_t>(launch.shared_bytes)}};
  if (volume(extent(launch.cluster)) > 1) made.cluster = extent(launch.cluster);
  if (check_launch_limits(stub.name(), made.config, made.cluster)) return made;
  throw LaunchError(explain(concat(stub.name(), "(): the launch failed"),
                            "a grid that is not empty", as_tuple(made.config.grid),
                            "return before the launch where there is nothing to do"));
}

void launch_for_host(HostLibrary& library, abi::Kernel& kernel, const abi::Launch& launch,
                     void** arguments) {
  Stub& stub = library.stub_of(kernel);
  auto [config, cluster] = geometry_of(stub, launch);
  const Device device = choose_device(library, stub, arguments);
  const Variant& variant = variant_on(library, kernel, device);
  if (device.type == DeviceType::kCuda) {
    require_no_cpu_tensor(library, variant, arguments);
    config.stream = launch.stream != nullptr ? launch.stream : library.stream_0(device.index);
  } else {
    config.cpu_threads = library.cpu_threads();
  }
  if (!library.read_only.empty()) require_declared_writes(library, stub, device, arguments);
  library.note_launch(device);
  const Launch packed{.kernel = stub.name(),
                      .config = config,
                      .cooperative = variant.cooperative || launch.is_cooperative,
                      .cluster = cluster,
                      .arguments = arguments,
                      .max_child_launches = library.max_child_launches,
                      .overlap = launch.overlaps};
  if (is_debugging()) return run_with_checks(library, variant, packed);
  if (device.type == DeviceType::kCuda) return variant.program->launch(packed);
  library.wait([&] { variant.program->launch(packed); });
}

}  // namespace cukiln::detail
