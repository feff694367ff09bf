// The little that NVRTC does not declare by itself.
#pragma once

#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#ifndef CUDART_VERSION
#define CUDART_VERSION CUDA_VERSION
#endif

// src/backend/cuda/attributes.h says when this gives its arguments.
#ifndef CUKILN_IF_WEAK
#define CUKILN_IF_WEAK(...)
#endif

// NVRTC defines an extern variable itself, with no value to fold. The runtime fills in the address.
#define CUKILN_SHARED_GLOBAL(name, storage, slot) extern "C++" __constant__ decltype(storage)& name;

#define CUKILN_ASSERTION_FAILS(text) __assertfail(text, __FILE__, __LINE__, __PRETTY_FUNCTION__, 1)

namespace cukiln::detail {

/// To nvcc, `packed` leaves a member of a class with constructors as aligned as it was.
template <class T>
constexpr int packed_alignment =
    __is_class(T) && !(__is_aggregate(T) && __is_pod(T)) ? alignof(T) : 1;

/// Its instance's mangled name carries the signature out of the compiler.
template <class Words>
__device__ char signature_probe;

}  // namespace cukiln::detail
