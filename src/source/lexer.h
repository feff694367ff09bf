#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "source/token.h"

namespace cukiln::detail {

/// Splits `text` into tokens that point into it. Any text within the limits lexes: the compiler
/// reports what is wrong.
std::vector<Token> lex(std::string_view text);

using Names = std::set<std::string, std::less<>>;

/// Adds the identifiers of `text` to `names`.
void add_identifiers(Names& names, std::string_view text);

/// Whether `names` holds `pattern`, which may be a `prefix*`.
bool mentions(const Names& names, std::string_view pattern);

/// The same for any of `patterns`, which have spaces between them.
bool mentions_any(const Names& names, std::string_view patterns);

/// Whether `text` is one C++ identifier.
bool is_identifier(std::string_view text);

}  // namespace cukiln::detail
