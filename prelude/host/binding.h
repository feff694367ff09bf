// Gives a C++ function to Python, and keeps each exception on this side of the table.
// when: always
#pragma once

#include "torch_tensor.h"

namespace cukiln::host {

/// In a `catch`: tells cukiln of the exception. One source of each library defines it.
void report_exception();

/// A thing of which each library keeps a list. Any initialiser may add to it.
template <class T>
inline T* first_of = nullptr;

// Inlined a thousand times into one initialiser, it would take the optimiser minutes.
template <class T>
[[gnu::noinline]] bool enlist(T& item) noexcept {
  item.next = first_of<T>;
  first_of<T> = &item;
  return true;
}

/// Defines functions, once all of the library's initialisers have run.
struct Binder {
  explicit Binder(void (*bind)()) : bind(bind) { enlist(*this); }

  void (*bind)();
  Binder* next;
};

/// Tells Python of a part of the module. `_torch/host/bindings.py` reads the words.
template <class... Words>
void declare(const Words&... words) {
  emitted(words...);
  check(table().declare(host));
}

/// The argument as its parameter takes it, which may be by a reference that is not const. An object
/// that Python holds is never moved from.
template <class Parameter, class T>
std::conditional_t<std::is_lvalue_reference_v<T>, T, Parameter&&> pass(T&& argument) {
  return static_cast<std::conditional_t<std::is_lvalue_reference_v<T>, T, Parameter&&>>(argument);
}

/// Python would share such an object with its owner, which only pybind11 keeps track of.
template <class Result>
constexpr bool refers_to_instance() {
  using Target = std::remove_cv_t<std::remove_pointer_t<std::remove_reference_t<Result>>>;
  if constexpr (std::is_class_v<Target> && !std::is_same_v<Target, std::remove_cv_t<Result>> &&
                kIsPassable<Target>) {
    return Convert<Target>::type.kind == Kind::kInstance;
  }
  return false;
}

template <class Result, class... Parameters>
struct Signature {
  static constexpr bool kIsPassable =
      !refers_to_instance<Result>() && (cukiln::host::kIsPassable<std::decay_t<Result>> && ... &&
                                        cukiln::host::kIsPassable<std::decay_t<Parameters>>);

  template <class Callable, size_t... I>
  static bool invoke(void* callable, const Value* arguments) {
    try {
      if constexpr (std::is_void_v<Result>) {
        (*static_cast<Callable*>(callable))(
            pass<Parameters>(Convert<std::decay_t<Parameters>>::from(arguments[I]))...);
        emit({});
      } else {
        Convert<std::decay_t<Result>>::emit((*static_cast<Callable*>(callable))(
            pass<Parameters>(Convert<std::decay_t<Parameters>>::from(arguments[I]))...));
      }
      return true;
    } catch (...) {
      report_exception();
      return false;
    }
  }

  template <class Callable, size_t... I>
  static void define(const char* name, Callable callable, const char* doc,
                     const abi::Parameter* parameters, bool is_wrapped, std::index_sequence<I...>) {
    static constexpr const abi::Type* kTypes[] = {&Convert<std::decay_t<Parameters>>::type...,
                                                  nullptr};
    const abi::Function function{name,
                                 doc,
                                 sizeof...(I),
                                 kTypes,
                                 parameters,
                                 &Convert<std::decay_t<Result>>::type,
                                 invoke<Callable, I...>,
                                 new Callable(std::move(callable)),
                                 is_wrapped};
    check(table().define(host, &function));
  }

  static constexpr size_t kCount = sizeof...(Parameters);
};

// Only their types matter.
template <class Result, class... Parameters>
Signature<Result, Parameters...> signature_of(Result (*)(Parameters...));
template <class Result, class Class, class... Parameters>
Signature<Result, Parameters...> signature_of(Result (Class::*)(Parameters...) const);
template <class Result, class Class, class... Parameters>
Signature<Result, Parameters...> signature_of(Result (Class::*)(Parameters...));
template <class Callable>
auto signature_of(const Callable&) -> decltype(signature_of(&Callable::operator()));

template <class Work>
bool guarded(Work work) {
  try {
    work();
    return true;
  } catch (...) {
    report_exception();
    return false;
  }
}

/// Defines a function that only cukiln's own Python calls.
template <class Callable>
void define_hidden(const char* name, Callable callable) {
  using Signature = decltype(signature_of(callable));
  static_assert(Signature::kIsPassable, "it takes or returns a type that cukiln cannot pass");
  if constexpr (Signature::kIsPassable)
    Signature::define(name, std::move(callable), "", nullptr, true,
                      std::make_index_sequence<Signature::kCount>());
}

/// For a source that binds nothing: defines a function, if Python can pass its types.
template <class Callable>
void offer(const char* name, Callable callable, std::initializer_list<abi::Parameter> parameters) {
  using Signature = decltype(signature_of(callable));
  if constexpr (Signature::kIsPassable)
    Signature::define(name, callable, "", parameters.begin(), false,
                      std::make_index_sequence<Signature::kCount>());
}

/// Emits a default argument, which it takes as its parameter would.
template <class Head>
struct Default;
template <class Parameter>
struct Default<void(Parameter)> {
  static void of(Parameter value) {
    if constexpr (kIsPassable<std::decay_t<Parameter>>)
      Convert<std::decay_t<Parameter>>::emit(value);
  }
};

}  // namespace cukiln::host
