#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "source/brackets.h"
#include "source/token.h"
#include "support/text.h"

namespace cukiln::detail {

/// Far more than the `<name>` of any header has.
constexpr std::size_t kMaxHeaderTokens = 256;

inline bool starts_directive(const Token& token) { return token.starts_line && token.is("#"); }

/// Whether a pragma that starts with `word` is about the statement or function after it.
inline bool is_hint(std::string_view word) {
  return is_one_of(word, {"unroll", "nounroll", "omp", "simd", "ivdep", "nv_exec_check_disable",
                          "hd_warning_disable"});
}

/// How many of `tokens` come before the next line starts.
inline std::size_t line_length(std::span<const Token> tokens) {
  std::size_t length = 0;
  while (length < tokens.size() && !tokens[length].starts_line) ++length;
  return length;
}

/// The `"name"` or `<name>` that `tokens` start with, with its delimiters.
inline std::optional<std::string> header_spelling(std::span<const Token> tokens) {
  if (tokens.empty()) return std::nullopt;
  const std::string_view first = tokens[0].text;
  if (first.size() > 2 && first.starts_with('"') && first.ends_with('"')) return std::string(first);
  if (first != "<") return std::nullopt;
  for (std::size_t at = 2; at < std::min(tokens.size(), kMaxHeaderTokens); ++at) {
    if (tokens[at].is(">")) return spell(tokens, {0, at + 1});
  }
  return std::nullopt;
}

/// What stands for the header of an `#include_next` among a file's includes: `+name+`.
inline std::string next_spelling(std::string spelling) {
  spelling.front() = spelling.back() = '+';
  return spelling;
}

inline std::string_view header_name(std::string_view spelling) {
  return spelling.substr(1, spelling.size() - 2);
}

}  // namespace cukiln::detail
