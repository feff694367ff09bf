// TORCH_LIBRARY and its kin. Python registers what they declare, once the library has loaded.
// when: TORCH_LIBRARY* RegisterOperators Dispatcher
#pragma once

#include "binding.h"
#include "torch_dispatch_keys.h"

namespace cukiln::host {

/// The word for a type in a schema, as `Word<T>::text()`.
template <class T>
struct Word {
  static_assert(sizeof(T) == 0, "an operator cannot take this type; use int64_t or double");
};
#define CUKILN_WORD(word, ...)                 \
  struct Word<__VA_ARGS__> {                   \
    static std::string text() { return word; } \
  };
// clang-format off
template <> CUKILN_WORD("Tensor", at::Tensor)
template <> CUKILN_WORD("int", int64_t)
template <> CUKILN_WORD("float", double)
template <> CUKILN_WORD("bool", bool)
template <> CUKILN_WORD("str", std::string)
template <> CUKILN_WORD("str", std::string_view)
template <> CUKILN_WORD("Scalar", c10::Scalar)
template <> CUKILN_WORD("ScalarType", c10::ScalarType)
template <> CUKILN_WORD("Device", c10::Device)
template <> CUKILN_WORD("Generator", at::Generator)
template <> CUKILN_WORD("int[]?", c10::OptionalIntArrayRef)
template <class T> CUKILN_WORD(Word<T>::text() + '?', std::optional<T>)
template <class T> CUKILN_WORD(Word<T>::text() + "[]", std::vector<T>)
template <class T> CUKILN_WORD(Word<T>::text() + "[]", c10::ArrayRef<T>)
template <class T, size_t N> CUKILN_WORD(c10::str(Word<T>::text(), '[', N, ']'), std::array<T, N>)
#undef CUKILN_WORD
// clang-format on

template <class... T>
std::string list_in_schema(std::tuple<T...>*) {
  std::string text;
  int index = 0;
  ((text += c10::str(index == 0 ? "" : ", ", Word<std::decay_t<T>>::text(), " _", index), ++index),
   ...);
  return '(' + text + ')';
}
template <class T>
std::string list_in_schema(T*) {
  using Tuple = std::conditional_t<std::is_void_v<T>, std::tuple<>, std::tuple<T>>;
  return list_in_schema(static_cast<Tuple*>(nullptr));
}

/// What follows the name in the schema that PyTorch would infer.
template <class Result, class... Parameters>
std::string schema_of(Signature<Result, Parameters...>) {
  return list_in_schema(static_cast<std::tuple<Parameters...>*>(nullptr)) + " -> " +
         list_in_schema(static_cast<std::decay_t<Result>*>(nullptr));
}

template <class Callable>
struct Keyed {
  const char* key;
  Callable callable;
};

inline int kernels_of_operators = 0;

}  // namespace cukiln::host

namespace at {
/// These only advise a compiler.
enum class Tag { pt2_compliant_tag, needs_exact_strides, flexible_layout };
}  // namespace at

namespace torch {

template <class Callable>
cukiln::host::Keyed<Callable> dispatch(c10::DispatchKey key, Callable callable) {
  return {c10::toString(key), callable};
}
template <class Callable>
cukiln::host::Keyed<Callable> dispatch(c10::DeviceType device, Callable callable) {
  return {device == c10::kCPU ? "CPU" : device == c10::kCUDA ? "CUDA" : "Meta", callable};
}

class Library {
 public:
  Library(std::string space, const char* key) : space_(std::move(space)), key_(key) {}

  Library& def(const std::string& schema, const std::vector<at::Tag>& = {}) {
    cukiln::host::declare("operator", space_, schema);
    return *this;
  }
  template <class Callable,
            class Signature = decltype(cukiln::host::signature_of(std::declval<const Callable&>()))>
  Library& def(const std::string& name, Callable callable, const std::vector<at::Tag>& = {}) {
    return def(name, cukiln::host::Keyed<Callable>{key_, callable});
  }
  template <class Callable>
  Library& def(const std::string& name, cukiln::host::Keyed<Callable> kernel) {
    const size_t head = name.find('(');
    using Signature = decltype(cukiln::host::signature_of(kernel.callable));
    def(head != name.npos ? name : name + schema_of(Signature()));
    return impl(name.substr(0, head), kernel);
  }

