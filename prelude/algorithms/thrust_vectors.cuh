// device_vector and host_vector.
#pragma once

#include "thrust_elements.cuh"

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms {

template <class Iterator>
using IfIterator = std::enable_if_t<!std::is_arithmetic_v<Iterator> && !std::is_enum_v<Iterator>>;

template <class T>
class DeviceVector {
 public:
  static_assert(std::is_trivially_copyable_v<T>, "cukiln's device_vector moves elements as bytes");
  using value_type = T;
  using size_type = size_t;
  using iterator = DevicePointer<T>;
  using const_iterator = DevicePointer<const T>;

  DeviceVector() = default;
  explicit DeviceVector(size_t size, const T& value = T()) : DeviceVector() { resize(size, value); }
  template <class In, class = IfIterator<In>>
  DeviceVector(In first, In last) : DeviceVector() {
    reserve(last - first);
    with_policy::copy(Policy<>(), first, last, begin());
    size_ = last - first;
  }
  DeviceVector(std::initializer_list<T> values) : DeviceVector(values.begin(), values.end()) {}
  template <class Other>
  DeviceVector(const std::vector<Other>& other) : DeviceVector(other.begin(), other.end()) {}
  DeviceVector(const DeviceVector& other) : DeviceVector(other.begin(), other.end()) {}
  DeviceVector(DeviceVector&& other) noexcept { swap(other); }
  ~DeviceVector() {
    if (elements_ != nullptr) cudaFree(elements_);
  }

  // Pointers to the elements stay good where the new ones fit, as in Thrust.
  template <class In, class = IfIterator<In>>
  void assign(In first, In last) {
    if (size_t(last - first) > capacity_) return DeviceVector(first, last).swap(*this);
    with_policy::copy(Policy<>(), first, last, begin());
    size_ = last - first;
  }
  void assign(size_t size, const T& value) { clear(), resize(size, value); }
  DeviceVector& operator=(const DeviceVector& other) {
    return assign(other.begin(), other.end()), *this;
  }
  template <class Other>
  DeviceVector& operator=(const std::vector<Other>& other) {
    return assign(other.begin(), other.end()), *this;
  }
  DeviceVector& operator=(std::initializer_list<T> values) {
    return assign(values.begin(), values.end()), *this;
  }
  DeviceVector& operator=(DeviceVector&& other) noexcept {
    return DeviceVector(std::move(other)).swap(*this), *this;
  }

  size_t size() const { return size_; }
  size_t capacity() const { return capacity_; }
  bool empty() const { return size_ == 0; }
  iterator data() { return iterator(elements_); }
  const_iterator data() const { return const_iterator(elements_); }
  iterator begin() { return data(); }
  const_iterator begin() const { return data(); }
  const_iterator cbegin() const { return data(); }
  iterator end() { return data() + size_; }
  const_iterator end() const { return data() + size_; }
  const_iterator cend() const { return end(); }
  DeviceReference<T> operator[](size_t index) { return data()[index]; }
  DeviceReference<const T> operator[](size_t index) const { return data()[index]; }
  DeviceReference<T> front() { return data()[0]; }
  DeviceReference<const T> front() const { return data()[0]; }
  DeviceReference<T> back() { return end()[-1]; }
  DeviceReference<const T> back() const { return end()[-1]; }

  void reserve(size_t capacity) {
    if (capacity <= capacity_) return;
    TORCH_CHECK(capacity <= LONG_MAX / sizeof(T), "a device_vector cannot hold ", capacity,
                " elements");
    DeviceVector larger;
    C10_CUDA_CHECK(cudaMalloc(&larger.elements_, capacity * sizeof(T)));
    larger.capacity_ = capacity, larger.size_ = size_;
    if (size_ > 0)
      C10_CUDA_CHECK(cudaMemcpy(larger.elements_, elements_, size_ * sizeof(T), cudaMemcpyDefault));
    swap(larger);
  }
  void resize(size_t size, const T& value = T()) {
    if (size > capacity_) reserve(size > 2 * size_ ? size : 2 * size_);
    if (size > size_) with_policy::fill_n(Policy<>(), end(), size - size_, value);
    size_ = size;
  }
  void push_back(const T& value) { resize(size_ + 1, value); }
  void clear() { size_ = 0; }
  iterator erase(iterator first, iterator last) {
    const DeviceVector rest(last, end());
    size_ = with_policy::copy(Policy<>(), rest.begin(), rest.end(), first) - begin();
    return first;
  }
  void swap(DeviceVector& other) noexcept {
    std::swap(elements_, other.elements_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  T* elements_ = nullptr;
  size_t size_ = 0, capacity_ = 0;
};

template <class T>
class HostVector : public std::vector<T> {
 public:
  using Base = std::vector<T>;

  HostVector() = default;
  explicit HostVector(size_t size, const T& value = T()) : Base(size, value) {}
  HostVector(std::initializer_list<T> values) : Base(values) {}
  template <class In, class = IfIterator<In>>
  HostVector(In first, In last) : Base(last - first) {
    with_policy::copy(Policy<>(), first, last, this->data());
  }
  template <class Other>
  HostVector(const std::vector<Other>& other) : Base(other.begin(), other.end()) {}
  template <class Other>
  HostVector(const DeviceVector<Other>& other) : HostVector(other.begin(), other.end()) {}

  template <class Other>
  HostVector& operator=(const DeviceVector<Other>& other) {
    this->resize(other.size());
    with_policy::copy(Policy<>(), other.begin(), other.end(), this->data());
    return *this;
  }
};

}  // namespace cukiln::algorithms
#endif
