#include "host/text/stubs.h"

#include "host/text/parameters.h"
#include "source/launch_sites.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

void append(Draft& draft, std::size_t at, std::string_view text) {
  draft.replace(at, concat(draft.text(at), ' ', text));
}

/// The stub's own name, from anywhere: a parameter may hide it. Each template parameter gets a
/// name.
std::string own_name(Draft& draft, const Declaration& stub, const KernelDeclaration& kernel) {
  if (stub.is_specialization)
    return concat("::", kernel.name,
                  spell(draft.tokens(), {stub.names[0] + 1, stub.parameters.begin - 1}));
  std::vector<std::string> arguments;
  const std::span<const Token> tokens = draft.tokens();
  const std::vector<Range> parts = split_at_commas(tokens, stub.template_parameters, Angles::kPair);
  for (std::size_t index = 0; index < kernel.template_parameters.size(); ++index) {
    const TemplateParameter& parameter = kernel.template_parameters[index];
    const std::string name = parameter.name.empty() ? concat("cukiln_t", index) : parameter.name;
    std::size_t end = parts.at(index).begin;
    while (end < parts[index].end && !tokens[end].is("=")) ++end;
    if (parameter.name.empty()) append(draft, end - 1, name);
    arguments.push_back(name + (parameter.is_pack ? "..." : ""));
  }
  return concat("::", kernel.name, stub.is_template ? concat('<', join(arguments), '>') : "");
}

bool mentions_any(std::span<const Token> tokens, Range range, const NameSet& names) {
  return std::ranges::any_of(tokens.subspan(range.begin, range.end - range.begin),
                             [&](const Token& token) { return names.contains(token.text); });
}

/// The names of `std::tuple` and of the types that hold one. The host lays it out from its last
/// element, and a kernel from its first.
NameSet types_with_tuples(const Draft& draft, const Scan& scan) {
  const std::span<const Token> tokens = draft.tokens();
  NameSet names = {"tuple"};
  const auto holds_one = [&](const Declaration& member) {
    return member.kind == Declaration::Kind::kVariable && mentions_any(tokens, member.range, names);
  };
  for (const Declaration& type : scan.declarations) {
    if (type.kind != Declaration::Kind::kType || type.names.empty()) continue;
    if (type.has_body && tokens[type.names[0]].is("tuple")) return {};
    if (mentions_any(tokens, type.range, names) &&
        (!type.has_body || std::ranges::any_of(find_members(draft, type.body), holds_one)))
      names.insert(tokens[type.names[0]].text);
  }
  return names;
}

Instance write_stub(Draft& draft, const Scan& scan, std::size_t index) {
  const Declaration& stub = scan.declarations[index];
  const KernelDeclaration kernel = describe_kernel(draft, stub);
  const std::vector<std::size_t>& definitions = scan.definitions_of(kernel.name);
  Overload overload{.count = definitions.size()};
  if (overload.count > 1) {
    const auto is_specialized = [&](std::size_t each) {
      return scan.declarations[each].is_specialization;
    };
    if (std::ranges::any_of(scan.declarations_of(kernel.name), is_specialized))
      draft.fail(stub.names[0],
                 "cukiln cannot launch a kernel that is both overloaded and specialized");
    overload.index =
        static_cast<std::size_t>(std::ranges::find(definitions, index) - definitions.begin());
  }
  std::vector<std::string> types;
  std::vector<std::string> names;
  for (const ParameterText& parameter : parameters_of(draft.tokens(), stub)) {
    if (!parameter.is_named) append(draft, parameter.head.end - 1, parameter.name);
    types.push_back(concat("decltype(", parameter.name, parameter.is_pack ? ")..." : ")"));
    names.push_back(parameter.name + (parameter.is_pack ? "..." : ""));
  }
  const std::string own = own_name(draft, stub, kernel);
  append(draft, stub.body.begin - 1,
         concat("CUKILN_STUB(\"", kernel.name, "\", ", scan.source.root, ", ", overload.index, ", ",
                overload.count, ", static_cast<::cukiln::host::KernelAddress<", join(types), ">>(&",
                own, ")) ::cukiln::host::run_stub<cukiln_here>(", join(names), ");"));
  return {.name = kernel.name,
          .source = scan.source.root,
          .overload = overload.count > 1 ? std::optional(overload) : std::nullopt};
}

void rewrite_launch(Draft& draft, const LaunchSite& site) {
  if (!site.is_whole)
    draft.fail(site.opening.begin, "a launch must read kernel<<<grid, block>>>(arguments)");
  draft.erase(site.callee.begin + 1, site.opening.end);
  draft.replace(site.callee.begin, "(::cukiln::host::Configuration(");
  draft.erase(site.closing.begin + 1, site.closing.end);
  draft.replace(site.closing.begin, "), " + spell(draft.tokens(), site.callee));
  append(draft, site.arguments.end, ")");
}

}  // namespace

std::vector<Instance> write_stubs(Draft& draft, const Scan& scan) {
  std::vector<Instance> plain;
  const NameSet tuples = types_with_tuples(draft, scan);
  for (std::size_t index = 0; index < scan.declarations.size(); ++index) {
    const Declaration& declaration = scan.declarations[index];
    if (declaration.kind != Declaration::Kind::kKernel || !declaration.has_body) continue;
    if (mentions_any(draft.tokens(), declaration.parameters, tuples))
      draft.fail(declaration.names[0],
                 "cukiln cannot pass a std::tuple from host code to a kernel; use a struct of its "
                 "elements");
    Instance instance = write_stub(draft, scan, index);
    if (!declaration.is_template) plain.push_back(std::move(instance));
  }
  const std::span<const Token> tokens = draft.tokens();
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (draft.erased(at)) continue;
    if (const std::optional<LaunchSite> site = launch_at(tokens, at)) rewrite_launch(draft, *site);
    // It cannot be a macro: the standard library has it among its attributes.
    if (tokens[at].is("__noinline__") && !tokens[at - 1].is("(")) draft.erase(at, at + 1);
    if (tokens[at].is("__managed__"))
      draft.fail(at, "cukiln cannot give host code a __managed__ variable");
    if (tokens[at].is("__device__") && tokens[at - 1].is("]") &&
        !tokens[at - std::min<std::size_t>(at, 2)].is("]"))
      draft.fail(at,
                 "cukiln cannot compile a __device__ lambda in host code; make it a struct with an "
                 "operator()");
  }
  return plain;
}

void list_symbols(Draft& draft, const Scan& scan, const std::vector<bool>& kept,
                  const Names& repeated) {
  for (const GlobalDeclaration& global : scan.globals) {
    if (!kept[global.declaration]) continue;
    const Range range = scan.declarations[global.declaration].range;
    const bool is_marked = std::ranges::any_of(split("static extern inline"), [&](auto word) {
      return has_token(draft.tokens(), {range.begin, global.token}, word);
    });
    // To nvcc each source has its own. One declaration may hold several.
    if (repeated.contains(global.name) && !is_marked &&
        !draft.text(range.begin).starts_with("static "))
      draft.replace(range.begin, concat("static ", draft.text(range.begin)));
    append(draft, range.end - 1,
           concat("CUKILN_SYMBOL(", global.token, ", \"", global.name, "\", ", scan.source.root,
                  ", ", draft.tokens()[global.token].text, ", ",
                  global.sharing == GlobalDeclaration::Sharing::kMirrored, ')'));
  }
}

}  // namespace cukiln::detail
