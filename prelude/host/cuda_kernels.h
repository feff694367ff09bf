// The calls of CUDA's runtime that take a kernel by its address.
// when: cudaFunc* cudaLaunch* cudaOccupancy* cudaSharedmem* cudaSharedMem* cudaDeviceSetCache*
// when: cudaDeviceSetShared*
#pragma once

#include "cuda_devices.h"

/// The codes are the driver's too.
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize = 8,
  cudaFuncAttributePreferredSharedMemoryCarveout = 9,
  cudaFuncAttributeNonPortableClusterSizeAllowed = 14,
};

enum cudaFuncCache {
  cudaFuncCachePreferNone,
  cudaFuncCachePreferShared,
  cudaFuncCachePreferL1,
  cudaFuncCachePreferEqual,
};

enum cudaSharedMemConfig {
  cudaSharedMemBankSizeDefault,
  cudaSharedMemBankSizeFourByte,
  cudaSharedMemBankSizeEightByte,
};

enum cudaLaunchAttributeID {
  cudaLaunchAttributeIgnore = 0,
  cudaLaunchAttributeCooperative = 2,
  cudaLaunchAttributeClusterDimension = 4,
  cudaLaunchAttributeProgrammaticStreamSerialization = 6,
};

union cudaLaunchAttributeValue {
  int cooperative;
  struct {
    unsigned x, y, z;
  } clusterDim;
  int programmaticStreamSerializationAllowed;
};

/// With the padding of CUDA's, which a list in braces has to get past too.
struct cudaLaunchAttribute {
  cudaLaunchAttributeID id;
  char pad[4];
  cudaLaunchAttributeValue val;
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
};

enum cudaSharedCarveout {
  cudaSharedmemCarveoutDefault = -1,
  cudaSharedmemCarveoutMaxL1 = 0,
  cudaSharedmemCarveoutMaxShared = 100,
};

struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};

namespace cukiln::host {

template <class T>
abi::Kernel* kernel_at(T* address) {
  // A library may have hundreds, and a call asks for one several times.
  static thread_local abi::Kernel* recent[64];
  abi::Kernel*& kernel = recent[uintptr_t(address) / 16 % 64];
  if (kernel != nullptr && kernel->address() == (const void*)address) return kernel;
  kernel = first_of<abi::Kernel>;
  while (kernel != nullptr && kernel->address() != (const void*)address) kernel = kernel->next;
  return kernel;
}

inline cudaError_t launch(abi::Kernel* kernel, Configuration&& configuration, void** arguments,
                          bool is_cooperative) {
  if (kernel == nullptr) return noted(cudaErrorInvalidDeviceFunction);
  configuration.launch.is_cooperative |= is_cooperative;
  Configuration::run(*kernel, arguments);
  return cudaSuccess;
}

}  // namespace cukiln::host

template <class T>
cudaError_t cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return cukiln::host::launch(cukiln::host::kernel_at(kernel), {grid, block, shared_bytes, stream},
                              arguments, false);
}

template <class T>
cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes = 0, cudaStream_t stream = nullptr) {
  return cukiln::host::launch(cukiln::host::kernel_at(kernel), {grid, block, shared_bytes, stream},
                              arguments, true);
}

inline cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                       void** arguments) {
  cukiln::host::Configuration made(config->gridDim, config->blockDim, config->dynamicSmemBytes,
                                   config->stream);
  for (const cudaLaunchAttribute& each : c10::ArrayRef(config->attrs, config->numAttrs)) {
    if (each.id == cudaLaunchAttributeCooperative)
      made.launch.is_cooperative = each.val.cooperative != 0;
    if (each.id == cudaLaunchAttributeProgrammaticStreamSerialization)
      made.launch.overlaps = each.val.programmaticStreamSerializationAllowed != 0;
    if (each.id == cudaLaunchAttributeClusterDimension)
      memcpy(made.launch.cluster, &each.val.clusterDim, sizeof made.launch.cluster);
  }
  return cukiln::host::launch(cukiln::host::kernel_at(kernel), std::move(made), arguments, false);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  return [&](Parameters... converted) {
    void* addresses[] = {(void*)__builtin_addressof(converted)..., nullptr};
    return cudaLaunchKernelExC(config, (const void*)kernel, addresses);
  }(std::forward<Arguments>(arguments)...);
}

template <class T>
[[gnu::noinline]] cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute which, int value) {
  return CUKILN_RUNTIME(set_kernel_attribute, cukiln::host::kernel_at(kernel), which, value);
}

template <class T>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
  int values[9] = {};
  for (const int which : {0, 1, 2, 3, 4, 5, 6, 8}) {
    if (cudaError_t error = CUKILN_RUNTIME(kernel_attribute, values + which, which,
                                           cukiln::host::kernel_at(kernel)))
      return error;
  }
  *attributes = {size_t(values[1]), size_t(values[2]), size_t(values[3]), values[0],
                 values[4],         values[5],         values[6],         values[8]};
  return cudaSuccess;
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T* kernel, int threads,
                                                          size_t shared_bytes) {
  return CUKILN_RUNTIME(resident_blocks, blocks, cukiln::host::kernel_at(kernel), threads,
                        shared_bytes);
}

template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* grid, int* block, T* kernel,
                                               size_t shared_bytes = 0, int limit = 0) {
  int index = 0, multiprocessors = 0, most = 0;
  cudaFuncAttributes attributes;
  if (cudaError_t error = cudaFuncGetAttributes(&attributes, kernel)) return error;
  cudaGetDevice(&index);
  cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, index);
  if (limit <= 0 || limit > attributes.maxThreadsPerBlock) limit = attributes.maxThreadsPerBlock;
  *grid = *block = 0;
  // The largest block of those that fill a multiprocessor best.
  for (int threads = limit; threads > 0; threads = (threads - 1) / 32 * 32) {
    int blocks = 0;
    if (cudaError_t error =
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes))
      return error;
    if (blocks * threads <= most) continue;
    most = blocks * threads;
    *grid = blocks * multiprocessors;
    *block = threads;
  }
  return cudaSuccess;
}

/// Since Volta, this preference is the carve-out.
template <class T>
cudaError_t cudaFuncSetCacheConfig(T* kernel, cudaFuncCache wish) {
  constexpr int kPercent[] = {-1, 100, 0, 50};
  return cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                              kPercent[wish]);
}

// No result depends on these, and the banks of today's GPUs have one size.
inline cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return cudaSuccess; }
inline cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSuccess; }
template <class T>
cudaError_t cudaFuncSetSharedMemConfig(T*, cudaSharedMemConfig) {
  return cudaSuccess;
}
