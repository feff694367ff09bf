#include "source/preprocessor.h"

#include <map>
#include <set>
#include <utility>

#include "source/condition.h"
#include "source/directives.h"
#include "source/known_headers.h"
#include "source/lexer.h"
#include "source/macros.h"
#include "source/source_limits.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

using Line = std::span<const Token>;

std::uint32_t end_of(const Token& token) {
  return token.origin + static_cast<std::uint32_t>(token.text.size());
}

class Preprocessor final : TokenReader {
 public:
  Preprocessor(Preprocessed& out, const std::deque<SourceFile>& files, Surroundings around)
      : out_(out),
        files_(files),
        finder_(around.finder),
        outer_(around.outer),
        watched_(around.watched),
        macros_(*this, out.strings, around.watched) {
    predefine(std::move(around.predefined));
  }

  const Macros& macros() const { return macros_; }

  void predefine(std::string text) {
    const Line tokens = keep_lexed(std::move(text));
    for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
      if (!starts_directive(tokens[at])) continue;
      const Line rest = tokens.subspan(at + 2);
      if (tokens[at + 1].is("define")) macros_.define(rest.first(line_length(rest)));
      if (tokens[at + 1].is("undef")) macros_.undefine(rest[0].text);
    }
  }

  void run() {
    enter(out_.root);
    while (!open_.empty()) {
      if (!skip_to_code()) {
        leave();
        continue;
      }
      const Token token = top().tokens[top().next++];
      if (token.is("_Pragma") && take_once()) continue;
      const auto span = static_cast<std::uint32_t>(out_.spans.size());
      add_span(Span::Kind::kTokens, token, token);
      const std::size_t first = out_.tokens.size();
      in_macro_ = true;
      const std::size_t counter = macros_.counter();
      macros_.expand(token, out_.tokens);
      if (macros_.counter() != counter && first < out_.tokens.size()) out_.counted.push_back(first);
      in_macro_ = false;
      out_.spans[span].end = end_of(top().tokens[top().next - 1]);
      for (std::size_t at = first; at < out_.tokens.size(); ++at) out_.tokens[at].origin = span;
    }
    for (const SourceFile& file : files_) out_.files.push_back(&file);
    out_.consulted = macros_.consulted();
    out_.cost = macros_.spent();
  }

 private:
  struct Condition {
    bool active = false;
    bool decided = false;
    bool tests_target = false;
    std::uint32_t offset = 0;
  };

  struct OpenFile {
    std::size_t index = 0;
    Line tokens;
    std::size_t next = 0;
    std::vector<Condition> conditions;
  };

  Line keep_lexed(std::string text) {
    return own_tokens_.emplace_back(lex(out_.strings.emplace_back(std::move(text))));
  }

  Line outer_definition(std::string_view name) override {
    if (outer_ == nullptr) return {};
    out_.outer_tests.emplace(name);
    const OuterMacros::Answer answer = outer_->find(name, out_.left_out);
    if (!answer.missing_header.empty()) {
      out_.doubts.push_back(
          {out_.tokens.size(),
           {&files_[place_.file], place_.begin},
           concat("this condition tests ", name, ", which <", answer.missing_header,
                  "> may define, and that header is not installed; install it, or give the macro's "
                  "value in defines=")});
    }
    if (!answer.definition) return {};
    out_.outer_macros.emplace(name, *answer.definition);
    return keep_lexed(*answer.definition);
  }

  OpenFile& top() { return open_.back(); }
  bool active() { return top().conditions.empty() || top().conditions.back().active; }

  bool next_is_parenthesis() override {
    return top().next < top().tokens.size() && top().tokens[top().next].is("(");
  }

  std::optional<Token> take() override {
    if (!skip_to_code()) return std::nullopt;
    return top().tokens[top().next++];
  }

  [[noreturn]] void fail(std::string_view message) override {
    fail_at({&files_[place_.file], place_.begin}, message);
  }

  void add_span(Span::Kind kind, const Token& first, const Token& last, std::size_t value = 0) {
    place_ = {kind, static_cast<std::uint32_t>(top().index), first.origin, end_of(last),
              static_cast<std::uint32_t>(value)};
    if (in_macro_) return;
    if (kind == Span::Kind::kDirective || kind == Span::Kind::kRestore ||
        kind == Span::Kind::kToolkit || kind == Span::Kind::kStandard)
      out_.directives.push_back(static_cast<std::uint32_t>(out_.spans.size()));
    out_.spans.push_back(place_);
  }

  void enter(std::size_t file) {
    const auto [lexed, is_new] = lexed_.try_emplace(file);
    if (is_new) lexed->second = lex(files_[file].text);
    if (open_.empty()) place_.file = static_cast<std::uint32_t>(file);
    macros_.spend(std::max(lexed->second.size(), files_[file].text.size() / 16));
    open_.push_back({.index = file, .tokens = lexed->second});
  }

  void leave() {
    if (!top().conditions.empty()) {
      fail_at({&files_[top().index], top().conditions.back().offset}, "this #if has no #endif");
    }
    open_.pop_back();
  }

  /// Runs directives and passes over what they switch off. Returns false at the end of the file.
  bool skip_to_code() {
    while (top().next < top().tokens.size()) {
      const Line rest = top().tokens.subspan(top().next);
      if (starts_directive(rest[0])) {
        const Line line = rest.first(1 + line_length(rest.subspan(1)));
        top().next += line.size();
        add_span(Span::Kind::kBlank, line.front(), line.back());
        if (line.size() > 1) run_directive(line);
      } else if (active()) {
        return true;
      } else {
        out_.hides_kernels |=
            rest[0].is("__global__") && (open_.size() == 1 || top().conditions.back().tests_target);
        ++top().next;
      }
    }
    return false;
  }

  void run_directive(Line line) {
    const std::string_view name = line[1].text;
    const Line rest = line.subspan(2);
    if (matches_any(name, {"if*", "el*", "endif"})) return run_conditional(name, rest);
    if (!active()) return;
    if (name == "define" && !rest.empty() && rest[0].is_identifier()) {
      macros_.define(rest);
      out_.macros.emplace(rest[0].text);
    }
    if (name == "undef" && !rest.empty()) macros_.undefine(rest[0].text);
    if (name == "include" || name == "include_next") return include(line);
    if (name == "pragma" && !rest.empty()) return run_pragma(line, rest);
    if (is_one_of(name, {"define", "undef", "error"}))
      add_span(Span::Kind::kDirective, line.front(), line.back());
  }

  /// After a `_Pragma`, it reads a `("once")` if that follows.
  bool take_once() {
    const Line rest = top().tokens.subspan(top().next);
    if (rest.size() < 3 || !rest[0].is("(") || rest[1].text != "\"once\"" || !rest[2].is(")"))
      return false;
    top().next += 3;
    once_.insert(top().index);
    return true;
  }

  void run_pragma(Line line, Line rest) {
    if (rest[0].is("once")) return void(once_.insert(top().index));
    if (rest.size() > 2 && rest[2].kind == TokenKind::kString && rest[2].text.size() > 2) {
      const std::string_view name = header_name(rest[2].text);
      if (rest[0].is("push_macro")) return macros_.push(name);
      if (rest[0].is("pop_macro") && is_identifier(name)) {
        out_.strings.push_back(macros_.pop(name));
        macros_.spend(out_.strings.back().size());
        return add_span(Span::Kind::kRestore, line.front(), line.back(), out_.strings.size() - 1);
      }
    }
    add_span(is_hint(rest[0].text) ? Span::Kind::kHint : Span::Kind::kDirective, line.front(),
             line.back());
  }

  void run_conditional(std::string_view name, Line rest) {
    std::vector<Condition>& conditions = top().conditions;
    if (name.starts_with("if")) {
      conditions.push_back({.decided = !active(), .offset = place_.begin});
    } else if (conditions.empty()) {
      fail(concat("this #", name, " has no #if"));
    }
    if (in_macro_) out_.spans.back().value = 1;
    if (name == "endif") return conditions.pop_back();
    conditions.back().tests_target |= std::ranges::any_of(
        rest, [&](const Token& token) { return std::ranges::count(watched_, token.text) != 0; });
    macros_.ask_reader(true);
    const bool holds = !conditions.back().decided && (name == "else" || test(name, rest));
    macros_.ask_reader(false);
    conditions.back().active = holds;
    conditions.back().decided |= holds;
  }

  bool is_defined(std::string_view name) {
    return is_one_of(name,
                     {"__has_include", "__has_builtin", "__has_attribute", "__has_cpp_attribute",
                      "__has_feature", "__COUNTER__", "__FILE__", "__LINE__"}) ||
           macros_.defined(name);
  }

  /// Whether the next line gives a default for a macro that the source has only by cukiln's gift.
  bool is_default_for_gift(std::string_view name) {
    const Line next = top().tokens.subspan(top().next);
    return outer_ != nullptr && next.size() > 2 && starts_directive(next[0]) &&
           next[1].is("define") && next[2].is(name) && !out_.macros.contains(name) &&
           outer_->is_gift(name, out_.left_out);
  }

  bool test(std::string_view directive, Line line) {
    if (directive == "ifndef" && !line.empty() && is_default_for_gift(line[0].text)) return true;
    if (directive.ends_with("def")) {
      return !line.empty() && is_defined(line[0].text) != directive.ends_with("ndef");
    }
    // Once more after expansion, for a `defined` that a macro holds.
    return evaluate_condition(answer_queries(macros_.expand(answer_queries(line))));
  }

  /// Puts 0 or 1 in the place of each `defined` and `__has_include`.
  std::vector<Token> answer_queries(Line line) {
    std::vector<Token> out;
    for (std::size_t at = 0; at < line.size(); ++at) {
      const bool asks_header = line[at].is("__has_include");
      if ((!asks_header && !line[at].is("defined")) || at + 1 == line.size()) {
        out.push_back(line[at]);
        continue;
      }
      const bool bracketed = line[at + 1].is("(");
      const std::size_t last =
          bracketed ? std::min(closing_bracket(line, at + 1), line.size() - 1) : at + 1;
      const Line operand = line.subspan(std::min(at + (bracketed ? 2 : 1), last));
      const bool answer = asks_header ? has_header(operand) : is_defined(operand[0].text);
      out.push_back({.text = answer ? "1" : "0", .kind = TokenKind::kNumber});
      at = last;
    }
    return out;
  }

  bool has_header(Line operand) {
    const std::optional<std::string> spelling = header_spelling(operand);
    if (!spelling) return false;
    const std::string_view name = header_name(*spelling);
    return find(*spelling) || (kind_of_header(name) != HeaderKind::kUser &&
                               (outer_ == nullptr || outer_->is_installed(name)));
  }

  std::optional<std::size_t> find(std::string_view spelling) {
    const auto& includes = files_[top().index].includes;
    if (const auto known = includes.find(spelling); known != includes.end()) return known->second;
    return finder_ != nullptr ? finder_->find(top().index, spelling) : std::nullopt;
  }

  void include(Line line) {
    std::optional<std::string> spelling = header_spelling(line.subspan(2));
    out_.has_computed_include |= !spelling;
    if (!spelling) spelling = header_spelling(macros_.expand(line.subspan(2)));
    if (!spelling) fail("#include needs \"a name\" or <a name>");
    if (in_macro_) fail("an #include cannot stand among a macro's arguments");
    const std::optional<std::size_t> file =
        find(line[1].is("include_next") ? next_spelling(*spelling) : *spelling);
    if (file && !once_.contains(*file)) {
      if (open_.size() > kMaxIncludeDepth) {
        fail(concat("headers are nested past the limit of ", kMaxIncludeDepth,
                    "; does one include itself? Add #pragma once to it"));
      }
      add_span(Span::Kind::kEnter, line.front(), line.back(), *file);
      return enter(*file);
    }
    if (!file) leave_out(line, *spelling);
  }

  void leave_out(Line line, const std::string& spelling) {
    std::string name(header_name(spelling));
    // CUDA 13 keeps these libraries in that folder, and CUDA 12 does not.
    if (name.starts_with("cccl/")) name.erase(0, name.find('/') + 1);
    const HeaderKind kind = kind_of_header(name);
    if (kind == HeaderKind::kUser) {
      // A source that was stored in format 1 may lack the header of an `#include_next`.
      if (finder_ == nullptr && line[1].is("include_next")) return;
      const std::optional<std::string> reason = finder_ != nullptr
                                                    ? finder_->complain(top().index, spelling)
                                                    : "among the module's headers";
      if (reason) fail(concat("cannot find the header ", spelling, ' ', *reason));
      return;
    }
    // The first of PyTorch's headers includes <cassert>, which looks at NDEBUG anew.
    const bool has_assert = is_pytorchs(name) && std::ranges::none_of(out_.left_out, is_pytorchs);
    if (std::ranges::count(out_.left_out, name) == 0 && out_.left_out.size() < kMaxIncludeDepth)
      out_.left_out.push_back(name);
    if (kind == HeaderKind::kReplaced && !has_assert) return;
    const bool is_toolkit = kind == HeaderKind::kToolkit;
    std::vector<std::string>& list = is_toolkit ? out_.toolkit_includes : out_.standard_includes;
    add_span(is_toolkit ? Span::Kind::kToolkit : Span::Kind::kStandard, line.front(), line.back(),
             list.size());
    list.push_back(has_assert ? "assert.h" : name);
    if (defines_assert(list.back())) macros_.forget("assert");
  }

  Preprocessed& out_;
  const std::deque<SourceFile>& files_;
  HeaderFinder* finder_;
  OuterMacros* outer_;
  std::span<const std::string_view> watched_;
  Macros macros_;
  std::map<std::size_t, std::vector<Token>> lexed_;
  std::deque<std::vector<Token>> own_tokens_;
  std::vector<OpenFile> open_;
  std::set<std::size_t> once_;
  /// What is being read, for messages.
  Span place_;
  bool in_macro_ = false;
};

}  // namespace

Preprocessed preprocess(const std::deque<SourceFile>& files, std::size_t root,
                        Surroundings around) {
  Preprocessed out{.root = root};
  Preprocessor(out, files, std::move(around)).run();
  return out;
}

std::string macros_after(const std::deque<SourceFile>& files, std::size_t root,
                         Surroundings around) {
  Preprocessed out{.root = root};
  Preprocessor preprocessor(out, files, std::move(around));
  preprocessor.run();
  return preprocessor.macros().definitions();
}

}  // namespace cukiln::detail
