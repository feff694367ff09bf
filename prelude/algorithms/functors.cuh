// The functors of Thrust and libcu++. They keep their names, as an alias would lose `plus{}`.
#pragma once

#include "types.cuh"

namespace cukiln::algorithms::functors {

// clang-format off
#define CUKILN_BINARY_FUNCTOR(name, Result, ...)                                             \
  template <class T = void> struct name {                                                    \
    __host__ __device__ Result operator()(const T& a, const T& b) const { return __VA_ARGS__; } \
  };                                                                                         \
  template <> struct name<void> {                                                            \
    template <class A, class B> __host__ __device__ auto operator()(const A& a, const B& b) const \
        -> std::decay_t<decltype(__VA_ARGS__)> { return __VA_ARGS__; }                       \
  };
#define CUKILN_UNARY_FUNCTOR(name, Result, ...)                                              \
  template <class T = void> struct name {                                                    \
    __host__ __device__ Result operator()(const T& a) const { return __VA_ARGS__; }          \
  };                                                                                         \
  template <> struct name<void> {                                                            \
    template <class A> __host__ __device__ auto operator()(const A& a) const                 \
        -> std::decay_t<decltype(__VA_ARGS__)> { return __VA_ARGS__; }                       \
  };
CUKILN_BINARY_FUNCTOR(plus, T, a + b)
CUKILN_BINARY_FUNCTOR(minus, T, a - b)
CUKILN_BINARY_FUNCTOR(multiplies, T, a * b)
CUKILN_BINARY_FUNCTOR(divides, T, a / b)
CUKILN_BINARY_FUNCTOR(modulus, T, a % b)
CUKILN_BINARY_FUNCTOR(bit_and, T, a & b)
CUKILN_BINARY_FUNCTOR(bit_or, T, a | b)
CUKILN_BINARY_FUNCTOR(bit_xor, T, a ^ b)
CUKILN_BINARY_FUNCTOR(minimum, T, a < b ? a : b)
CUKILN_BINARY_FUNCTOR(maximum, T, a < b ? b : a)
CUKILN_BINARY_FUNCTOR(less, bool, a < b)
CUKILN_BINARY_FUNCTOR(less_equal, bool, a <= b)
CUKILN_BINARY_FUNCTOR(greater, bool, a > b)
CUKILN_BINARY_FUNCTOR(greater_equal, bool, a >= b)
CUKILN_BINARY_FUNCTOR(equal_to, bool, a == b)
CUKILN_BINARY_FUNCTOR(not_equal_to, bool, a != b)
CUKILN_BINARY_FUNCTOR(logical_and, bool, a && b)
CUKILN_BINARY_FUNCTOR(logical_or, bool, a || b)
CUKILN_UNARY_FUNCTOR(negate, T, -a)
CUKILN_UNARY_FUNCTOR(square, T, a * a)
CUKILN_UNARY_FUNCTOR(logical_not, bool, !a)
#undef CUKILN_BINARY_FUNCTOR
#undef CUKILN_UNARY_FUNCTOR
// clang-format on

}  // namespace cukiln::algorithms::functors

namespace cukiln::algorithms {

struct Unchanged {
  template <class T>
  __host__ __device__ T operator()(const T& value) const {
    return value;
  }
};

template <class Op>
struct Swapped {
  template <class A, class B>
  __host__ __device__ auto operator()(const A& a, const B& b) {
    return op(b, a);
  }
  Op op;
};

template <class Wanted>
struct EqualsValue {
  template <class T>
  __host__ __device__ bool operator()(const T& value) const {
    return value == wanted;
  }
  Wanted wanted;
};

template <class Test>
struct OneIf {
  template <class T>
  __host__ __device__ long operator()(T value) {
    return test(value) ? 1 : 0;
  }
  Test test;
};

}  // namespace cukiln::algorithms

#ifndef __CUDA_ARCH__
namespace cuda {
using cukiln::algorithms::functors::maximum;
using cukiln::algorithms::functors::minimum;
}  // namespace cuda

// Not nested: after `namespace std`, any name of the standard library brings in its header.
namespace cuda::std {
using namespace cukiln::algorithms::functors;
}
#endif
