#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "source/lexer.h"
#include "source/token.h"

namespace cukiln::detail {

/// Where a macro's arguments come from once the tokens in hand run out.
class TokenReader {
 public:
  virtual ~TokenReader() = default;
  virtual bool next_is_parenthesis() = 0;
  virtual std::optional<Token> take() = 0;
  /// The tokens after `#define` for a macro that the source has not set. They must stay valid.
  virtual std::span<const Token> outer_definition(std::string_view name) = 0;
  /// Throws a `CompileError` at the place that is being read.
  [[noreturn]] virtual void fail(std::string_view message) = 0;
};

/// The macros defined so far, and their expansion.
class Macros {
 public:
  /// `strings` keeps the text of the tokens that `#` and `##` make. `watched` is for `consulted`.
  Macros(TokenReader& reader, std::deque<std::string>& strings,
         std::span<const std::string_view> watched)
      : reader_(reader), strings_(strings), watched_(watched) {}

  /// `line` is what follows `#define`.
  void define(std::span<const Token> line);
  void undefine(std::string_view name) { macros_[name] = nullptr; }
  /// As if the source had neither set nor unset it.
  void forget(std::string_view name) { macros_.erase(name); }
  /// For `#pragma push_macro` and `pop_macro`.
  void push(std::string_view name);
  /// Returns the directives that do the same, as NVRTC has no such pragma.
  std::string pop(std::string_view name);

  /// While this is on, the reader is asked about each name that the source has not set. It is for
  /// conditions: in code, such a macro is left to the compiler.
  void ask_reader(bool asks) { asks_reader_ = asks; }

  /// A `#define` line for each macro, each after a line break.
  std::string definitions() const;

  bool defined(std::string_view name) { return look_up(name) != nullptr; }

  /// Appends `token` to `out`, or its expansion, for which it may take arguments from the reader.
  void expand(const Token& token, std::vector<Token>& out);

  /// The expansion of `tokens` by themselves.
  std::vector<Token> expand(std::span<const Token> tokens) { return expand_alone(tokens, 0); }

  /// Counts tokens against the limit that stops a runaway expansion.
  void spend(std::size_t tokens);
  std::size_t spent() const { return spent_; }

  /// The next value of `__COUNTER__`.
  std::size_t counter() const { return counter_; }

  /// The watched names that were looked up so far, whether or not they were defined.
  const Names& consulted() const { return consulted_; }

 private:
  using Tokens = std::vector<Token>;

  struct Macro {
    bool function_like = false;
    bool variadic = false;
    bool expanding = false;
    std::vector<std::string_view> parameters;
    Tokens body;
    std::span<const Token> line;
  };

  /// Tokens that are yet to be read again.
  struct Frame {
    Tokens tokens;
    std::size_t next = 0;
    std::shared_ptr<Macro> macro;
  };

  struct Input {
    std::vector<Frame> frames;
    bool continues_in_reader = false;
    std::size_t depth = 0;
  };

  struct Arguments {
    std::vector<Tokens> written;
    std::vector<std::optional<Tokens>> expanded;
  };

  std::shared_ptr<Macro> parse(std::span<const Token> line);
  std::shared_ptr<Macro> look_up(std::string_view name);
  static bool drop_finished(Input& input);
  Token take(Input& input);
  Tokens expand_alone(std::span<const Token> tokens, std::size_t depth);
  void rescan(Input& input, Tokens& out);
  Arguments take_arguments(Input& input, const Macro& macro, std::string_view name);
  Tokens substitute(const Macro& macro, std::span<const Token> body, Arguments& arguments,
                    std::size_t depth);
  Token stringize(const Tokens& tokens);
  void paste(Tokens& out, const Token& right);

  TokenReader& reader_;
  std::deque<std::string>& strings_;
  std::span<const std::string_view> watched_;
  Names consulted_;
  /// Null for one that was undefined.
  std::unordered_map<std::string_view, std::shared_ptr<Macro>> macros_;
  std::unordered_map<std::string_view, std::shared_ptr<Macro>> outer_;
  /// Nothing for one that was not set.
  std::unordered_map<std::string_view, std::vector<std::optional<std::shared_ptr<Macro>>>> pushed_;
  bool asks_reader_ = false;
  std::size_t spent_ = 0;
  std::size_t counter_ = 0;
};

}  // namespace cukiln::detail
