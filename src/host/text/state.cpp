#include "host/text/state.h"

#include "support/text.h"

namespace cukiln::detail {
namespace {

/// The name that the declaration from `begin` on gives a variable that may change, or nothing.
/// Outside a function's body, parentheses make it a function.
std::string_view changeable_name(std::span<const Token> tokens, std::size_t begin, bool is_local) {
  bool is_const = false;
  std::size_t end = begin;
  for (; end < tokens.size() && !is_one_of(tokens[end].text, {"=", ";", "(", "{", "["}); ++end) {
    if (tokens[end].is("<")) end = std::min(closing_bracket(tokens, end), tokens.size() - 1);
    if (is_one_of(tokens[end].text, {"constexpr", "extern", "operator", "RegisterOperators"}))
      return {};
    // A `const char*` that is no `const` itself is all but always meant to be.
    is_const |= tokens[end].is("const");
  }
  if (is_const || end == tokens.size() || (tokens[end].is("(") && !is_local)) return {};
  for (std::size_t at = end; at < tokens.size() && !tokens[at].is(";"); ++at) {
    if (is_one_of(tokens[at].text, {"Dispatcher", "RegisterOperators"})) return {};
  }
  return tokens[end - 1].text;
}

}  // namespace

std::string find_state(const Draft& draft, const Scan& scan, const std::vector<bool>& kept) {
  using Kind = Declaration::Kind;
  const std::span<const Token> tokens = draft.tokens();
  for (std::size_t index = 0; index < kept.size(); ++index) {
    const Declaration& each = scan.declarations[index];
    if (!kept[index]) continue;
    std::string_view name;
    if (each.kind == Kind::kVariable && !each.on_device && !each.is_constexpr &&
        !each.names.empty() && !changeable_name(tokens, each.range.begin, true).empty())
      name = tokens[each.names[0]].text;
    for (std::size_t at = each.body.begin; at < each.body.end && name.empty(); ++at) {
      const bool is_marked = is_one_of(tokens[at - 1].text, {"const", "constexpr"});
      if (is_one_of(tokens[at].text, {"static", "thread_local"}) && !draft.erased(at) && !is_marked)
        name = changeable_name(tokens, at, each.kind != Kind::kType);
    }
    if (!name.empty()) return std::string(name);
  }
  return {};
}

}  // namespace cukiln::detail
