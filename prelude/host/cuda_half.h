// CUDA's 16-bit floats, as far as host code holds and converts them.
// when: half half2 __half* __float2half* nv_bfloat16* __nv_bfloat16* __bfloat162float
// when: __float2bfloat16* __floats2* make_half2 make_bfloat162
#pragma once

#include "torch_small_floats.h"

#define CUKILN_HALF_TYPE(T, T2, name, Format)                                \
  struct T {                                                                 \
    T() = default;                                                           \
    template <class Real, cukiln::host::If<std::is_same_v<Real, float>> = 0> \
    T(Real value) : __x(value != value ? 0x7fff : Format::encode(value)) {}  \
    operator float() const { return Format::decode(__x); }                   \
    template <class Other>                                                   \
    friend void operator+(T, Other) = delete;                                \
    template <class Other>                                                   \
    friend void operator-(T, Other) = delete;                                \
    template <class Other>                                                   \
    friend void operator*(T, Other) = delete;                                \
    template <class Other>                                                   \
    friend void operator/(T, Other) = delete;                                \
    unsigned short __x;                                                      \
  };                                                                         \
  struct alignas(4) T2 {                                                     \
    T x, y;                                                                  \
  };                                                                         \
  inline T __float2##name(float value) { return value; }                     \
  inline T __float2##name##_rn(float value) { return value; }                \
  inline T2 __float2##name##2_rn(float value) { return {value, value}; }     \
  inline T2 __floats2##name##2_rn(float x, float y) { return {x, y}; }       \
  inline T2 make_##name##2(T x, T y) { return {x, y}; }                      \
  inline float __##name##2float(T value) { return value; }

CUKILN_HALF_TYPE(__half, __half2, half, cukiln::detail::Float16Format)
CUKILN_HALF_TYPE(__nv_bfloat16, __nv_bfloat162, bfloat16, cukiln::detail::BFloat16Format)
#undef CUKILN_HALF_TYPE

typedef __half half;
typedef __half2 half2;
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
