// An element of a device's memory, as the host sees it: each read and each write is a copy.
#pragma once

#include "types.cuh"

namespace cukiln::algorithms {

template <class T>
class DevicePointer;

#ifdef __CUDA_ARCH__
template <class T>
using DeviceReference = T&;
#else
template <class T>
class DeviceReference {
 public:
  using value_type = std::remove_cv_t<T>;

  explicit DeviceReference(T& element) : address_(__builtin_addressof(element)) {}
  DeviceReference(const DeviceReference&) = default;

  operator value_type() const {
    value_type value;
    C10_CUDA_CHECK(cudaMemcpy((void*)&value, address_, sizeof value, cudaMemcpyDeviceToHost));
    return value;
  }
  DevicePointer<T> operator&() const { return DevicePointer<T>(address_); }

  const DeviceReference& operator=(const value_type& value) const {
    C10_CUDA_CHECK(cudaMemcpy(address_, &value, sizeof value, cudaMemcpyHostToDevice));
    return *this;
  }
  const DeviceReference& operator=(const DeviceReference& other) const {
    return *this = value_type(other);
  }
  void operator+=(const value_type& other) const { *this = value_type(*this) + other; }
  void operator-=(const value_type& other) const { *this = value_type(*this) - other; }
  void operator*=(const value_type& other) const { *this = value_type(*this) * other; }
  void operator/=(const value_type& other) const { *this = value_type(*this) / other; }

 private:
  T* address_;
};
#endif

}  // namespace cukiln::algorithms
