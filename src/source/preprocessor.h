#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "source/lexer.h"
#include "source/sources.h"
#include "source/surroundings.h"
#include "source/token.h"

namespace cukiln::detail {

/// A stretch of a file that gave tokens, or is a directive.
struct Span {
  enum class Kind : std::uint8_t {
    /// One token, or one use of a macro. With a `value`, a condition stands among its arguments.
    kTokens,
    /// An `#include` of the user's file `value`. Its spans follow.
    kEnter,
    /// An `#include` of `toolkit_includes[value]`.
    kToolkit,
    /// An `#include` of `standard_includes[value]`, which device code gets only if it defines
    /// `assert`.
    kStandard,
    /// A `#define`, an `#undef`, a `#pragma` or an `#error`, which the compiler gets as it is.
    kDirective,
    /// A `#pragma pop_macro`, for which the compiler gets `strings[value]`.
    kRestore,
    /// A `#pragma` about the statement that follows, such as `unroll`.
    kHint,
    /// A directive that has done its work.
    kBlank,
  };

  Kind kind = Kind::kTokens;
  std::uint32_t file = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t value = 0;
};

/// A condition that was decided with no way to know one of its macros.
struct Doubt {
  /// The token that follows it.
  std::size_t token = 0;
  Location place;
  std::string message;
};

/// A source with its conditions decided and the user's macros and headers expanded.
///
/// SourceFile -> Preprocessed -> Scan (its declarations) -> Draft (edits for one kernel).
/// Its tokens point into the files, which must outlive it. Nothing changes it, so threads share it.
struct Preprocessed {
  std::vector<const SourceFile*> files;
  std::size_t root = 0;
  std::vector<Token> tokens;
  /// In reading order.
  std::vector<Span> spans;
  /// Those of them that a compiler gets whatever code is left out.
  std::vector<std::uint32_t> directives;
  std::vector<std::string> toolkit_includes;
  std::vector<std::string> standard_includes;
  /// Each header that it includes and that is not the user's, once.
  std::vector<std::string> left_out;
  /// The macros that the files define.
  Names macros;
  /// The `#define` of each outer macro that a condition has seen, which code may then count on.
  std::map<std::string, std::string, std::less<>> outer_macros;
  /// The names that a condition has tested, and the source had not set.
  Names outer_tests;
  std::vector<Doubt> doubts;
  /// The first token of each expansion that used `__COUNTER__`, which skipped code moves too.
  std::vector<std::size_t> counted;
  /// A condition has switched a kernel off in the source's own file, or by a test of the target.
  bool hides_kernels = false;
  /// A macro names one of its headers.
  bool has_computed_include = false;
  /// The text of the tokens that are in no file.
  std::deque<std::string> strings;
  /// The watched macros that were tested or expanded. No other of them had a part in the result.
  Names consulted;
  /// What it counted against `kMaxTokens`, which bounds its memory.
  std::size_t cost = 0;

  /// Each is made when first asked for.
  struct LineTables {
    std::mutex mutex;
    std::map<const SourceFile*, Lines> of;
  };
  std::unique_ptr<LineTables> lines = std::make_unique<LineTables>();

  const Lines& lines_of(const SourceFile& file) const {
    const std::scoped_lock lock(lines->mutex);
    return lines->of.try_emplace(&file, file).first->second;
  }

  Location locate(std::size_t token) const {
    const Span& span = spans[tokens[token].origin];
    return {files[span.file], span.begin};
  }
};

/// Preprocesses `files[root]`.
///
/// This pass alone decides the conditions: a compiler gets only the branches that it took. The
/// compiler expands the macros again, but where an edit falls inside one.
Preprocessed preprocess(const std::deque<SourceFile>& files, std::size_t root, Surroundings around);

/// The macros that are defined at the end of `files[root]`, as `Macros::definitions` gives them.
std::string macros_after(const std::deque<SourceFile>& files, std::size_t root,
                         Surroundings around);

}  // namespace cukiln::detail
