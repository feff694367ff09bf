#include <cstdio>
#include <map>

#include "backend/backend.h"
#include "backend/cpu/worker.h"
#include "host/launch.h"
#include "host/runtime_calls.h"
#include "support/processor.h"
#include "support/thread_pool.h"

namespace cukiln::detail {
namespace {

using namespace cuda_status;

constexpr int kSharedBytes = 48 << 10;
constexpr int kMostThreads = 1024;

int count_of(const HostLibrary& library) { return library.has_gpu() ? gpu_count() : 1; }
bool exists(const HostLibrary& library, int index) {
  return index >= 0 && index < count_of(library);
}

int device_count(HostLibrary& library, int* count) {
  *count = library.has_gpu() || library.takes_cpu_for_cuda ? count_of(library) : 0;
  return *count > 0 ? kSuccess : kNoDevice;
}

int device(HostLibrary& library, int* index) {
  *index = library.has_gpu() ? library.current_gpu() : 0;
  return kSuccess;
}

int set_device(HostLibrary& library, int index) {
  // That is the index of a CPU tensor's device.
  if (index == -1 && library.usual_device().type == DeviceType::kCpu) return kSuccess;
  if (library.has_gpu() && index == library.current_gpu()) return kSuccess;
  if (!exists(library, index)) return kInvalidDevice;
  if (library.has_gpu()) library.set_gpu(index);
  return kSuccess;
}

/// The limits of the CPU backend, by the codes of prelude/host/cuda_devices.h.
int attribute_of_cpu(int attribute) {
  constexpr int kMostShared = kMaxSharedBytes;
  const std::map<int, int> values = {
      {1, kMostThreads}, {2, kMostThreads}, {3, kMostThreads}, {4, 64},
      {5, 2147483647},   {6, 65535},        {7, 65535},        {8, kSharedBytes},
      {9, 65536},        {10, 32},          {12, 65536},       {16, core_count()},
      {37, 64},          {38, 1 << 20},     {39, 2048},        {75, 8},
      {76, 0},           {81, kMostShared}, {82, 65536},       {95, 1},
      {97, kMostShared}, {106, 32}};
  return values.at(attribute);
}

int device_attribute(HostLibrary& library, int* value, int attribute, int index) {
  if (!exists(library, index)) return kInvalidDevice;
  *value = library.has_gpu()
               ? cuda::Gpu::at(index).attribute(static_cast<cuda::DeviceAttribute>(attribute))
               : attribute_of_cpu(attribute);
  return kSuccess;
}

int device_name(HostLibrary& library, char* name, int room, int index) {
  if (library.has_gpu()) return cuda::driver().device_name(name, room, index);
  (void)std::snprintf(name, static_cast<std::size_t>(room), "CPU");
  return kSuccess;
}

int memory_size(HostLibrary& library, std::size_t* free, std::size_t* total, int index) {
  std::size_t unasked = 0;
  if (free == nullptr) free = &unasked;
  if (!library.has_gpu()) {
    *free = *total = physical_memory();
    return kSuccess;
  }
  const cuda::Gpu::Scope scope(cuda::Gpu::at(index >= 0 ? index : library.current_gpu()));
  const cuda::OutsideCapture outside;
  return cuda::driver_extras().memory_size(free, total);
}

constexpr int kPendingLaunches = static_cast<int>(cuda::Limit::kPendingLaunches);

int limit(HostLibrary& library, std::size_t* value, int which) {
  if (library.has_gpu())
    return on_gpu(library,
                  [&] { return cuda::driver().limit(value, static_cast<cuda::Limit>(which)); });
  *value =
      library.max_child_launches > 0 ? static_cast<std::size_t>(library.max_child_launches) : 2048;
  return which == kPendingLaunches ? kSuccess : kUnsupportedLimit;
}

int set_limit(HostLibrary& library, int which, std::size_t value) {
  if (which == kPendingLaunches) library.max_child_launches = static_cast<std::int64_t>(value);
  if (!library.has_gpu()) return kSuccess;
  return on_gpu(library,
                [&] { return cuda::driver().set_limit(static_cast<cuda::Limit>(which), value); });
}

/// The driver's handle of the kernel, or null on the CPU.
cuda::FunctionHandle function_of(HostLibrary& library, abi::Kernel& kernel) {
  return static_cast<cuda::FunctionHandle>(
      variant_on(library, kernel, library.usual_device()).program->function());
}

int attribute_of_cpu_kernel(cuda::FunctionAttribute which) {
  switch (which) {
    case cuda::FunctionAttribute::kMaxThreads: return kMostThreads;
    case cuda::FunctionAttribute::kMaxDynamicSharedBytes: return kMaxSharedBytes;
    case cuda::FunctionAttribute::kPtxVersion:
    case cuda::FunctionAttribute::kBinaryVersion:
      return cpu_backend().target(Device::cpu()).cuda_arch / 10;
    default: return 0;
  }
}

int kernel_attribute(HostLibrary& library, int* value, int attribute, abi::Kernel* kernel) {
  if (kernel == nullptr) return kInvalidFunction;
  const auto which = static_cast<cuda::FunctionAttribute>(attribute);
  if (auto* function = function_of(library, *kernel))
    return on_gpu(library,
                  [&] { return cuda::driver().function_attribute(value, which, function); });
  *value = attribute_of_cpu_kernel(which);
  return kSuccess;
}

int set_kernel_attribute(HostLibrary& library, abi::Kernel* kernel, int attribute, int value) {
  if (kernel == nullptr) return kInvalidFunction;
  const auto which = static_cast<cuda::FunctionAttribute>(attribute);
  const bool is_size = which == cuda::FunctionAttribute::kMaxDynamicSharedBytes;
  auto* function = function_of(library, *kernel);
  if (function == nullptr) return is_size && value > kMaxSharedBytes ? kInvalidValue : kSuccess;
  return on_gpu(library, [&] {
    // A launch raises this limit by itself, and counts on it not to fall.
    int allowed = -1;
    if (is_size) (void)cuda::driver().function_attribute(&allowed, which, function);
    return is_size && value <= allowed
               ? kSuccess
               : cuda::driver().set_function_attribute(function, which, value);
  });
}

int resident_blocks(HostLibrary& library, int* blocks, abi::Kernel* kernel, int threads,
                    std::size_t shared_bytes) {
  if (kernel == nullptr) return kInvalidFunction;
  if (auto* function = function_of(library, *kernel))
    return on_gpu(library, [&] {
      return cuda::driver().resident_blocks(blocks, function, threads, shared_bytes);
    });
  *blocks = threads <= kMostThreads && shared_bytes <= kMaxSharedBytes ? 1 : 0;
  return kSuccess;
}

}  // namespace

void add_device_calls(abi::Runtime& calls) {
  calls.device_count = runtime_entry<device_count>;
  calls.device = runtime_entry<device>;
  calls.set_device = runtime_entry<set_device>;
  calls.device_attribute = runtime_entry<device_attribute>;
  calls.device_name = runtime_entry<device_name>;
  calls.memory_size = runtime_entry<memory_size>;
  calls.limit = runtime_entry<limit>;
  calls.set_limit = runtime_entry<set_limit>;
  calls.kernel_attribute = runtime_entry<kernel_attribute>;
  calls.set_kernel_attribute = runtime_entry<set_kernel_attribute>;
  calls.resident_blocks = runtime_entry<resident_blocks>;
}

const abi::Runtime& runtime_calls() {
  static const abi::Runtime all = [] {
    abi::Runtime calls{};
    for (const auto add : {add_device_calls, add_foreign_calls, add_memory_calls, add_stream_calls,
                           add_symbol_calls})
      add(calls);
    return calls;
  }();
  return all;
}

}  // namespace cukiln::detail
