#include <cstring>
#include <new>

#include "backend/cuda/memory.h"
#include "host/runtime_calls.h"

namespace cukiln::detail {
namespace {

using namespace cuda_status;

/// That of CUDA's allocations.
constexpr std::align_val_t kAlignment{256};

int allocate_on_gpu(void** address, std::size_t bytes, abi::Memory kind) {
  constexpr unsigned kForAllStreams = 1;
  switch (kind) {
    case abi::Memory::kPinned: return cuda::driver().allocate_pinned(address, bytes, 0);
    case abi::Memory::kManaged:
      return cuda::driver_extras().allocate_managed(address, bytes, kForAllStreams);
    default: return cuda::driver_extras().allocate(address, bytes);
  }
}

int allocate(HostLibrary& library, void** address, std::size_t bytes, abi::Memory kind) {
  *address = nullptr;
  if (bytes == 0) return kSuccess;
  if (!library.has_gpu()) {
    *address = ::operator new(bytes, kAlignment, std::nothrow);
    if (*address == nullptr) return kOutOfMemory;
  } else if (const int status =
                 on_gpu(library, [&] { return allocate_on_gpu(address, bytes, kind); })) {
    return status;
  }
  library.memory().add_allocation(
      *address, bytes, library.has_gpu() ? Device::cuda(library.current_gpu()) : Device::cpu());
  return kSuccess;
}

int release(HostLibrary& library, void* address) {
  if (address == nullptr) return kSuccess;
  if (!library.memory().remove_allocation(address)) return kInvalidValue;
  if (!library.has_gpu()) {
    ::operator delete(address, kAlignment);
    return kSuccess;
  }
  return on_gpu(library, [&] {
    // Each of the two refuses the other's memory.
    const int status = cuda::driver_extras().release(address);
    return status == kInvalidValue ? cuda::driver_extras().release_pinned(address) : status;
  });
}

int fill(HostLibrary& library, void* to, int byte, std::size_t bytes, void* stream) {
  if (bytes == 0) return kSuccess;
  if (to == nullptr) return kInvalidValue;
  library.require_writable(reinterpret_cast<std::uintptr_t>(to), "cudaMemset");
  if (is_reached_by_gpu(library, to)) {
    return on_stream(library, stream, [&](void* on) {
      return cuda::driver_extras().fill(to, static_cast<unsigned char>(byte), bytes, on);
    });
  }
  std::memset(to, byte, bytes);
  return kSuccess;
}

}  // namespace

bool is_reached_by_gpu(HostLibrary& library, const void* address) {
  if (!library.has_gpu()) return false;
  const Block* block = library.memory().find(address);
  return (block != nullptr && block->device.type == DeviceType::kCuda) || cuda::locate(address);
}

int copy_memory(HostLibrary& library, void* to, const void* from, std::size_t bytes, void* stream,
                bool waits) {
  if (bytes == 0) return kSuccess;
  if (to == nullptr || from == nullptr) return kInvalidValue;
  library.require_writable(reinterpret_cast<std::uintptr_t>(to), "cudaMemcpy");
  if (!is_reached_by_gpu(library, to) && !is_reached_by_gpu(library, from)) {
    std::memmove(to, from, bytes);
    return kSuccess;
  }
  return on_stream(library, stream, [&](void* on) {
    const int status = cuda::driver().copy(to, from, bytes, on);
    return status == kSuccess && waits ? cuda::driver().synchronize_stream(on) : status;
  });
}

void add_memory_calls(abi::Runtime& calls) {
  calls.allocate = runtime_entry<allocate>;
  calls.release = runtime_entry<release>;
  calls.copy = runtime_entry<copy_memory>;
  calls.fill = runtime_entry<fill>;
}

}  // namespace cukiln::detail
