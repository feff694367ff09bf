// c10::ArrayRef and its optional form.
#pragma once

#include "torch_errors.h"

namespace c10 {

template <class T>
class ArrayRef {
 public:
  using value_type = T;
  using iterator = const T*;
  using const_iterator = const T*;
  using size_type = size_t;

  constexpr ArrayRef() = default;
  constexpr ArrayRef(const T& only) : data_(&only), size_(1) {}
  constexpr ArrayRef(const T* data, size_t size) : data_(data), size_(size) {}
  constexpr ArrayRef(const T* begin, const T* end) : data_(begin), size_(end - begin) {}
  constexpr ArrayRef(const std::initializer_list<T>& items)
      : ArrayRef(items.begin(), items.size()) {}
  template <size_t N>
  constexpr ArrayRef(const T (&items)[N]) : data_(items), size_(N) {}
  template <class Items,
            cukiln::host::If<std::is_same_v<decltype(std::declval<Items&>().data()), T*>> = 0>
  constexpr ArrayRef(const Items& items) : data_(items.data()), size_(items.size()) {}

  constexpr const T* begin() const { return data_; }
  constexpr const T* end() const { return data_ + size_; }
  constexpr const T* cbegin() const { return begin(); }
  constexpr const T* cend() const { return end(); }
  auto rbegin() const { return std::reverse_iterator<const T*>(end()); }
  auto rend() const { return std::reverse_iterator<const T*>(begin()); }
  constexpr const T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const T& operator[](size_t index) const { return data_[index]; }

  const T& at(size_t index) const {
    TORCH_CHECK(index < size_, "index ", index, " is out of range for a list of ", size_);
    return data_[index];
  }
  const T& front() const { return at(0); }
  const T& back() const { return at(size_ - 1); }

  ArrayRef slice(size_t start, size_t count) const {
    TORCH_CHECK(start + count <= size_, "cannot take ", count, " items from index ", start,
                " of a list of ", size_);
    return {data_ + start, count};
  }
  ArrayRef slice(size_t start) const { return slice(start, start < size_ ? size_ - start : 0); }

  std::vector<T> vec() const { return std::vector<T>(begin(), end()); }

  bool equals(ArrayRef other) const {
    for (size_t index = 0; index < size_ && index < other.size_; ++index) {
      if (!(data_[index] == other[index])) return false;
    }
    return size_ == other.size_;
  }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

#define CUKILN_LIST_EQUALITY(Left, Right)                \
  template <class T>                                     \
  bool operator==(const Left<T>& a, const Right<T>& b) { \
    return ArrayRef<T>(a).equals(b);                     \
  }                                                      \
  template <class T>                                     \
  bool operator!=(const Left<T>& a, const Right<T>& b) { \
    return !ArrayRef<T>(a).equals(b);                    \
  }
CUKILN_LIST_EQUALITY(ArrayRef, ArrayRef)
CUKILN_LIST_EQUALITY(std::vector, ArrayRef)
CUKILN_LIST_EQUALITY(ArrayRef, std::vector)
#undef CUKILN_LIST_EQUALITY

template <class T, cukiln::host::If<std::is_arithmetic_v<T>> = 0>
std::string cukiln_text(ArrayRef<T> items) {
  std::string text = "[";
  for (const T& item : items) text += str(&item == items.begin() ? "" : ", ", item);
  return text + "]";
}

using IntArrayRef = ArrayRef<int64_t>;
using IntList = IntArrayRef;

template <class T>
class OptionalArrayRef {
 public:
  constexpr OptionalArrayRef() = default;
  constexpr OptionalArrayRef(nullopt_t) {}
  constexpr OptionalArrayRef(const T& only) : items_(only), has_value_(true) {}
  constexpr OptionalArrayRef(const std::initializer_list<T>& items)
      : items_(items), has_value_(true) {}
  constexpr OptionalArrayRef(const optional<ArrayRef<T>>& items)
      : items_(items.value_or(ArrayRef<T>())), has_value_(items.has_value()) {}
  template <class Items, cukiln::host::If<!std::is_convertible_v<const Items&, T> &&
                                          std::is_convertible_v<const Items&, ArrayRef<T>>> = 0>
  constexpr OptionalArrayRef(const Items& items) : items_(items), has_value_(true) {}

  constexpr bool has_value() const { return has_value_; }
  constexpr explicit operator bool() const { return has_value_; }
  constexpr const ArrayRef<T>& operator*() const { return items_; }
  constexpr const ArrayRef<T>* operator->() const { return &items_; }

 private:
  ArrayRef<T> items_;
  bool has_value_ = false;
};

using OptionalIntArrayRef = OptionalArrayRef<int64_t>;

}  // namespace c10
