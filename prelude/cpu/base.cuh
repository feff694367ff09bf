// CUDA's keywords and built-in variables, for a host compiler.
#pragma once

#include "abi.cuh"
#include "check_abi.cuh"
#include "vector_types.cuh"

typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#define NULL __null
#define offsetof(type, member) __builtin_offsetof(type, member)

#ifndef __CUDACC__
#define __CUDACC__ 1
#endif
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 8
#define CUDA_VERSION 12080
#define CUDART_VERSION CUDA_VERSION

#ifdef __clang__
// Clang's `flatten` does not see through the kernel's address.
#define __global__ __attribute__((always_inline))
#else
#define __global__
#endif
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
// An operating-system thread runs one block at a time. Kernels cast shared arrays to wider types.
#ifdef CUKILN_CHECKED
#define __shared__ __attribute__((aligned(::cukiln::cpu::kSharedSpacing))) thread_local
#define __noinline__  // Only inlining shows a helper the size of its caller's array.
#else
#define __shared__ __attribute__((aligned(128))) thread_local
#define __noinline__ __attribute__((noinline))
#endif
#define __forceinline__ inline
#define __inline_hint__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __cluster_dims__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __builtin_assume(condition) ((void)0)
#define __assume(condition) ((void)0)

// A reference is stored as a pointer, so one symbol can be both.
#define CUKILN_SHARED_GLOBAL(name, storage, slot)                        \
  decltype(storage)* slot __asm__(#slot) = __builtin_addressof(storage); \
  extern decltype(storage)& name __asm__(#slot);

// Sources that are linked share these variables.
#ifdef CUKILN_LINKED
#define CUKILN_PER_THREAD __attribute__((weak)) __thread
#else
#define CUKILN_PER_THREAD static __thread
#endif

// Their addresses are never taken, so the compiler knows that no store changes them.
CUKILN_PER_THREAD uint3 threadIdx;
CUKILN_PER_THREAD uint3 blockIdx;
CUKILN_PER_THREAD dim3 blockDim;
CUKILN_PER_THREAD dim3 gridDim;
constexpr int warpSize = 32;

extern "C" {
int printf(const char* format, ...);
void* memcpy(void* to, const void* from, size_t bytes) noexcept;
void* memset(void* to, int value, size_t bytes) noexcept;
void* malloc(size_t bytes) noexcept;
void free(void* address) noexcept;
}

namespace cukiln::cpu {

CUKILN_PER_THREAD Context* context;

#ifdef CUKILN_CHECKED
// check_hooks.cuh defines these.
void tell(Event event, unsigned long long value = 0);
void check_index(const volatile void* data, long long index, long long size, unsigned rank);
#define CUKILN_TELL(event, ...) ::cukiln::cpu::tell(::cukiln::cpu::Event::event, ##__VA_ARGS__)
#define CUKILN_UNCHECKED __attribute__((no_sanitize("thread"), no_sanitize("undefined"), noinline))
#else
#define CUKILN_TELL(...) (void)0
#define CUKILN_UNCHECKED
#endif

[[noreturn, gnu::cold]] inline void fail(const char* what, const char* file = nullptr,
                                         int line = 0) {
  CUKILN_TELL(kLeave);
  // In a plain loop, only the kernel knows which thread is running.
  context->thread->index = {threadIdx.x, threadIdx.y, threadIdx.z};
  context->block_index = {blockIdx.x, blockIdx.y, blockIdx.z};
  context->fail(context, what, file, line);
  __builtin_unreachable();
}

#ifdef CUKILN_CHECKED
// The plain build has shown that no thread comes here. This one keeps more dead code.
inline void inline_ptx() {}
#else
/// Takes the place of an `asm` statement, which is so refused only where code is made for it.
__attribute__((
    error("inline PTX (asm) cannot run on the CPU: put it under #ifndef CUKILN_CPU, "
          "with plain C++ for the CPU"))) void
inline_ptx();
#endif

}  // namespace cukiln::cpu

/// The initialiser of `name`, a reference that stands for an `extern __shared__` array.
#define CUKILN_DYNAMIC_SHARED(name) \
  reinterpret_cast<decltype(name)>(*::cukiln::cpu::context->dynamic_shared)

// Whether a macro is defined where this is used: a later part, or the user, may define it.
#define CUKILN_QUOTE(...) #__VA_ARGS__
#define CUKILN_DEFINED(macro) (CUKILN_QUOTE_EXPANDED(macro)[0] != #macro[0])
#define CUKILN_QUOTE_EXPANDED(...) CUKILN_QUOTE(__VA_ARGS__)

#define CUKILN_ASSERTION_FAILS(text) \
  ::cukiln::cpu::fail("assertion `" text "` failed", __FILE__, __LINE__)
// For NVIDIA's libraries. A source's own text starts by defining it anew.
#define assert(...) ((__VA_ARGS__) ? void(0) : CUKILN_ASSERTION_FAILS(#__VA_ARGS__))

[[noreturn]] inline void __trap(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  cukiln::cpu::fail("__trap() was called", file, line);
}
[[noreturn]] inline void __brkpt() { cukiln::cpu::fail("__brkpt() was called"); }
