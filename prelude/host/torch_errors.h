// c10::Error, TORCH_CHECK and their kin.
// when: always
#pragma once

#include "base.h"

namespace c10 {

class Error : public std::exception {
 public:
  Error(cukiln::abi::Exception kind, std::string message, cukiln::abi::Failure failure = 0)
      : cukiln_kind(kind), cukiln_failure(failure), message_(std::move(message)) {}

  const char* what() const noexcept override { return message_.c_str(); }
  const char* what_without_backtrace() const noexcept { return what(); }
  const std::string& msg() const { return message_; }

  cukiln::abi::Exception cukiln_kind;
  cukiln::abi::Failure cukiln_failure;

 private:
  std::string message_;
};

}  // namespace c10

namespace cukiln::host {

[[noreturn, gnu::noinline, gnu::cold]] inline void raise(abi::Exception kind, std::string message) {
  throw c10::Error(kind, std::move(message));
}

inline void check(abi::Failure failure) {
  if (failure != 0)
    throw c10::Error(abi::Exception::kHeld, table().message_of(host, failure), failure);
}

template <class T>
void print(std::string& text, const char* format, T value) {
  char room[64];
  snprintf(room, sizeof room, format, value);
  text += room;
}

/// A class of these headers that can be printed. The streams' headers would double the build.
template <class T, class = void>
constexpr bool kHasText = false;
template <class T>
constexpr bool kHasText<T, decltype(void(cukiln_text(std::declval<const T&>())))> = true;

/// Appends what a stream would make of `value`.
template <class T>
void write(std::string& text, const T& value) {
  if constexpr (kHasText<T>) {
    text += cukiln_text(value);
  } else if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    text += std::string_view(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    print(text, "%Lg", static_cast<long double>(value));
  } else if constexpr (std::is_integral_v<T> && sizeof(T) == 1 && !std::is_same_v<T, bool>) {
    text += char(value);
  } else if constexpr (std::is_unsigned_v<T>) {
    print(text, "%llu", static_cast<unsigned long long>(value));
  } else if constexpr (std::is_integral_v<T>) {
    print(text, "%lld", static_cast<long long>(value));
#if !defined(_GLIBCXX_SSTREAM) && !defined(_LIBCPP_SSTREAM)
    // A source that names no stream has no `<<` of its own, so a stream would convert these.
  } else if constexpr (std::is_enum_v<T> && std::is_convertible_v<T, long>) {
    write(text, std::underlying_type_t<T>(value));
  } else if constexpr (std::is_convertible_v<T, const void*>) {
    print(text, value != nullptr ? "%p" : "0", static_cast<const void*>(value));
  } else if constexpr (std::is_convertible_v<T, float>) {
    write(text, float(value));
#endif
  } else {
    std::basic_ostringstream<std::enable_if_t<sizeof(T) != 0, char>> stream;
    stream << value;
    text += stream.str();
  }
}

template <class... Parts>
std::string text_of(const Parts&... parts) {
  std::string text;
  (write<std::decay_t<const Parts>>(text, parts), ...);
  return text;
}

template <class... Parts>
[[noreturn, gnu::noinline, gnu::cold]] void fail_check(abi::Exception kind, const char* condition,
                                                       const Parts&... parts) {
  if constexpr (sizeof...(Parts) != 0) {
    raise(kind, text_of(parts...));
  } else {
    raise(kind, std::string("Expected ") + condition + " to be true, but got false.");
  }
}

inline void warn(const std::string& message);

}  // namespace cukiln::host

namespace c10 {

template <class... Parts>
std::string str(const Parts&... parts) {
  return cukiln::host::text_of(parts...);
}

template <class T, cukiln::host::If<cukiln::host::kHasText<T>> = 0, class Char>
std::basic_ostream<Char>& operator<<(std::basic_ostream<Char>& stream, const T& value) {
  return stream << cukiln_text(value);
}

}  // namespace c10

#define C10_LIKELY(condition) (__builtin_expect(static_cast<bool>(condition), 1))
#define C10_UNLIKELY(condition) (__builtin_expect(static_cast<bool>(condition), 0))

// As PyTorch's, it is a whole statement, so sources leave out the semicolon after it.
#define CUKILN_CHECK(kind, text, condition, ...)                                     \
  if (C10_UNLIKELY(!(condition))) {                                                  \
    ::cukiln::host::fail_check(::cukiln::abi::Exception::kind, text, ##__VA_ARGS__); \
  }
#define TORCH_CHECK(condition, ...) CUKILN_CHECK(kRuntime, #condition, condition, ##__VA_ARGS__)
#define TORCH_CHECK_VALUE(condition, ...) CUKILN_CHECK(kValue, #condition, condition, ##__VA_ARGS__)
#define TORCH_CHECK_TYPE(condition, ...) CUKILN_CHECK(kType, #condition, condition, ##__VA_ARGS__)
#define TORCH_CHECK_INDEX(condition, ...) CUKILN_CHECK(kIndex, #condition, condition, ##__VA_ARGS__)
#define TORCH_CHECK_NOT_IMPLEMENTED(condition, ...) \
  CUKILN_CHECK(kNotImplemented, #condition, condition, ##__VA_ARGS__)
#define TORCH_INTERNAL_ASSERT(condition, ...)                                             \
  CUKILN_CHECK(kRuntime, "", condition,                                                   \
               #condition " INTERNAL ASSERT FAILED at \"" __FILE__ "\":", __LINE__, ". ", \
               ##__VA_ARGS__)

#define CUKILN_STATEMENT(...) \
  do {                        \
    __VA_ARGS__               \
  } while (false)
#define AT_ASSERT(...) CUKILN_STATEMENT(TORCH_INTERNAL_ASSERT(__VA_ARGS__))
#define AT_ASSERTM(...) AT_ASSERT(__VA_ARGS__)
#define AT_ERROR(...) \
  CUKILN_STATEMENT(   \
      ::cukiln::host::raise(::cukiln::abi::Exception::kRuntime, ::c10::str(__VA_ARGS__));)
#define AT_CHECK TORCH_CHECK
#define TORCH_WARN(...) ::cukiln::host::warn(::c10::str(__VA_ARGS__));
#define TORCH_WARN_ONCE(...)                          \
  CUKILN_STATEMENT(static bool cukiln_warned = false; \
                   if (!cukiln_warned) TORCH_WARN(__VA_ARGS__) cukiln_warned = true;)

#define THArgCheck(condition, position, ...)                      \
  CUKILN_STATEMENT(if (!(condition)) {                            \
    char cukiln_reason[1024];                                     \
    snprintf(cukiln_reason, sizeof cukiln_reason, __VA_ARGS__);   \
    AT_ERROR("invalid argument ", position, ": ", cukiln_reason); \
  })
