// c10::IValue, as far as an autograd function keeps its numbers in one.
// when: IValue
#pragma once

#include <tuple>
#include <variant>

#include "torch_tensor.h"

namespace c10 {

/// What an `IValue` gives for a list.
template <class T>
struct cukiln_list : std::vector<T> {
  std::vector<T> vec() const { return *this; }
  T get(size_t index) const { return this->at(index); }
};

class IValue {
 public:
  IValue() = default;
  IValue(nullopt_t) {}
  IValue(at::Tensor tensor) : held_(std::move(tensor)) {}
  IValue(bool truth) : held_(truth) {}
  IValue(int32_t number) : held_(int64_t(number)) {}
  IValue(int64_t number) : held_(number) {}
  IValue(double number) : held_(number) {}
  IValue(const char* text) : held_(std::string(text)) {}
  IValue(std::string text) : held_(std::move(text)) {}
  IValue(ScalarType dtype) : held_(int64_t(dtype)) {}
  IValue(Device device) : held_(device) {}
  IValue(const Scalar& number) {
    *this = number.isBoolean()         ? IValue(number.toBool())
            : number.isIntegral(false) ? IValue(number.toLong())
                                       : IValue(number.toDouble());
  }
  template <class T>
  IValue(std::vector<T> items) : held_(std::in_place_type<std::vector<T>>, std::move(items)) {}
  template <class T>
  IValue(ArrayRef<T> items) : IValue(items.vec()) {}
  template <class T>
  IValue(const optional<T>& maybe) {
    if (maybe) *this = IValue(*maybe);
  }
  template <class... T>
  IValue(const std::tuple<T...>& items)
      : held_(std::apply([](const T&... each) { return Tuple{{IValue(each)...}}; }, items)) {}

  bool isNone() const { return held_.index() == 0; }
  bool isTuple() const { return std::holds_alternative<Tuple>(held_); }

#define CUKILN_HELD(name, ...)                                                 \
  bool is##name() const { return std::holds_alternative<__VA_ARGS__>(held_); } \
  __VA_ARGS__ to##name() const { return held<__VA_ARGS__>(); }
  CUKILN_HELD(Tensor, at::Tensor)
  CUKILN_HELD(Bool, bool)
  CUKILN_HELD(Int, int64_t)
  CUKILN_HELD(Double, double)
  CUKILN_HELD(Device, Device)
#undef CUKILN_HELD
#define CUKILN_HELD(name, T)                                                 \
  std::vector<T> to##name##Vector() const { return held<std::vector<T>>(); } \
  cukiln_list<T> to##name##List() const { return {held<std::vector<T>>()}; }
  CUKILN_HELD(Int, int64_t)
  CUKILN_HELD(Double, double)
  CUKILN_HELD(Bool, bool)
  CUKILN_HELD(Tensor, at::Tensor)
#undef CUKILN_HELD

  const std::string& toStringRef() const { return held<std::string>(); }
  ScalarType toScalarType() const { return ScalarType(toInt()); }
  Scalar toScalar() const {
    return isBool() ? Scalar(toBool()) : isInt() ? Scalar(toInt()) : Scalar(toDouble());
  }

  template <class T>
  T to() const {
    if constexpr (std::is_same_v<T, ScalarType>) {
      return toScalarType();
    } else if constexpr (std::is_same_v<T, Scalar>) {
      return toScalar();
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(toDouble());
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      return static_cast<T>(toInt());
    } else {
      return as(static_cast<T*>(nullptr));
    }
  }
  template <class T>
  optional<T> toOptional() const {
    return isNone() ? nullopt : optional<T>(to<T>());
  }

 private:
  struct Tuple {
    std::vector<IValue> items;
  };

  template <class T>
  const T& held() const {
    TORCH_CHECK(std::holds_alternative<T>(held_), "an IValue holds another type than is asked for");
    return std::get<T>(held_);
  }

  // The pointer only picks the overload.
  template <class T>
  T as(T*) const {
    return held<T>();
  }
  template <class T>
  optional<T> as(optional<T>*) const {
    return toOptional<T>();
  }
  template <class... T>
  std::tuple<T...> as(std::tuple<T...>*) const {
    const std::vector<IValue>& items = held<Tuple>().items;
    TORCH_CHECK(items.size() == sizeof...(T), "an IValue holds a tuple of ", items.size(),
                " items, but one of ", sizeof...(T), " is asked for");
    [[maybe_unused]] const IValue* next = items.data();
    // Braces take the items from left to right.
    return std::tuple<T...>{next++->template to<T>()...};
  }

  std::variant<std::monostate, at::Tensor, bool, int64_t, double, std::string, Device,
               std::vector<int64_t>, std::vector<double>, std::vector<bool>,
               std::vector<at::Tensor>, Tuple>
      held_;
};

}  // namespace c10
