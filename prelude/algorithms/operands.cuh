// Which iterators the host may hand to a kernel. It refuses the others while the host code
// compiles, where the drop-in can still turn to nvcc.
#pragma once

#include "iterators.cuh"

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms {

/// Where Thrust takes an iterator's elements to be, if no policy says.
enum Place { kAnywhere = 0, kOnHost = 1, kOnDevice = 2 };

template <int Where, bool Crosses>
struct Placed {
  static constexpr int kPlace = Where;
  static constexpr bool kCrosses = Crosses;
};

// clang-format off
template <class Iterator> struct Operand : Placed<kOnHost, std::is_pointer_v<Iterator>> {};
template <class T> struct Operand<DevicePointer<T>> : Placed<kOnDevice, true> {};
template <class T> struct Operand<CountingIterator<T>> : Placed<kAnywhere, true> {};
template <class T> struct Operand<ConstantIterator<T>> : Placed<kAnywhere, true> {};
template <> struct Operand<DiscardIterator> : Placed<kAnywhere, true> {};
template <class F, class Base> struct Operand<TransformIterator<F, Base>> : Operand<Base> {};
template <class F, class Left, class Right> struct Operand<PairedIterator<F, Left, Right>>
    : Placed<Operand<Left>::kPlace | Operand<Right>::kPlace,
             Operand<Left>::kCrosses && Operand<Right>::kCrosses> {};
// clang-format on

template <class Iterator>
Iterator as_input(Iterator iterator) {
  static_assert(Operand<Iterator>::kCrosses, "cukiln cannot pass this iterator to a device");
  return iterator;
}

/// A launch can check a plain pointer's device, and both kinds then share one instance.
template <class T>
T* as_input(DevicePointer<T> pointer) {
  return pointer.get();
}

template <class Iterator>
auto as_output(Iterator iterator) {
  using Plain = decltype(as_input(iterator));
  static_assert(std::is_same_v<Plain, ValueOf<Iterator>*> || std::is_same_v<Plain, DiscardIterator>,
                "cukiln writes through pointers alone");
  return as_input(iterator);
}

}  // namespace cukiln::algorithms
#endif
