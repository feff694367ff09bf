// How each C++ type crosses the table, and the one call behind every operator.
#pragma once

#include "torch_array_ref.h"
#include "torch_devices.h"
#include "torch_scalar.h"

namespace cukiln::host {

using abi::Kind;
using abi::Value;

/// A reference to a Python object, or to none.
class Object {
 public:
  Object() = default;
  explicit Object(const void* address) : address_(address) { hold(1); }
  Object(const Object& other) : Object(other.address_) {}
  Object& operator=(Object other) {
    std::swap(address_, other.address_);
    return *this;
  }
  ~Object() { hold(-1); }

  const void* address() const { return address_; }

 private:
  void hold(int change) const {
    if (address_ != nullptr) table().hold(host, address_, change);
  }

  const void* address_ = nullptr;
};

}  // namespace cukiln::host

namespace at {

/// prelude/host/torch_generators.h has what is done with one.
struct Generator {
  bool defined() const { return cukiln_object.address() != nullptr; }
  template <class T>
  T* get() const {
    return static_cast<T*>(const_cast<void*>(cukiln_object.address()));
  }
  template <class T = void>
  auto& mutex() const;

  cukiln::host::Object cukiln_object;
};

}  // namespace at

namespace cukiln::host {

inline Value number(Kind kind, long integer) { return {kind, 0, {integer}}; }

inline Value items(Kind kind, const void* first, size_t count) {
  Value value{kind, long(count)};
  value.items = first;
  return value;
}

// An operator's arguments, which point into what they are made from.
inline Value value_of(std::nullopt_t) { return {}; }
inline Value value_of(const Value& value) { return value; }
inline Value value_of(const at::Tensor& tensor);
inline Value value_of(const Object& object) {
  return object.address() != nullptr ? items(Kind::kObject, object.address(), 0) : Value{};
}
inline Value value_of(const at::Generator& generator) { return value_of(generator.cukiln_object); }
inline Value value_of(const c10::Scalar& scalar) { return scalar.cukiln_value; }
inline Value value_of(c10::ScalarType dtype) { return number(Kind::kDType, long(dtype)); }
inline Value value_of(c10::Layout layout) { return number(Kind::kLayout, long(layout)); }
inline Value value_of(c10::MemoryFormat format) {
  return number(Kind::kMemoryFormat, long(format));
}
inline Value value_of(std::string_view text) {
  return items(Kind::kText, text.data(), text.size());
}
inline Value value_of(c10::Device device) {
  Value value{Kind::kDevice};
  value.device = {int(device.type()), device.index()};
  return value;
}
template <class T>
Value value_of(c10::ArrayRef<T> list) {
  constexpr Kind kind = std::is_same_v<T, int64_t>      ? Kind::kIntegers
                        : std::is_same_v<T, double>     ? Kind::kReals
                        : std::is_same_v<T, at::Tensor> ? Kind::kTensors
                                                        : Kind::kList;
  static_assert(kind != Kind::kList || std::is_same_v<T, c10::Scalar>);
  return items(kind, list.data(), list.size());
}
template <size_t N>
Value value_of(const std::array<bool, N>& flags) {
  return items(Kind::kBools, flags.data(), N);
}
inline Value value_of(const c10::OptionalIntArrayRef& list, int) {
  return list ? value_of(*list) : Value{};
}
template <class T>
Value value_of(const std::optional<T>& maybe) {
  return maybe ? value_of(*maybe) : Value{};
}

inline void emit(const Value& value) { check(table().emit(host, &value)); }

/// prelude/host/pybind_classes.h fills it in.
template <class T, class = void>
struct Bound {};

/// For a type that Python can pass: its `type`, how to make one `from` a value, and `emit`.
template <class T, class = void>
struct Convert : Bound<T> {};

template <class T, class = void>
constexpr bool kIsPassable = false;
template <class T>
constexpr bool kIsPassable<T, decltype(void(Convert<T>::type))> = true;

template <Kind Which, long Size = 0>
struct Plain {
  static constexpr abi::Type type{Which, Size};
  template <class T>
  static void emit(const T& value) {
    cukiln::host::emit(value_of(value));
  }
};

template <Kind Which, long Size, class... Items>
struct Compound {
  static constexpr const abi::Type* kItems[] = {&Convert<Items>::type..., nullptr};
  static constexpr abi::Type type{Which, Size, kItems};
  static const Value& item(const Value& value, size_t index) {
    return static_cast<const Value*>(value.items)[index];
  }
};

template <>
struct Convert<void> : Plain<Kind::kNone> {};

template <>
struct Convert<bool> : Plain<Kind::kBool> {
  static bool from(const Value& value) { return value.integer != 0; }
};

// To pybind11, a `char` is text.
template <class T>
struct Convert<T, std::enable_if_t<std::is_integral_v<T> && !std::is_same_v<T, bool> &&
                                   !std::is_same_v<T, char> && sizeof(T) <= 8>> {
  static constexpr abi::Type type{std::is_signed_v<T> ? Kind::kInteger : Kind::kUnsigned,
                                  sizeof(T)};
  static T from(const Value& value) { return T(value.integer); }
  static void emit(T value) { cukiln::host::emit(number(type.kind, long(value))); }
};

template <class T>
struct Convert<T, std::enable_if_t<std::is_floating_point_v<T>>> : Plain<Kind::kReal> {
  static T from(const Value& value) { return T(value.real); }
  static void emit(T value) { Plain::emit(double(value)); }
};

template <class T>
struct Convert<
    T, std::enable_if_t<std::is_same_v<T, std::string> || std::is_same_v<T, std::string_view>>>
    : Plain<Kind::kText> {
  static T from(const Value& value) {
    return T(static_cast<const char*>(value.items), value.count);
  }
  static void emit(std::string_view text) { Plain::emit(text); }
};

template <>
struct Convert<const char*> : Compound<Kind::kOptional, 0, std::string_view> {
  static const char* from(const Value& value) { return static_cast<const char*>(value.items); }
  static void emit(const char* text) {
    cukiln::host::emit(text != nullptr ? value_of(std::string_view(text)) : Value{});
  }
};

template <>
struct Convert<c10::Scalar> : Plain<Kind::kScalar> {
  static c10::Scalar from(const Value& value) { return c10::Scalar(&value); }
};

template <>
struct Convert<c10::ScalarType> : Plain<Kind::kDType> {
  static c10::ScalarType from(const Value& value) { return c10::ScalarType(value.integer); }
};

template <>
struct Convert<c10::Device> : Plain<Kind::kDevice> {
  static c10::Device from(const Value& value) {
    return {c10::DeviceType(value.device.type), c10::DeviceIndex(value.device.index)};
  }
};

template <>
struct Convert<c10::IntArrayRef> : Plain<Kind::kIntegers> {
  static c10::IntArrayRef from(const Value& value) {
    return {static_cast<const int64_t*>(value.items), size_t(value.count)};
  }
};

template <>
struct Convert<c10::OptionalIntArrayRef> : Compound<Kind::kOptional, 0, c10::IntArrayRef> {
  static c10::OptionalIntArrayRef from(const Value& value) {
    if (value.kind == Kind::kNone) return {};
    return Convert<c10::IntArrayRef>::from(value);
  }
  static void emit(c10::OptionalIntArrayRef list) { cukiln::host::emit(value_of(list, 0)); }
};

template <>
struct Convert<Object> : Plain<Kind::kObject> {
  static Object from(const Value& value) { return Object(value.items); }
};

template <>
struct Convert<at::Generator> : Plain<Kind::kGenerator> {
  static at::Generator from(const Value& value) { return {Object(value.items)}; }
};

template <>
struct Convert<std::nullopt_t> : Plain<Kind::kNone> {};

template <class T>
struct Convert<std::optional<T>, std::enable_if_t<kIsPassable<T>>>
    : Compound<Kind::kOptional, 0, T> {
  static std::optional<T> from(const Value& value) {
    if (value.kind == Kind::kNone) return std::nullopt;
    return Convert<T>::from(value);
  }
  static void emit(const std::optional<T>& maybe) {
    maybe ? Convert<T>::emit(*maybe) : cukiln::host::emit({});
  }
};

template <class List, class T, long Size>
struct ListOf : Compound<Kind::kList, Size, T> {
  static List from(const Value& value) {
    List list{};
    if constexpr (Size < 0) list.reserve(value.count);
    for (long index = 0; index < value.count; ++index) {
      if constexpr (Size < 0) {
        list.push_back(Convert<T>::from(ListOf::item(value, index)));
      } else {
        list[index] = Convert<T>::from(ListOf::item(value, index));
      }
    }
    return list;
  }
  static void emit(const List& list) {
    for (const T& each : list) Convert<T>::emit(each);
    cukiln::host::emit({Kind::kList, long(list.size())});
  }
};
template <class T>
struct Convert<std::vector<T>, std::enable_if_t<kIsPassable<T>>> : ListOf<std::vector<T>, T, -1> {};
template <class T, size_t N>
struct Convert<std::array<T, N>, std::enable_if_t<kIsPassable<T>>>
    : ListOf<std::array<T, N>, T, N> {};

/// A list that owns its items, for as long as the call that it is passed to.
template <class T>
struct HeldList : private std::vector<T>, c10::ArrayRef<T> {
  explicit HeldList(std::vector<T> held)
      : std::vector<T>(std::move(held)),
        c10::ArrayRef<T>(std::vector<T>::data(), std::vector<T>::size()) {}
  HeldList(const HeldList&) = delete;
};
template <class T>
struct Convert<c10::ArrayRef<T>, std::enable_if_t<kIsPassable<T> && !std::is_same_v<T, int64_t>>>
    : Compound<Kind::kList, -1, T> {
  static HeldList<T> from(const Value& value) {
    return HeldList<T>(Convert<std::vector<T>>::from(value));
  }
  static void emit(c10::ArrayRef<T> list) { Convert<std::vector<T>>::emit(list.vec()); }
};

template <class Tuple, class Indices, class... T>
struct TupleOf;
template <class Tuple, size_t... I, class... T>
struct TupleOf<Tuple, std::index_sequence<I...>, T...>
    : Compound<Kind::kTuple, sizeof...(T), T...> {
  static Tuple from(const Value& value) { return {Convert<T>::from(TupleOf::item(value, I))...}; }
  static void emit(const Tuple& tuple) {
    using std::get;
    (Convert<T>::emit(get<I>(tuple)), ...);
    cukiln::host::emit({Kind::kTuple, sizeof...(T)});
  }
};
template <class... T>
struct Convert<std::tuple<T...>, std::enable_if_t<(kIsPassable<std::decay_t<T>> && ...)>>
    : TupleOf<std::tuple<T...>, std::index_sequence_for<T...>, std::decay_t<T>...> {};
template <class A, class B>
struct Convert<std::pair<A, B>, std::enable_if_t<kIsPassable<A> && kIsPassable<B>>>
    : TupleOf<std::pair<A, B>, std::index_sequence<0, 1>, A, B> {};

template <class Result>
Result call(abi::Operator& op, std::initializer_list<Value> arguments) {
  const long count = long(arguments.size());
  if constexpr (std::is_void_v<Result>) {
    check(table().call(host, &op, arguments.begin(), count, nullptr, nullptr, nullptr));
  } else {
    Result result{};
    const auto receive = [](void* place, const Value* value) {
      *static_cast<Result*>(place) = Convert<Result>::from(*value);
    };
    check(table().call(host, &op, arguments.begin(), count, &Convert<Result>::type, receive,
                       &result));
    return result;
  }
}

/// Emits the values as one tuple, and gives what stands for that among an operator's arguments.
template <class... T>
Value emitted(const T&... values) {
  (Convert<std::decay_t<const T>>::emit(values), ...);
  emit({Kind::kTuple, sizeof...(T)});
  return {Kind::kEmitted};
}

// Calls an operator by its name, the names of its keyword arguments, and whether it mutates.
#define CUKILN_CALL(Result, name, keywords, mutates, ...)            \
  static ::cukiln::abi::Operator cukiln_op{name, keywords, mutates}; \
  return ::cukiln::host::call<Result>(cukiln_op, {__VA_ARGS__})

inline void warn(const std::string& message) {
  CUKILN_CALL(void, "warn", "", false, value_of(std::string_view(message)));
}

}  // namespace cukiln::host
