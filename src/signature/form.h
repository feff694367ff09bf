#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "source/kernels.h"

namespace cukiln::detail {

/// How a launch's arguments are nested, without their values.
///
/// A launch with structs, lists or defaults is taken apart into a form and a flat row of values.
/// A kernel with a form has one parameter for each value, so all else treats it as any other.
/// docs/stored-format.md describes its text: `k(x, {"n": 3, "ins": [a, b]})` is `[.{n:.ins:[..]}]`.
struct Form {
  enum class Kind : std::uint8_t { kValue, kSequence, kDict };

  Kind kind = Kind::kValue;
  /// Its key in a dict, or its keyword in the call.
  std::string name;
  std::vector<Form> items;
  /// Of a value: its place in the row.
  std::size_t index = 0;
  /// Of a value: it is no tensor, and its parameter is a reference.
  bool is_referred_to = false;
  /// Of a value: what only its Python type told. It starts with one of the letters below.
  std::string note;

  bool is_value() const { return kind == Kind::kValue; }

  /// For a struct whose one field is an array: whether this stands for the array itself.
  bool skips_braces() const {
    return kind == Kind::kSequence && (items.size() != 1 || items[0].kind != Kind::kSequence);
  }
};

constexpr char kBoolNote = 'b';
constexpr char kTensorMapNote = 'm';
constexpr char kRecordNote = 'r';
/// A parameter as host code packed it is a sequence: its bytes, and then each address in them.
constexpr char kPackedNote = 'p';
constexpr char kInputNote = 'i';
constexpr char kOutputNote = 'o';

/// Structs and lists inside one another.
constexpr std::size_t kMaxFormDepth = 32;

/// The form of a whole call. Throws `ArgumentError` for text that is none.
Form parse_form(std::string_view text);

/// That of `count` plain arguments.
std::string plain_form(std::size_t count);

/// `text` without the notes that only a check needs, which a graph need not repeat.
std::string without_checked_notes(std::string_view text);

/// The parameter of each of a call's arguments, of which those by position have no name. Throws
/// `ArgumentError` unless each parameter gets one argument or has a default.
std::vector<std::size_t> match_parameters(const KernelDeclaration& kernel,
                                          std::span<const std::string> names);
std::vector<std::size_t> match_parameters(const KernelDeclaration& kernel, const Form& call);

/// Whether `path` is `name`, or a field or an item of it, such as `name.in[2]`.
bool is_part_of(std::string_view path, std::string_view name);

/// `name`, for `name.in[2]`.
std::string_view root_of(std::string_view path);

}  // namespace cukiln::detail
