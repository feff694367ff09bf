// The part of pybind11 that binds classes and enums. Python holds each object by a shared pointer.
// when: class_ enum_
#pragma once

#include <memory>

#include "pybind.h"

namespace cukiln::host {

template <class T>
inline abi::Class class_of{[] { return typeid(T).name(); }};

inline const abi::Instance& instance_in(const Value& value) {
  return *static_cast<const abi::Instance*>(value.items);
}

template <class T>
void emit_shared(std::shared_ptr<T> object) {
  if (!object) return emit({});
  const abi::Instance instance{&class_of<T>, object.get(), new std::shared_ptr<T>(object),
                               [](void* owner) { delete static_cast<std::shared_ptr<T>*>(owner); }};
  emit(items(Kind::kInstance, &instance, 0));
}

/// Only a load can tell whether some source binds `T`.
template <class T>
struct Bound<T, std::enable_if_t<std::is_class_v<T> || std::is_enum_v<T>>> {
  static constexpr abi::Type type{Kind::kInstance, 0, nullptr, &class_of<T>};
  static T& from(const Value& value) { return *static_cast<T*>(instance_in(value).address); }
  template <class Given>
  static void emit(Given&& object) {
    emit_shared(std::make_shared<T>(std::forward<Given>(object)));
  }
};

template <class T>
using IfBound = std::enable_if_t<Convert<std::remove_const_t<T>>::type.kind == Kind::kInstance>;

template <class T>
struct Convert<T*, IfBound<T>> : Compound<Kind::kOptional, 0, std::remove_const_t<T>> {
  static T* from(const Value& value) {
    return value.kind == Kind::kNone ? nullptr : static_cast<T*>(instance_in(value).address);
  }
};

template <class T>
struct Convert<std::shared_ptr<T>, IfBound<T>> : Compound<Kind::kOptional, 0, T> {
  static std::shared_ptr<T> from(const Value& value) {
    if (value.kind == Kind::kNone) return nullptr;
    return *static_cast<std::shared_ptr<T>*>(instance_in(value).owner);
  }
  static void emit(std::shared_ptr<T> object) { emit_shared(std::move(object)); }
};

template <class T>
struct Convert<std::unique_ptr<T>, IfBound<T>> : Compound<Kind::kOptional, 0, T> {
  static void emit(std::unique_ptr<T> object) { emit_shared<T>(std::move(object)); }
};

template <class... Parameters>
struct Constructor {};

template <class Callable>
struct Factory {
  Callable callable;
};

/// A method as a function that takes its object first.
template <class T, class Callable>
Callable with_self(Callable callable) {
  return callable;
}
#define CUKILN_WITH_SELF(qualifiers)                                  \
  template <class T, class Result, class Class, class... Parameters>  \
  auto with_self(Result (Class::*method)(Parameters...) qualifiers) { \
    return [method](T& self, Parameters... arguments) -> Result {     \
      return (self.*method)(std::forward<Parameters>(arguments)...);  \
    };                                                                \
  }
CUKILN_WITH_SELF()
CUKILN_WITH_SELF(const)
CUKILN_WITH_SELF(noexcept)
CUKILN_WITH_SELF(const noexcept)
#undef CUKILN_WITH_SELF

}  // namespace cukiln::host

namespace pybind11 {

template <class... Parameters>
cukiln::host::Constructor<Parameters...> init() {
  return {};
}
template <class Callable>
cukiln::host::Factory<Callable> init(Callable callable) {
  return {callable};
}

/// Each library's classes are its own anyway.
struct module_local {};

template <class T, class Holder = std::unique_ptr<T>>
class class_ : public cukiln_scope {
  static_assert(std::is_same_v<Holder, std::unique_ptr<T>> ||
                    std::is_same_v<Holder, std::shared_ptr<T>>,
                "cukiln cannot bind a class with its base, or with another holder");

 public:
  class_(const cukiln_scope& outer, const char* name, module_local) : class_(outer, name) {}
  class_(const cukiln_scope& outer, const char* name, const char* text = nullptr) {
    using namespace cukiln::host;
    static cukiln::abi::Operator op{"new_class", "", false};
    const bool is_number = std::is_enum_v<T> && std::is_convertible_v<T, long>;
    const Object& made =
        *new Object(call<Object>(op, {emitted(name, std::is_enum_v<T>, is_number)}));
    class_of<T>.object = const_cast<void*>(made.address());
    cukiln_path = outer.cukiln_path + name + '.';
    outer.attr(name) = made;
    doc() = text;
  }

