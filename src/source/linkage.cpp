#include "source/linkage.h"

#include <map>

#include "source/host_code.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

using Kind = Declaration::Kind;
using Tokens = std::span<const Token>;

bool is_function(const Declaration& declaration) {
  return declaration.kind == Kind::kFunction || declaration.kind == Kind::kKernel;
}

bool has_specifier(Tokens tokens, const Declaration& declaration,
                   std::initializer_list<std::string_view> words) {
  const std::size_t end = declaration.names.empty() ? declaration.range.end : declaration.names[0];
  for (std::size_t at = declaration.range.begin; at < end; ++at) {
    if (is_one_of(tokens[at].text, words)) return true;
  }
  return false;
}

bool is_inline(Tokens tokens, const Declaration& declaration) {
  return declaration.is_constexpr ||
         has_specifier(tokens, declaration, {"inline", "__inline__", "__forceinline__"});
}

/// The name and the parameters' types: what a prototype has in common with its definition.
std::string overload_of(Tokens tokens, const Declaration& function) {
  std::string text(tokens[function.names[0]].text);
  if (spell(tokens, function.parameters) == "void") return text;
  for (const Range parameter : split_at_commas(tokens, function.parameters, Angles::kPair)) {
    const std::size_t name = declared_name(tokens, parameter);
    text += ',';
    for (std::size_t at = parameter.begin; at < parameter.end && !tokens[at].is("="); ++at) {
      if (at != name && !is_one_of(tokens[at].text, {"const", "__restrict__", "__restrict"}))
        text.append(tokens[at].text).append(" ");
    }
  }
  return text;
}

class Prototypes {
 public:
  explicit Prototypes(const Draft& draft) : draft_(draft), tokens_(draft.tokens()) {}

  /// `owner` is the class that it stands in, if any.
  void add(const Declaration& declaration, std::string_view owner) {
    if (draft_.erased(declaration.range.begin) || declaration.names.empty()) return;
    if (declaration.kind == Kind::kType && declaration.has_body) {
      for (const Declaration& member : find_members(draft_, declaration.body))
        add(member, tokens_[declaration.names[0]].text);
    }
    if (!is_function(declaration) || was_made_prototype(draft_, declaration)) return;
    if (owner.empty() || has_specifier(tokens_, declaration, {"friend"}))
      owner = declaration.qualifier;
    const std::string overload = std::string(owner) + ' ' + overload_of(tokens_, declaration);
    // That is `= default;`, `= delete;` or `= 0;`.
    const bool settled = tokens_[declaration.range.end - 3].is("=");
    if (declaration.has_body || settled) {
      defined_.insert(overload);
    } else {
      declared_.emplace(overload, tokens_[declaration.names[0]].text);
    }
  }

  Names undefined() const {
    Names names;
    for (const auto& [overload, name] : declared_) {
      if (!defined_.contains(overload)) names.emplace(name);
    }
    return names;
  }

 private:
  const Draft& draft_;
  Tokens tokens_;
  std::map<std::string, std::string_view> declared_;
  Names defined_;
};

bool instantiates(Tokens tokens, const Declaration& declaration, const Names& names) {
  if (declaration.kind != Kind::kHostOnly || !tokens[declaration.range.begin].is("template"))
    return false;
  const Tokens all =
      tokens.subspan(declaration.range.begin, declaration.range.end - declaration.range.begin);
  return !mentions_host_names(tokens, declaration.range) &&
         std::ranges::adjacent_find(all, [&](const Token& name, const Token& next) {
           return names.contains(name.text) && is_one_of(next.text, {"<", "("});
         }) != all.end();
}

}  // namespace

bool is_private(Tokens tokens, const Declaration& declaration) {
  return std::ranges::count(declaration.scope, "") != 0 ||
         has_specifier(tokens, declaration, {"static"});
}

Names undefined_functions(const Draft& draft, std::span<const Declaration> declarations) {
  Prototypes prototypes(draft);
  for (const Declaration& declaration : declarations) prototypes.add(declaration, {});
  return prototypes.undefined();
}

std::vector<std::size_t> definitions_of(const Names& names, Tokens tokens,
                                        std::span<const Declaration> declarations) {
  const auto is_instantiation = [&](const Declaration& each) {
    return instantiates(tokens, each, names);
  };
  const bool has_instantiation = std::ranges::any_of(declarations, is_instantiation);
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < declarations.size(); ++index) {
    const Declaration& declaration = declarations[index];
    // A source has no code of these for others to link, but by an explicit instantiation.
    const bool is_on_demand = (declaration.is_template && !declaration.is_specialization) ||
                              is_inline(tokens, declaration);
    const bool defines = is_function(declaration) && declaration.has_body &&
                         (has_instantiation || !is_on_demand) &&
                         names.contains(tokens[declaration.names[0]].text) &&
                         !is_private(tokens, declaration) && !is_host_code(tokens, declaration);
    if (defines || is_instantiation(declaration)) found.push_back(index);
  }
  return found;
}

std::vector<std::size_t> exported_functions(Tokens tokens,
                                            std::span<const Declaration> declarations) {
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < declarations.size(); ++index) {
    const Declaration& function = declarations[index];
    if (function.kind == Kind::kFunction && function.on_device && function.has_body &&
        !function.is_template && !is_private(tokens, function) && !is_inline(tokens, function)) {
      found.push_back(index);
    }
  }
  return found;
}

}  // namespace cukiln::detail
