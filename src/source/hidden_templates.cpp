#include "source/hidden_templates.h"

#include <algorithm>

#include "source/declarations.h"

namespace cukiln::detail {
namespace {

/// Whether the token is the template's name in `using X = X<...>` or `typedef X<...> X`.
bool is_hidden(std::span<const Token> tokens, std::size_t at) {
  if (!tokens[at + 1].is("<")) return false;
  if (tokens[at - 1].is("="))
    return tokens[at - 3].is("using") && tokens[at - 2].is(tokens[at].text);
  const std::size_t name =
      tokens[at - 1].is("typedef") ? closing_bracket(tokens, at + 1) + 1 : tokens.size();
  return name < tokens.size() && tokens[name].is(tokens[at].text);
}

/// The template of that name in the nearest namespace around the token. Null for none.
const Declaration* meant_at(std::span<const Token> tokens,
                            std::span<const Declaration> declarations, std::size_t at) {
  const auto owner = std::ranges::find_if(
      declarations, [&](const Declaration& each) { return at < each.range.end; });
  if (owner == declarations.end() || owner->kind != Declaration::Kind::kType) return nullptr;
  const Declaration* meant = nullptr;
  for (const Declaration& each : std::span(declarations.begin(), owner)) {
    const bool is_around = std::ranges::mismatch(each.scope, owner->scope).in1 == each.scope.end();
    if (each.kind == Declaration::Kind::kType && !each.names.empty() &&
        tokens[each.names[0]].is(tokens[at].text) && is_around &&
        (meant == nullptr || each.scope.size() > meant->scope.size()))
      meant = &each;
  }
  return meant;
}

}  // namespace

void qualify_hidden_templates(Draft& draft) {
  const std::span<const Token> tokens = draft.tokens();
  std::vector<Declaration> declarations;
  for (const std::size_t at : draft.remaining()) {
    if (at < 3 || at + 1 >= tokens.size() || !is_hidden(tokens, at)) continue;
    if (declarations.empty()) declarations = find_declarations(Draft(draft.source()));
    if (const Declaration* meant = meant_at(tokens, declarations, at))
      draft.replace(at, "::" + qualified_name(meant->scope, tokens[at].text));
  }
}

}  // namespace cukiln::detail