  template <class Callable>
  Library& impl(const std::string& name, cukiln::host::Keyed<Callable> kernel) {
    const std::string function = c10::str('@', ++cukiln::host::kernels_of_operators, ' ', name);
    cukiln::host::define_hidden(function.c_str(), kernel.callable);
    cukiln::host::declare("kernel", space_, name, kernel.key, function);
    return *this;
  }
  template <class Callable>
  Library& impl(const std::string& name, Callable callable) {
    return impl(name, cukiln::host::Keyed<Callable>{key_, callable});
  }
  template <class Key, class Callable>
  Library& impl(const std::string& name, Key key, Callable callable) {
    return impl(name, dispatch(key, callable));
  }

  // These name where the operators' fake functions are, and none is needed.
  Library& set_python_module(const char*, const char* = "") { return *this; }
  Library& impl_abstract_pystub(const char*, const char* = "") { return *this; }

 private:
  std::string space_;
  const char* key_;
};

}  // namespace torch

namespace c10 {

/// The way of older PyTorch: `static auto registry = torch::RegisterOperators().op("ns::f", &f);`
class RegisterOperators {
 public:
  RegisterOperators() = default;
  template <class Callable>
  RegisterOperators(const std::string& name, Callable callable) {
    op(name, callable);
  }

  template <class Callable>
  RegisterOperators&& op(const std::string& name, Callable callable) {
    torch::Library(name.substr(0, name.find("::")), "CompositeImplicitAutograd")
        .def(name, callable);
    return std::move(*this);
  }
};

template <class Function>
struct TypedOperatorHandle;
template <class Result, class... Parameters>
struct TypedOperatorHandle<Result(Parameters...)> {
  Result call(Parameters... arguments) const {
    using namespace cukiln::host;
    static cukiln::abi::Operator op{"call_operator", "", true};
    return cukiln::host::call<Result>(op, {emitted(name, overload, arguments...)});
  }

  std::string name, overload;
};

struct OperatorHandle {
  template <class Function>
  TypedOperatorHandle<Function> typed() const {
    return {name, overload};
  }

  std::string name, overload;
};

struct Dispatcher {
  static Dispatcher& singleton() {
    static Dispatcher only;
    return only;
  }
  OperatorHandle findSchemaOrThrow(const char* name, const char* overload) const {
    return {name, overload};
  }
};

}  // namespace c10

#define TORCH_FN(...) __VA_ARGS__
#define TORCH_SELECTIVE_NAME(name) name
#define TORCH_SELECTIVE_SCHEMA(schema) schema

#define CUKILN_LIBRARY(number, space, key, variable)                                  \
  static void cukiln_library_##number(::torch::Library&);                             \
  static ::cukiln::host::Binder cukiln_binder_##number([] {                           \
    ::torch::Library cukiln_library(space, ::c10::toString(::c10::DispatchKey::key)); \
    cukiln_library_##number(cukiln_library);                                          \
  });                                                                                 \
  static void cukiln_library_##number(::torch::Library& variable)
#define CUKILN_NUMBERED_LIBRARY(number, ...) CUKILN_LIBRARY(number, __VA_ARGS__)
// As in PyTorch, a macro is not expanded for the namespace, but for that of a fragment or a kernel.
#define CUKILN_NAMED_LIBRARY(space, ...) CUKILN_NUMBERED_LIBRARY(__COUNTER__, #space, __VA_ARGS__)
#define TORCH_LIBRARY(space, variable) \
  CUKILN_NUMBERED_LIBRARY(__COUNTER__, #space, CompositeImplicitAutograd, variable)
#define TORCH_LIBRARY_FRAGMENT(space, variable) \
  CUKILN_NAMED_LIBRARY(space, CompositeImplicitAutograd, variable)
#define TORCH_LIBRARY_IMPL(space, key, variable) CUKILN_NAMED_LIBRARY(space, key, variable)
