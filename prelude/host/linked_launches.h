// The linker's `--wrap` sends the launches of objects that nvcc built through here, so that one
// which CUDA refuses raises. Those objects call CUDA's real runtime.
// when: CUKILN_LINKED
#pragma once

#include "stubs.h"

namespace cukiln::host {

int real_last_error() asm("cudaGetLastError");
const char* real_error_text(int) asm("cudaGetErrorString");

/// The symbol of each kernel, by its stub's address and by its handle.
inline std::vector<std::pair<const void*, const char*>>& linked_kernels() {
  static auto& all = *new std::vector<std::pair<const void*, const char*>>;
  return all;
}

inline const char* linked_symbol(const void* kernel) {
  for (const auto& [address, symbol] : linked_kernels()) {
    if (address == kernel) return symbol;
  }
  return "";
}

inline void refuse_linked(const void* kernel, int status, const std::string& launch) {
  real_last_error();  // Else PyTorch's next operator would report it again.
  CUKILN_CALL(void, "refuse_launch", "", false,
              emitted(linked_symbol(kernel), real_error_text(status) + launch));
}

/// How the configuration of `cudaLaunchKernelEx` starts.
struct Geometry {
  dim3 grid, block;
  size_t shared_bytes;
};

inline int checked_linked(int status, const void* kernel, const Geometry& launch) {
  const auto text = [](dim3 size) {
    return c10::str('(', size.x, ", ", size.y, ", ", size.z, ')');
  };
  if (status != 0) {
    refuse_linked(kernel, status,
                  c10::str(", for grid ", text(launch.grid), ", block ", text(launch.block),
                           " and ", launch.shared_bytes, " bytes of shared memory"));
  }
  return status;
}

}  // namespace cukiln::host

// The originals are weak, as each CUDA has only some of them.
#define CUKILN_WRAP(Result, name, ...)                                                       \
  extern "C" __attribute__((weak, visibility("default"))) Result __real_##name(__VA_ARGS__); \
  extern "C" Result __wrap_##name(__VA_ARGS__)
#define CUKILN_WRAP_LAUNCH(name)                                                      \
  CUKILN_WRAP(int, name, const void* kernel, dim3 grid, dim3 block, void** arguments, \
              size_t shared_bytes, void* stream) {                                    \
    return cukiln::host::checked_linked(                                              \
        __real_##name(kernel, grid, block, arguments, shared_bytes, stream), kernel,  \
        {grid, block, shared_bytes});                                                 \
  }
#define CUKILN_WRAP_CONFIGURED_LAUNCH(name)                                               \
  CUKILN_WRAP(int, name, const cukiln::host::Geometry* launch, const void* kernel,        \
              void** arguments) {                                                         \
    return cukiln::host::checked_linked(__real_##name(launch, kernel, arguments), kernel, \
                                        *launch);                                         \
  }

CUKILN_WRAP_LAUNCH(cudaLaunchKernel)
CUKILN_WRAP_LAUNCH(cudaLaunchKernel_ptsz)
CUKILN_WRAP_LAUNCH(__cudaLaunchKernel)
CUKILN_WRAP_LAUNCH(__cudaLaunchKernel_ptsz)
CUKILN_WRAP_LAUNCH(cudaLaunchCooperativeKernel)
CUKILN_WRAP_LAUNCH(cudaLaunchCooperativeKernel_ptsz)
CUKILN_WRAP_CONFIGURED_LAUNCH(cudaLaunchKernelExC)
CUKILN_WRAP_CONFIGURED_LAUNCH(cudaLaunchKernelExC_ptsz)

// From CUDA 13, a kernel's first launch looks up its handle, and goes on if there is none.
CUKILN_WRAP(int, __cudaGetKernel, void** handle, const void* kernel) {
  using namespace cukiln::host;
  if (const int status = __real___cudaGetKernel(handle, kernel)) refuse_linked(kernel, status, "");
  linked_kernels().emplace_back(*handle, linked_symbol(kernel));
  return 0;
}

CUKILN_WRAP(void, __cudaRegisterFunction, void** binary, const char* kernel, char* function,
            const char* symbol, int limit, void* a, void* b, void* c, void* d, void* e) {
  cukiln::host::linked_kernels().emplace_back(kernel, symbol);
  __real___cudaRegisterFunction(binary, kernel, function, symbol, limit, a, b, c, d, e);
}
