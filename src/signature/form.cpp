#include "signature/form.h"

#include "cukiln/error.h"
#include "signature/refusal.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  Form call() {
    Form form = item(0);
    require(form.kind == Form::Kind::kSequence && rest_.empty());
    return form;
  }

 private:
  void require(bool holds) const {
    if (holds) return;
    throw ArgumentError(explain("the form of a launch's arguments is damaged",
                                "the text that cukiln wrote", text_.substr(0, 200),
                                "save the model again"));
  }

  bool take(char sign) {
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  std::string take_until(char sign) {
    const std::size_t end = rest_.find(sign);
    require(end != std::string_view::npos && end != 0);
    const std::string_view taken = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return std::string(taken);
  }

  Form item(std::size_t depth) {
    require(!rest_.empty() && depth <= kMaxFormDepth + 1);
    Form form;
    if (!contains(".&<[{", rest_.substr(0, 1))) form.name = take_until(':');
    const bool is_dict = take('{');
    if (is_dict || take('[')) {
      form.kind = is_dict ? Form::Kind::kDict : Form::Kind::kSequence;
      while (!take(is_dict ? '}' : ']')) {
        const Form& inner = form.items.emplace_back(item(depth + 1));
        require(depth == 0 || inner.name.empty() != is_dict);
      }
      return form;
    }
    form.index = values_++;
    form.is_referred_to = take('&');
    if (take('<')) {
      form.note = take_until('>');
    } else {
      require(take('.'));
    }
    return form;
  }

  std::string_view text_;
  std::string_view rest_;
  std::size_t values_ = 0;
};

std::size_t parameter_named(const KernelDeclaration& kernel, const std::string& name) {
  const std::vector<DeclaredParameter>& parameters = kernel.parameters;
  const auto found = std::ranges::find(parameters, name, &DeclaredParameter::name);
  if (found != parameters.end()) return static_cast<std::size_t>(found - parameters.begin());
  std::vector<std::string> known;
  for (const DeclaredParameter& parameter : parameters) known.push_back(parameter.name);
  throw ArgumentError(explain(concat(kernel.name, "(): there is no such parameter"),
                              concat("one of ", join(known)), concat('\'', name, '\''),
                              "check the name; template arguments go to .specialize()"));
}

}  // namespace

Form parse_form(std::string_view text) { return Parser(text).call(); }

std::string plain_form(std::size_t count) { return '[' + std::string(count, '.') + ']'; }

std::string without_checked_notes(std::string_view text) {
  std::string kept;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool is_dropped =
        text[at] == '<' && (text[at + 1] == kBoolNote || text[at + 1] == kRecordNote);
    kept += is_dropped ? '.' : text[at];
    if (is_dropped) at = text.find('>', at);
  }
  return kept;
}

std::vector<std::size_t> match_parameters(const KernelDeclaration& kernel,
                                          std::span<const std::string> names) {
  const std::vector<DeclaredParameter>& parameters = kernel.parameters;
  const auto positional = static_cast<std::size_t>(std::ranges::count(names, ""));
  if (positional > parameters.size() && !kernel.is_variadic)
    refuse_count(kernel.name, parameters, names.size());
  std::vector<std::size_t> matched;
  std::vector<bool> is_given(std::max(names.size(), parameters.size()));
  for (const std::string& name : names) {
    const std::size_t index = name.empty() ? matched.size() : parameter_named(kernel, name);
    if (is_given[index]) {
      throw ArgumentError(
          explain(introduce(kernel.name, index, parameters[std::min(index, parameters.size() - 1)]),
                  "one argument", "one by position and one by name", "leave one out"));
    }
    is_given[matched.emplace_back(index)] = true;
  }
  for (std::size_t index = 0; index + (kernel.is_variadic ? 1 : 0) < parameters.size(); ++index) {
    if (is_given[index] || !parameters[index].default_value.empty()) continue;
    if (positional == names.size() && !kernel.has_defaults())
      refuse_count(kernel.name, parameters, names.size());
    throw ArgumentError(
        explain(introduce(kernel.name, index, parameters[index]) + ", and is missing",
                "an argument", "none", "pass one argument for each parameter"));
  }
  return matched;
}

std::vector<std::size_t> match_parameters(const KernelDeclaration& kernel, const Form& call) {
  std::vector<std::string> names;
  for (const Form& item : call.items) names.push_back(item.name);
  return match_parameters(kernel, names);
}

bool is_part_of(std::string_view path, std::string_view name) {
  return path.starts_with(name) &&
         (path.size() == name.size() || path[name.size()] == '.' || path[name.size()] == '[');
}

std::string_view root_of(std::string_view path) { return path.substr(0, path.find_first_of(".[")); }

}  // namespace cukiln::detail
