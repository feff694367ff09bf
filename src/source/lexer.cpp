#include "source/lexer.h"

#include <algorithm>
#include <array>

#include "cukiln/error.h"
#include "source/source_limits.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         static_cast<unsigned char>(c) >= 0x80;
}

bool is_word(char c) { return is_letter(c) || is_digit(c); }

/// The length of the backslash and line end that `rest` starts with, else 0.
std::size_t splice_length(std::string_view rest) {
  if (!rest.starts_with('\\')) return 0;
  const std::size_t end = rest.find_first_not_of(" \t", 1);
  return end != kNone && rest[end] == '\n' ? end + 1 : 0;
}

/// The length of the blank, splice or comment that `rest` starts with, else 0.
std::size_t gap_length(std::string_view rest) {
  if (rest[0] == ' ' || (rest[0] >= '\t' && rest[0] <= '\r')) return 1;
  if (rest.starts_with("/*")) {
    const std::size_t end = rest.find("*/", 2);
    return end == kNone ? rest.size() : end + 2;
  }
  if (!rest.starts_with("//")) return splice_length(rest);
  std::size_t at = 2;
  while (at < rest.size() && rest[at] != '\n') {
    at += std::max<std::size_t>(splice_length(rest.substr(at)), 1);
  }
  return at;
}

/// A quote that its line does not close, as in the prose of an `#if 0`, runs to the line's end.
std::size_t quoted_length(std::string_view rest, std::size_t quote) {
  std::size_t at = quote + 1;
  while (at < rest.size() && rest[at] != rest[quote] && rest[at] != '\n') {
    at += rest[at] == '\\' ? 2 : 1;
  }
  return at < rest.size() && rest[at] != '\n' ? at + 1 : std::min(at, rest.size());
}

std::size_t raw_string_length(std::string_view rest, std::size_t quote) {
  const std::size_t open = rest.substr(0, quote + 18).find('(', quote);
  if (open == kNone) return quoted_length(rest, quote);
  const std::string close = ")" + std::string(rest.substr(quote + 1, open - quote - 1)) + '"';
  const std::size_t end = rest.find(close, open);
  return end == kNone ? rest.size() : end + close.size();
}

std::size_t number_length(std::string_view rest) {
  std::size_t at = 1;
  for (; at < rest.size(); ++at) {
    const char c = rest[at];
    const bool sign =
        (c == '+' || c == '-') && std::string_view("eEpP").find(rest[at - 1]) != kNone;
    const bool separator = c == '\'' && at + 1 < rest.size() && is_word(rest[at + 1]);
    if (!is_word(c) && c != '.' && !sign && !separator) break;
  }
  return at;
}

std::size_t punctuation_length(std::string_view rest) {
  static constexpr auto kLong = std::to_array<std::string_view>(
      {"<<=", "<=>", "->*", "...", "::", "->", "++", "--", "<<", "<=", ">=", "==", "!=",
       "&&",  "||",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "##", ".*"});
  if (rest.size() == 1 || is_word(rest[1]) || rest[1] == ' ') return 1;
  for (const std::string_view spelling : kLong) {
    if (rest.starts_with(spelling)) return spelling.size();
  }
  return 1;
}

Token first_token(std::string_view rest) {
  const auto token = [&](TokenKind kind, std::size_t length) {
    return Token{.text = rest.substr(0, length), .kind = kind};
  };
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return token(TokenKind::kNumber, number_length(rest));
  }
  std::size_t word = 0;
  while (word < rest.size() && is_word(rest[word])) ++word;
  if (word < rest.size() && (rest[word] == '"' || rest[word] == '\'')) {
    const std::string_view prefix = rest.substr(0, word);
    if (is_one_of(prefix, {"", "L", "u", "U", "u8"})) {
      return token(TokenKind::kString, quoted_length(rest, word));
    }
    if (rest[word] == '"' && is_one_of(prefix, {"R", "LR", "uR", "UR", "u8R"})) {
      return token(TokenKind::kString, raw_string_length(rest, word));
    }
  }
  if (word > 0) return token(TokenKind::kIdentifier, word);
  return token(TokenKind::kPunctuation, punctuation_length(rest));
}

}  // namespace

std::vector<Token> lex(std::string_view text) {
  std::vector<Token> tokens;
  bool space_before = false;
  bool starts_line = true;
  for (std::size_t at = 0; at < text.size();) {
    if (const std::size_t gap = gap_length(text.substr(at))) {
      space_before = true;
      starts_line |= text[at] == '\n';
      at += gap;
      continue;
    }
    Token token = first_token(text.substr(at));
    token.origin = static_cast<std::uint32_t>(at);
    token.space_before = space_before;
    token.starts_line = starts_line;
    if (tokens.size() == kMaxTokens) {
      throw CompileError(explain("the source is too large",
                                 concat("at most ", kMaxTokens, " tokens"), "more",
                                 "split the module, and pass large tables as tensors"));
    }
    tokens.push_back(token);
    space_before = starts_line = false;
    at += token.text.size();
  }
  return tokens;
}

void add_identifiers(Names& names, std::string_view text) {
  for (const Token& token : lex(text)) {
    if (token.is_identifier()) names.emplace(token.text);
  }
}

bool mentions(const Names& names, std::string_view pattern) {
  const auto first = names.lower_bound(pattern.substr(0, pattern.find('*')));
  return first != names.end() && matches(*first, pattern);
}

bool mentions_any(const Names& names, std::string_view patterns) {
  return std::ranges::any_of(split(patterns), [&](auto one) { return mentions(names, one); });
}

bool is_identifier(std::string_view text) {
  return !text.empty() && is_letter(text[0]) && std::ranges::all_of(text, is_word);
}

}  // namespace cukiln::detail
