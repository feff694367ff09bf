// CUDA's allocations and copies, those of symbols too.
// when: cudaMalloc* cudaFree* cudaHostAlloc* cudaMemcpy* cudaMemset* cudaGetSymbol*
#pragma once

#include "cuda_errors.h"

/// Addresses tell where memory is, so a copy's kind says only whether it waits.
enum cudaMemcpyKind {
  cudaMemcpyHostToHost,
  cudaMemcpyHostToDevice,
  cudaMemcpyDeviceToHost,
  cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault,
};

template <class T>
cudaError_t cudaMalloc(T** address, size_t bytes) {
  return CUKILN_RUNTIME(allocate, (void**)address, bytes, cukiln::abi::Memory::kDevice);
}
template <class T>
cudaError_t cudaMallocManaged(T** address, size_t bytes) {
  return CUKILN_RUNTIME(allocate, (void**)address, bytes, cukiln::abi::Memory::kManaged);
}
template <class T>
cudaError_t cudaMallocHost(T** address, size_t bytes) {
  return CUKILN_RUNTIME(allocate, (void**)address, bytes, cukiln::abi::Memory::kPinned);
}
inline cudaError_t cudaFree(void* address) { return CUKILN_RUNTIME(release, address); }
inline cudaError_t cudaFreeHost(void* address) { return cudaFree(address); }

#define cudaHostAllocDefault 0x00
#define cudaHostAllocPortable 0x01
template <class T>
cudaError_t cudaHostAlloc(T** address, size_t bytes, unsigned) {
  return cudaMallocHost(address, bytes);
}

template <class T>
cudaError_t cudaMallocPitch(T** address, size_t* pitch, size_t width, size_t height) {
  *pitch = (width + 511) / 512 * 512;
  return cudaMalloc(address, *pitch * height);
}

inline cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return CUKILN_RUNTIME(copy, to, from, bytes, nullptr, kind != cudaMemcpyDeviceToDevice);
}
inline cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind,
                                   cudaStream_t stream = nullptr) {
  return CUKILN_RUNTIME(copy, to, from, bytes, stream, false);
}
inline cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes,
                                   cudaStream_t stream = nullptr) {
  return CUKILN_RUNTIME(fill, to, byte, bytes, stream);
}
inline cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
  return cudaMemsetAsync(to, byte, bytes);
}

namespace cukiln::host {

/// As in CUDA's C++ API, a `const void*` is the variable's address, and all else the variable.
template <class T>
const abi::Symbol* symbol_at(const T& variable) {
  const volatile void* address = __builtin_addressof(variable);
  if constexpr (std::is_same_v<T, const void*>) address = variable;
  const abi::Symbol* symbol = first_of<abi::Symbol>;
  while (symbol != nullptr && symbol->address != address) symbol = symbol->next;
  return symbol;
}

}  // namespace cukiln::host

template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T& variable, const void* from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = nullptr) {
  return CUKILN_RUNTIME(write_symbol, cukiln::host::symbol_at(variable), offset, from, bytes,
                        stream);
}
template <class T>
cudaError_t cudaMemcpyToSymbol(const T& variable, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbolAsync(variable, from, bytes, offset);
}
template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& variable, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = nullptr) {
  return CUKILN_RUNTIME(read_symbol, cukiln::host::symbol_at(variable), offset, to, bytes, stream);
}
template <class T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& variable, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbolAsync(to, variable, bytes, offset);
}

template <class T>
cudaError_t cudaGetSymbolAddress(void** address, const T& variable) {
  return CUKILN_RUNTIME(symbol_address, cukiln::host::symbol_at(variable), address);
}
template <class T>
cudaError_t cudaGetSymbolSize(size_t* bytes, const T& variable) {
  const cukiln::abi::Symbol* symbol = cukiln::host::symbol_at(variable);
  if (symbol == nullptr) return cukiln::host::noted(cudaErrorInvalidSymbol);
  *bytes = symbol->size;
  return cudaSuccess;
}
