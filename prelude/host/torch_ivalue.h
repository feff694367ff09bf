// c10::IValue, as far as an autograd function keeps its numbers in one.
// when: IValue
#pragma once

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

  bool isNone() const { return held_.index() == 0; }

#define CUKILN_HELD(name, ...)                                                 \
  bool is##name() const { return std::holds_alternative<__VA_ARGS__>(held_); } \
  __VA_ARGS__ to##name() const { return to<__VA_ARGS__>(); }
  CUKILN_HELD(Tensor, at::Tensor)
  CUKILN_HELD(Bool, bool)
  CUKILN_HELD(Int, int64_t)
  CUKILN_HELD(Double, double)
  CUKILN_HELD(Device, Device)
#undef CUKILN_HELD
#define CUKILN_HELD(name, T)                                               \
  std::vector<T> to##name##Vector() const { return to<std::vector<T>>(); } \
  cukiln_list<T> to##name##List() const { return {to<std::vector<T>>()}; }
  CUKILN_HELD(Int, int64_t)
  CUKILN_HELD(Double, double)
  CUKILN_HELD(Bool, bool)
  CUKILN_HELD(Tensor, at::Tensor)
#undef CUKILN_HELD

  const std::string& toStringRef() const { return to<std::string>(); }
  ScalarType toScalarType() const { return ScalarType(toInt()); }
  Scalar toScalar() const {
    return isBool() ? Scalar(toBool()) : isInt() ? Scalar(toInt()) : Scalar(toDouble());
  }

  template <class T>
  const T& to() const {
    TORCH_CHECK(std::holds_alternative<T>(held_), "an IValue holds another type than is asked for");
    return std::get<T>(held_);
  }
  template <class T>
  optional<T> toOptional() const {
    return isNone() ? nullopt : optional<T>(to<T>());
  }

 private:
  std::variant<std::monostate, at::Tensor, bool, int64_t, double, std::string, Device,
               std::vector<int64_t>, std::vector<double>, std::vector<bool>,
               std::vector<at::Tensor>>
      held_;
};

}  // namespace c10
