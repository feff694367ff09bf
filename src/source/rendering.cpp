#include "source/rendering.h"

#include <algorithm>
#include <optional>

#include "source/brackets.h"
#include "source/known_headers.h"
#include "source/preprocessor.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

/// Puts pieces of the user's files into one text, each on its own line number.
class Writer {
 public:
  explicit Writer(const Preprocessed& source) : source_(source) {}

  std::string_view text_of(const Span& span) const {
    return std::string_view(source_.files[span.file]->text)
        .substr(span.begin, span.end - span.begin);
  }

  /// `is_nested`: it may be among a macro's arguments, where no `#line` can stand.
  void write(std::size_t index, std::string_view text, bool is_nested) {
    const Span& span = source_.spans[index];
    if (last_ && *last_ + 1 == index && file_ == span.file &&
        source_.spans[*last_].end <= span.begin) {
      add(text_of({.file = span.file, .begin = source_.spans[*last_].end, .end = span.begin}));
    } else {
      move_to(span, is_nested);
    }
    const auto lines = std::ranges::count(text_of(span), '\n') - std::ranges::count(text, '\n');
    add(text);
    add(std::string(static_cast<std::size_t>(std::max<std::ptrdiff_t>(lines, 0)), '\n'));
    last_ = index;
  }

  void write_directive(std::size_t index, std::string_view lines, bool is_nested) {
    if (lines.empty()) return;
    if (!out_.ends_with('\n')) add("\n");
    move_to(source_.spans[index], is_nested);
    add(lines);
    add("\n");
    last_.reset();
  }

  /// The text before may have had a `#line` of its own.
  void forget_place() { file_.reset(); }

  std::string take() { return std::move(out_ += '\n'); }

 private:
  void add(std::string_view text) {
    out_ += text;
    line_ += static_cast<int>(std::ranges::count(text, '\n'));
  }

  void move_to(const Span& span, bool is_nested) {
    constexpr int kMostBlankLines = 3;
    const SourceFile& file = *source_.files[span.file];
    const int line = source_.lines_of(file).number_at(span.begin);
    if (file_ == span.file && line >= line_ && (is_nested || line - line_ <= kMostBlankLines)) {
      out_.append(static_cast<std::size_t>(line - line_), '\n');
    } else {
      out_.append("\n#line ")
          .append(std::to_string(line))
          .append(" \"")
          .append(file.name)
          .append("\"\n");
    }
    file_ = span.file;
    line_ = line;
    const std::string_view before = std::string_view(file.text).substr(0, span.begin);
    out_ += out_.ends_with('\n') ? before.substr(before.find_last_not_of(" \t") + 1) : " ";
  }

  const Preprocessed& source_;
  std::string out_;
  std::optional<std::uint32_t> file_;
  int line_ = 0;
  /// The span of tokens that was written last.
  std::optional<std::size_t> last_;
};

std::string expansion(const Draft& draft, Range range) {
  std::vector<Token> kept;
  for (std::size_t at = range.begin; at < range.end; ++at) {
    if (draft.erased(at)) continue;
    kept.push_back(draft.tokens()[at]);
    kept.back().text = draft.text(at);
    kept.back().space_before |= draft.is_edited(at - (at > range.begin ? 1 : 0), at + 1);
  }
  return ' ' + spell(kept, {0, kept.size()}) + ' ';
}

/// The tokens that came from the same span as token `at`.
Range siblings_of(std::span<const Token> tokens, std::size_t at) {
  Range range{at, at};
  while (range.begin > 0 && tokens[range.begin - 1].origin == tokens[at].origin) --range.begin;
  while (range.end < tokens.size() && tokens[range.end].origin == tokens[at].origin) ++range.end;
  return range;
}

}  // namespace

std::string render(const Draft& draft, std::span<const std::string> toolkit_includes, Side side) {
  const Preprocessed& source = draft.source();
  Writer writer(source);
  std::size_t depth = 0;
  const auto write_directive = [&](std::size_t index) {
    const Span& span = source.spans[index];
    if (span.kind == Span::Kind::kToolkit) {
      writer.write_directive(index, toolkit_includes[span.value], false);
      writer.forget_place();
    } else if (span.kind == Span::Kind::kRestore) {
      writer.write_directive(index, source.strings[span.value], depth > 0);
    } else if (span.kind != Span::Kind::kStandard) {
      writer.write_directive(index, writer.text_of(span), depth > 0);
    } else if (side == Side::kHost) {
      writer.write_directive(index, concat("#include <", source.standard_includes[span.value], '>'),
                             false);
    } else if (defines_assert(source.standard_includes[span.value])) {
      writer.write_directive(index, kDefineAssert, false);
    }
  };
  auto directive = source.directives.begin();
  Range written;
  for (const std::size_t at : draft.remaining()) {
    if (at >= written.end) {
      written = siblings_of(source.tokens, at);
      const std::size_t index = source.tokens[at].origin;
      while (directive != source.directives.end() && *directive < index)
        write_directive(*directive++);
      for (std::size_t before = written.begin > 0 ? source.tokens[written.begin - 1].origin : 0;
           before < index; ++before) {
        if (source.spans[before].kind == Span::Kind::kHint) write_directive(before);
      }
      const Span& span = source.spans[index];
      const bool is_intact = span.value == 0 && !draft.is_edited(written.begin, written.end);
      writer.write(index, is_intact ? writer.text_of(span) : expansion(draft, written), depth > 0);
    }
    if (source.tokens[at].is("(")) ++depth;
    if (source.tokens[at].is(")") && depth > 0) --depth;
  }
  std::for_each(directive, source.directives.end(), write_directive);
  return writer.take();
}

void spell_pragmas_of_macros(Draft& draft) {
  const std::span<const Token> tokens = draft.tokens();
  for (const std::size_t at : draft.remaining()) {
    if (!tokens[at].is("#") || at + 3 >= tokens.size() || !tokens[at + 1].is("pragma") ||
        !tokens[at + 2].is("unroll"))
      continue;
    std::size_t end = at + 3;
    while (end < tokens.size() && tokens[end].origin == tokens[at].origin &&
           !is_one_of(tokens[end].text, {"for", "while", "do"}))
      ++end;
    draft.replace(at, concat("_Pragma(\"", spell(tokens, {at + 2, end}), "\")"));
    draft.erase(at + 1, end);
  }
}

}  // namespace cukiln::detail
