// What the host knows of the types that the kernels work in. It never sees a `__device__`
// operator(), so each kernel deduces its own types, and the host only bounds their sizes.
#pragma once

#include <type_traits>
#include <utility>

namespace cukiln::algorithms {

/// The result of a call that the host cannot see. Code that needs such a value does not compile.
struct Unknown {
  explicit Unknown() = delete;
  long room[2];
};

/// Stands for an argument that an algorithm can do without.
struct Absent {};

template <class T>
constexpr bool kIsAbsent = std::is_same_v<T, Absent>;

template <class Void, class Function, class... Arguments>
struct Called {
  using type = Unknown;
};
template <class Function, class... Arguments>
struct Called<decltype(void(std::declval<Function&>()(std::declval<Arguments&>()...))), Function,
              Arguments...> {
  using type = std::decay_t<decltype(std::declval<Function&>()(std::declval<Arguments&>()...))>;
};

template <class Function, class... Arguments>
using ResultOf = typename Called<void, Function, Arguments...>::type;

template <class Iterator>
struct Iterated {
  using type = typename Iterator::value_type;
};
template <class T>
struct Iterated<T*> {
  using type = std::remove_cv_t<T>;
};

template <class Iterator>
using ValueOf = typename Iterated<Iterator>::type;

template <class First, class... Rest>
struct Widest {
  static constexpr int kBytes = sizeof(First) > Widest<Rest...>::kBytes ? sizeof(First)
                                                                        : Widest<Rest...>::kBytes;
};
template <class Only>
struct Widest<Only> {
  static constexpr int kBytes = sizeof(Only);
};

// CUB sums in the type that the operator gives. Thrust names the type, or takes the input's.
struct AsResult {};
struct AsInput {};

template <class Choice, class Op, class Init, class Value>
using TotalOf =
    std::conditional_t<std::is_same_v<Choice, AsResult>,
                       ResultOf<Op, std::conditional_t<kIsAbsent<Init>, Value, Init>, Value>,
                       std::conditional_t<std::is_same_v<Choice, AsInput>, Value, Choice>>;

template <class Key_, class Value_>
struct KeyValuePair {
  using Key = Key_;
  using Value = Value_;

  KeyValuePair() = default;
  __host__ __device__ KeyValuePair(const Key& first, const Value& second)
      : key(first), value(second) {}

  Key key;
  Value value;
};

}  // namespace cukiln::algorithms
