// The part of pybind11 that binds functions.
// when: PYBIND11_MODULE pybind11 py wrap_pybind_function
#pragma once

#include "binding.h"

namespace cukiln::host {

template <class Callable>
struct Wrapped {
  Callable callable;
};

}  // namespace cukiln::host

namespace torch {

template <class Callable>
cukiln::host::Wrapped<Callable> wrap_pybind_function(Callable callable) {
  return {callable};
}

}  // namespace torch

namespace pybind11 {

struct none {};
struct mod_gil_not_used {};
/// For arguments of other types, the method returns `NotImplemented`.
struct is_operator {};

// As an attribute's value, or a default. No variable can be of these types.
inline double float_(double value) { return value; }
inline bool bool_(bool value) { return value; }
template <class T, cukiln::host::If<std::is_integral_v<T>> = 0>
std::conditional_t<std::is_signed_v<T>, long, size_t> int_(T value) {
  return value;
}

/// Other Python threads run while a call waits for a device, whatever a binding says.
struct gil_scoped_release {
  gil_scoped_release() {}
};
template <class Guard>
struct call_guard {
  static_assert(std::is_same_v<Guard, gil_scoped_release>, "cukiln has no other call_guard");
};

class arg {
 public:
  constexpr explicit arg(const char* name = "") : cukiln_parameter{name, nullptr, nullptr, true} {}

  template <class T>
  arg operator=(T&& value) const {
    using Held = std::decay_t<T>;
    if constexpr (std::is_same_v<Held, none> || std::is_null_pointer_v<Held>) {
      return *this = std::nullopt;
    } else {
      static_assert(cukiln::host::kIsPassable<Held>,
                    "cukiln cannot give Python a default of this type");
      arg with_default = *this;
      with_default.cukiln_parameter.context = new Held(value);
      with_default.cukiln_parameter.emit_default = [](const void* held) {
        return cukiln::host::guarded(
            [&] { cukiln::host::Convert<Held>::emit(*static_cast<const Held*>(held)); });
      };
      return with_default;
    }
  }

  arg& noconvert(bool refuses = true) {
    cukiln_parameter.converts = !refuses;
    return *this;
  }

  cukiln::abi::Parameter cukiln_parameter;
};

inline namespace literals {
constexpr arg operator""_a(const char* name, size_t) { return arg(name); }
}  // namespace literals

/// `py::const_`, which picks a method that is const.
struct cukiln_const {};
inline constexpr cukiln_const const_;

template <class... Parameters>
struct cukiln_overload {
  template <class Result>
  constexpr auto operator()(Result (*function)(Parameters...)) const {
    return function;
  }
  template <class Result, class Class>
  constexpr auto operator()(Result (Class::*method)(Parameters...)) const {
    return method;
  }
  template <class Result, class Class>
  constexpr auto operator()(Result (Class::*method)(Parameters...) const, cukiln_const) const {
    return method;
  }
};
template <class... Parameters>
inline constexpr cukiln_overload<Parameters...> overload_cast;

/// A module or a class, by the path that its members' names start with.
class cukiln_scope {
  struct Attribute {
    template <class T>
    void operator=(const T& value) const {
      cukiln::host::declare("attribute", path, value);
    }

    std::string path;
  };

  template <size_t Count>
  struct Notes {
    void add(const char* text) { doc = text; }
    void add(const arg& each) { parameters[named++] = each.cukiln_parameter; }
    void add(call_guard<gil_scoped_release>) {}

    const char* doc = "";
    size_t named = 0;
    cukiln::abi::Parameter parameters[Count + 2]{{"self"}};
  };

 public:
  Attribute attr(const char* name) const { return {cukiln_path + name}; }
  Attribute doc() const { return attr("__doc__"); }

  std::string cukiln_path;

 protected:
  /// The first `Selves` parameters have no `py::arg`.
  template <size_t Selves, class Callable, class... Extras>
  void define(bool is_wrapped, const std::string& name, Callable callable,
              const Extras&... extras) const {
    using Signature = decltype(cukiln::host::signature_of(callable));
    constexpr size_t kNamed = (size_t(std::is_same_v<Extras, arg>) + ... + 0);
    static_assert(Signature::kIsPassable,
                  "a bound function takes or returns a type that cukiln cannot pass");
    static_assert(kNamed == 0 || Selves + kNamed == Signature::kCount,
                  "a bound function needs one py::arg for each parameter, or none");
    if constexpr (Signature::kIsPassable) {
      Notes<kNamed> notes{"", Selves};
      (notes.add(extras), ...);
      Signature::define((cukiln_path + name).c_str(), std::move(callable), notes.doc,
                        kNamed != 0 ? notes.parameters : nullptr, is_wrapped,
                        std::make_index_sequence<Signature::kCount>());
    }
  }
};

class module_ : public cukiln_scope {
 public:
  template <class Callable, class... Extras>
  module_& def(const char* name, Callable callable, const Extras&... extras) {
    define<0>(false, name, std::move(callable), extras...);
    return *this;
  }
  template <class Callable, class... Extras>
  module_& def(const char* name, cukiln::host::Wrapped<Callable> wrapped, const Extras&... extras) {
    define<0>(true, name, std::move(wrapped.callable), extras...);
    return *this;
  }

  module_ def_submodule(const char* name, const char* text = nullptr) const {
    module_ inner;
    inner.cukiln_path = cukiln_path + name + '.';
    cukiln::host::declare("module", cukiln_path + name);
    inner.doc() = text;
    return inner;
  }
};

using module = module_;

}  // namespace pybind11

namespace py = pybind11;

#define CUKILN_MODULE(number, variable)                     \
  static void cukiln_module_##number(::pybind11::module_&); \
  static ::cukiln::host::Binder cukiln_binder_##number([] { \
    ::pybind11::module_ cukiln_module;                      \
    cukiln_module_##number(cukiln_module);                  \
  });                                                       \
  static void cukiln_module_##number(::pybind11::module_& variable)
#define CUKILN_NUMBERED_MODULE(number, variable) CUKILN_MODULE(number, variable)
#define PYBIND11_MODULE(name, variable, ...) CUKILN_NUMBERED_MODULE(__COUNTER__, variable)
