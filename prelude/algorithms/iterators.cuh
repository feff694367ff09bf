// The iterators that cross to a device. Their members lie as in Thrust's own, which is what a
// user's struct holds in their place on the device side.
#pragma once

#include "device_reference.cuh"

namespace cukiln::algorithms {

/// An iterator's operators, from its `[]`, `advance` and `position`.
template <class Self, class Value>
struct Stepping {
  using value_type = Value;
  using difference_type = long;
#ifndef __CUDA_ARCH__
  using iterator_category = std::random_access_iterator_tag;
  using pointer = void;
  using reference = Value;
#endif

  __host__ __device__ Self& self() { return static_cast<Self&>(*this); }
  __host__ __device__ const Self& self() const { return static_cast<const Self&>(*this); }
  __host__ __device__ decltype(auto) operator*() const { return self()[0]; }
  __host__ __device__ Self& operator+=(long steps) { return self().advance(steps), self(); }
  __host__ __device__ Self& operator-=(long steps) { return *this += -steps; }
  __host__ __device__ Self& operator++() { return *this += 1; }
  __host__ __device__ Self& operator--() { return *this -= 1; }
  __host__ __device__ Self operator++(int) { return ++*this - 1; }
  __host__ __device__ Self operator--(int) { return --*this + 1; }
  __host__ __device__ Self operator+(long steps) const { return Self(self()) += steps; }
  __host__ __device__ Self operator-(long steps) const { return Self(self()) -= steps; }

  template <class Other>
  __host__ __device__ long operator-(const Stepping<Other, Value>& other) const {
    return self().position() - other.self().position();
  }
  template <class Other>
  __host__ __device__ bool operator==(const Stepping<Other, Value>& other) const {
    return *this - other == 0;
  }
  template <class Other>
  __host__ __device__ bool operator!=(const Stepping<Other, Value>& other) const {
    return *this - other != 0;
  }
  template <class Other>
  __host__ __device__ bool operator<(const Stepping<Other, Value>& other) const {
    return *this - other < 0;
  }
};

template <class T>
class DevicePointer : public Stepping<DevicePointer<T>, std::remove_cv_t<T>> {
 public:
  DevicePointer() = default;
  __host__ __device__ explicit DevicePointer(T* address) : address_(address) {}
  template <class Other, class = std::enable_if_t<std::is_same_v<const Other, T>>>
  __host__ __device__ DevicePointer(DevicePointer<Other> other) : address_(other.get()) {}

  __host__ __device__ T* get() const { return address_; }
  __host__ __device__ DeviceReference<T> operator[](long index) const {
    return static_cast<DeviceReference<T>>(address_[index]);
  }
  __host__ __device__ void advance(long steps) { address_ += steps; }
  __host__ __device__ T* position() const { return address_; }

 private:
  T* address_ = nullptr;
};

template <class T>
class CountingIterator : public Stepping<CountingIterator<T>, T> {
 public:
  static_assert(std::is_integral_v<T>, "cukiln counts in integers alone");

  __host__ __device__ explicit CountingIterator(T first = 0) : first_(first) {}

  __host__ __device__ T operator[](long index) const { return T(first_ + index); }
  __host__ __device__ void advance(long steps) { first_ = (*this)[steps]; }
  __host__ __device__ long position() const { return long(first_); }

 private:
  T first_;
};

template <class T>
class ConstantIterator : public Stepping<ConstantIterator<T>, T> {
 public:
  __host__ __device__ explicit ConstantIterator(const T& value) : value_(value) {}

  __host__ __device__ T operator[](long) const { return value_; }
  __host__ __device__ void advance(long steps) { position_ += steps; }
  __host__ __device__ long position() const { return position_; }

 private:
  long position_ = 0;
  T value_;
};

struct Discarded {
  template <class T>
  __host__ __device__ void operator=(const T&) const {}
};

class DiscardIterator : public Stepping<DiscardIterator, Discarded> {
 public:
  __host__ __device__ Discarded operator[](long) const { return {}; }
  __host__ __device__ void advance(long steps) { position_ += steps; }
  __host__ __device__ long position() const { return position_; }

 private:
  long position_ = 0;
};

template <class Function, class Base>
class TransformIterator
    : public Stepping<TransformIterator<Function, Base>, ResultOf<Function, ValueOf<Base>>> {
 public:
  __host__ __device__ TransformIterator(Base base, Function function)
      : base_(base), function_(function) {}

  __host__ __device__ const ResultOf<Function, ValueOf<Base>> operator[](long index) const {
    ValueOf<Base> value = base_[index];
    return function_(value);
  }
  __host__ __device__ void advance(long steps) { base_ += steps; }
  __host__ __device__ Base position() const { return base_; }

 private:
  Base base_;
  mutable Function function_;
};

/// The results of a function of two ranges. Only algorithms see it, so it need not step.
template <class Function, class Left, class Right>
struct PairedIterator {
  using value_type = ResultOf<Function, ValueOf<Left>, ValueOf<Right>>;

  __host__ __device__ value_type operator[](long index) {
    return function(left[index], right[index]);
  }

  Left left;
  Right right;
  Function function;
};

}  // namespace cukiln::algorithms