  template <class... Parameters, class... Extras>
  class_& def(cukiln::host::Constructor<Parameters...>, const Extras&... extras) {
    const auto make = [](Parameters... arguments) {
      if constexpr (std::is_constructible_v<T, Parameters...>) {
        return std::shared_ptr<T>(new T(std::forward<Parameters>(arguments)...));
      } else {
        return std::shared_ptr<T>(new T{std::forward<Parameters>(arguments)...});
      }
    };
    return add<0>("__init__", make, extras...);
  }
  template <class Callable, class... Extras>
  class_& def(cukiln::host::Factory<Callable> factory, const Extras&... extras) {
    return add<0>(
        "__init__",
        owning(factory.callable, decltype(cukiln::host::signature_of(factory.callable))()),
        extras...);
  }

  template <class Callable, class... Extras>
  class_& def(const char* name, Callable callable, const Extras&... extras) {
    return add<1>(name, cukiln::host::with_self<T>(callable), extras...);
  }
  template <class Callable, class... Extras>
  class_& def(const char* name, Callable callable, is_operator, const Extras&... extras) {
    return add<1>(std::string("operator ") + name, cukiln::host::with_self<T>(callable), extras...);
  }
  template <class Callable, class... Extras>
  class_& def_static(const char* name, Callable callable, const Extras&... extras) {
    return add<0>(std::string("static ") + name, callable, extras...);
  }

  template <class Getter>
  class_& def_property_readonly(const char* name, Getter getter, const char* text = "") {
    return add<1>(std::string("get ") + name, cukiln::host::with_self<T>(getter), text);
  }
  template <class Getter, class Setter>
  class_& def_property(const char* name, Getter getter, Setter setter, const char* text = "") {
    def_property_readonly(name, getter, text);
    return add<1>(std::string("set ") + name, cukiln::host::with_self<T>(setter));
  }
  template <class Field, class Class>
  class_& def_readonly(const char* name, const Field Class::* field, const char* text = "") {
    return def_property_readonly(
        name, [field](const T& self) -> const Field& { return self.*field; }, text);
  }
  template <class Field, class Class>
  class_& def_readwrite(const char* name, Field Class::* field, const char* text = "") {
    def_readonly(name, field, text);
    return add<1>(std::string("set ") + name,
                  [field](T& self, const Field& value) { self.*field = value; });
  }

 private:
  template <size_t Selves, class Callable, class... Extras>
  class_& add(const std::string& name, Callable callable, const Extras&... extras) {
    define<Selves>(false, name, std::move(callable), extras...);
    return *this;
  }

  /// A factory may return the object itself, or any pointer to a new one.
  template <class Callable, class Result, class... Parameters>
  static auto owning(Callable callable, cukiln::host::Signature<Result, Parameters...>) {
    return [callable](Parameters... arguments) {
      if constexpr (std::is_class_v<T> && std::is_same_v<Result, T>) {
        return std::shared_ptr<T>(new T(callable(std::forward<Parameters>(arguments)...)));
      } else {
        return std::shared_ptr<T>(callable(std::forward<Parameters>(arguments)...));
      }
    };
  }
};

template <class T>
class enum_ : public class_<T> {
  using Number = std::conditional_t<std::is_signed_v<std::underlying_type_t<T>>, long, size_t>;

 public:
  template <class... Extras>
  enum_(const cukiln_scope& outer, const char* name, const Extras&... extras)
      : class_<T>(outer, name, extras...), outer_(outer) {
    this->def(init([](Number number) { return new T(T(number)); }), arg("value"));
    this->def("__int__", [](T self) { return Number(self); });
  }

  enum_& value(const char* name, T member, const char* = nullptr) {
    cukiln::host::declare("member", this->cukiln_path + name, member);
    members_.emplace_back(name, member);
    return *this;
  }
  enum_& export_values() {
    for (const auto& [name, member] : members_) outer_.attr(name.c_str()) = member;
    return *this;
  }

 private:
  cukiln_scope outer_;
  std::vector<std::pair<std::string, T>> members_;
};

}  // namespace pybind11
