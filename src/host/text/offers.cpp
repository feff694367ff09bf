#include "host/text/offers.h"

#include <utility>

#include "host/text/parameters.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

using Kind = Declaration::Kind;

std::string types_of(std::span<const Token> tokens, const std::vector<ParameterText>& parameters) {
  std::string text;
  for (const ParameterText& parameter : parameters) {
    for (std::size_t at = parameter.head.begin; at < parameter.head.end; ++at) {
      if (!tokens[at].is(parameter.name)) text += tokens[at].text;
    }
    text += ',';
  }
  return text;
}

/// A default stands in one declaration only, which is most often the prototype.
void add_defaults_of_prototypes(const Scan& scan, const std::string& name,
                                std::vector<ParameterText>& parameters) {
  const std::span<const Token> tokens = scan.source.tokens;
  for (const Declaration& other : scan.declarations) {
    if (other.kind != Kind::kFunction || other.has_body || other.is_template ||
        qualified_name(tokens, other) != name)
      continue;
    const std::vector<ParameterText> earlier = parameters_of(tokens, other);
    if (types_of(tokens, earlier) != types_of(tokens, parameters)) continue;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      if (parameters[index].default_value.empty())
        parameters[index].default_value = earlier[index].default_value;
    }
  }
}

std::string default_text(std::span<const Token> tokens, const ParameterText& parameter) {
  if (parameter.default_value.empty()) return "nullptr";
  return concat(
      "[](const void*) { return ::cukiln::host::guarded([] { ::cukiln::host::Default<void(",
      spell(tokens, parameter.head), ")>::of(", spell(tokens, parameter.default_value), "); }); }");
}

}  // namespace

bool has_binding(const Scan& scan) {
  return std::ranges::any_of(scan.source.tokens, [](const Token& token) {
    return matches_any(token.text, {"PYBIND11_MODULE", "TORCH_LIBRARY*", "RegisterOperators"});
  });
}

bool may_bind(const Scan& scan, std::string_view name) {
  std::string literal;
  for (const Token& token : scan.source.tokens) {
    if (token.kind == TokenKind::kString) {
      literal += token.text.substr(1, token.text.size() - 2);
      continue;
    }
    // An operator's name may have its namespace in front, and its schema behind.
    const std::string head = std::exchange(literal, {});
    const std::vector<std::string_view> words = split(head, " :(.");
    if (head == name || std::ranges::count(words, name) != 0 || token.is("c_str")) return true;
  }
  return false;
}

std::vector<const Declaration*> free_functions(const Scan& scan) {
  const std::span<const Token> tokens = scan.source.tokens;
  Names classes;
  std::vector<const Declaration*> functions;
  for (const Declaration& each : scan.declarations) {
    if (each.kind == Kind::kType && !each.names.empty())
      classes.emplace(tokens[each.names[0]].text);
    if (each.kind != Kind::kFunction || !each.has_body || each.is_template || each.on_device)
      continue;
    // With no type before its name, it is the use of a macro.
    const bool is_plain = each.names[0] != each.range.begin && !classes.contains(each.qualifier) &&
                          !is_one_of(tokens[each.names[0]].text, {"operator", "main"}) &&
                          !has_token(tokens, each.parameters, "...") &&
                          !has_token(tokens, each.parameters, "auto");
    if (is_plain) functions.push_back(&each);
  }
  return functions;
}

std::string offer_text(const Scan& scan, const Declaration& function, const std::string& name) {
  const std::span<const Token> tokens = scan.source.tokens;
  const std::string qualified = qualified_name(tokens, function);
  std::vector<ParameterText> parameters = parameters_of(tokens, function);
  add_defaults_of_prototypes(scan, qualified, parameters);
  std::vector<std::string> heads;
  std::vector<std::string> arguments;
  std::vector<std::string> notes;
  for (const ParameterText& parameter : parameters) {
    heads.push_back(
        concat(spell(tokens, parameter.head), ' ', parameter.is_named ? "" : parameter.name));
    arguments.push_back(
        concat("static_cast<decltype(", parameter.name, ")&&>(", parameter.name, ')'));
    notes.push_back(concat("{\"", parameter.is_named ? parameter.name : "", "\", ",
                           default_text(tokens, parameter), ", nullptr, true}"));
  }
  const Location place = scan.source.locate(function.names[0]);
  std::string text = concat("#line ", scan.source.lines_of(*place.file).number_at(place.offset),
                            " \"", place.file->name, "\"\n");
  for (const std::string_view outer : function.scope) text += concat("namespace ", outer, " { ");
  return concat(text, "static ::cukiln::host::Binder cukiln_offer_", function.names[0],
                "([] { ::cukiln::host::offer(\"", name, "\", [](", join(heads),
                ") -> decltype(auto) { return ::", qualified, '(', join(arguments), "); }, {",
                join(notes), "}); });", std::string(function.scope.size(), '}'), '\n');
}

}  // namespace cukiln::detail
