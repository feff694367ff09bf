// Thrust, called from host code. This folder is read as a source's own headers are: both sides see
// the kernels, and the host alone, which has no __CUDA_ARCH__, the names in `thrust`.
// for: device_ptr device_pointer_cast raw_pointer_cast device_vector host_vector device host par*
// for: copy* count* exclusive_scan inclusive_scan
// for: fill* for_each gather inner_product lower_bound upper_bound max_element
// for: min_element reduce* scatter sequence sort* stable_sort* transform* unique
#pragma once

// A plain C++ file can hold no kernel.
#ifdef __CUDACC__
#include "thrust_reductions.cuh"
#include "thrust_scans.cuh"
#include "thrust_sorts.cuh"
#include "thrust_vectors.cuh"

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms {

/// An element that is an argument, as in `fill(first, last, vector[0])`, is read first.
template <class T>
T fetched(T argument) {
  return argument;
}
template <class T>
std::remove_cv_t<T> fetched(DeviceReference<T> element) {
  return element;
}

}  // namespace cukiln::algorithms

namespace thrust {

using namespace cukiln::algorithms::functors;
using std::get, std::make_pair, std::pair;

// clang-format off
template <class T> using device_ptr = cukiln::algorithms::DevicePointer<T>;
template <class T> using device_reference = cukiln::algorithms::DeviceReference<T>;
template <class T> using device_vector = cukiln::algorithms::DeviceVector<T>;
template <class T> using host_vector = cukiln::algorithms::HostVector<T>;
template <class T> using counting_iterator = cukiln::algorithms::CountingIterator<T>;
template <class T> using constant_iterator = cukiln::algorithms::ConstantIterator<T>;
template <class F, class Base>
using transform_iterator = cukiln::algorithms::TransformIterator<F, Base>;

template <class T> device_ptr<T> device_pointer_cast(T* address) { return device_ptr<T>(address); }
template <class T> device_ptr<T> device_pointer_cast(device_ptr<T> pointer) { return pointer; }
template <class T> T* raw_pointer_cast(T* address) { return address; }
template <class T> T* raw_pointer_cast(device_ptr<T> pointer) { return pointer.get(); }
template <class T> auto make_counting_iterator(T first) { return counting_iterator<T>(first); }
template <class T> auto make_constant_iterator(T value) { return constant_iterator<T>(value); }
template <class T = cukiln::algorithms::DiscardIterator> T make_discard_iterator() { return {}; }
template <class Base, class F> auto make_transform_iterator(Base base, F function) {
  return transform_iterator<F, Base>(base, function);
}
template <class Iterator> long distance(Iterator first, Iterator last) { return last - first; }
// clang-format on

constexpr cukiln::algorithms::Policy<cukiln::algorithms::kOnHost> host{}, seq{};
constexpr cukiln::algorithms::Policy<cukiln::algorithms::kOnDevice> device{};

namespace cuda {
constexpr cukiln::algorithms::Policy<cukiln::algorithms::kOnDevice> par{},
    par_nosync{{}, {}, nullptr, false};
}

#define CUKILN_ALGORITHM_AS(name, ours)                                             \
  template <class First, class... Rest>                                             \
  auto name(First first, Rest... rest) {                                            \
    namespace own = cukiln::algorithms;                                             \
    if constexpr (std::is_base_of_v<own::AnyPolicy, First>) {                       \
      return own::with_policy::ours(first, own::fetched(rest)...);                  \
    } else {                                                                        \
      return own::with_policy::ours(own::Policy<>(), first, own::fetched(rest)...); \
    }                                                                               \
  }
#define CUKILN_ALGORITHM(name) CUKILN_ALGORITHM_AS(name, name)
CUKILN_ALGORITHM(copy)
CUKILN_ALGORITHM(copy_if)
CUKILN_ALGORITHM(copy_n)
CUKILN_ALGORITHM(count)
CUKILN_ALGORITHM(count_if)
CUKILN_ALGORITHM(exclusive_scan)
CUKILN_ALGORITHM(fill)
CUKILN_ALGORITHM(fill_n)
CUKILN_ALGORITHM(for_each)
CUKILN_ALGORITHM(gather)
CUKILN_ALGORITHM(inclusive_scan)
CUKILN_ALGORITHM(inner_product)
CUKILN_ALGORITHM(lower_bound)
CUKILN_ALGORITHM(max_element)
CUKILN_ALGORITHM(min_element)
CUKILN_ALGORITHM(reduce)
CUKILN_ALGORITHM(reduce_by_key)
CUKILN_ALGORITHM(scatter)
CUKILN_ALGORITHM(sequence)
CUKILN_ALGORITHM(sort)
CUKILN_ALGORITHM(sort_by_key)
CUKILN_ALGORITHM(transform)
CUKILN_ALGORITHM(transform_reduce)
CUKILN_ALGORITHM(unique)
CUKILN_ALGORITHM(upper_bound)
CUKILN_ALGORITHM_AS(stable_sort, sort)
CUKILN_ALGORITHM_AS(stable_sort_by_key, sort_by_key)
#undef CUKILN_ALGORITHM
#undef CUKILN_ALGORITHM_AS

}  // namespace thrust
#endif
#endif
