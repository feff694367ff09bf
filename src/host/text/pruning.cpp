#include "host/text/pruning.h"

#include <unordered_map>
#include <unordered_set>

#include "source/host_code.h"
#include "source/launch_sites.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

using Kind = Declaration::Kind;
using Waiting = std::unordered_map<std::string_view, std::vector<std::size_t>>;

/// nvcc lets host code call a `constexpr` one, in the builds that PyTorch makes.
bool is_device_function(const Declaration& declaration) {
  return declaration.kind == Kind::kFunction && declaration.on_device && !declaration.on_host &&
         !declaration.is_constexpr;
}

class Pruner {
 public:
  Pruner(Draft& draft, const Scan& scan)
      : draft_(draft),
        tokens_(draft.tokens()),
        declarations_(scan.declarations),
        kept_(declarations_.size()) {
    for (const Declaration& each : declarations_) {
      if (each.kind == Kind::kType && !each.is_specialization && !each.names.empty())
        types_.insert(name_of(each));
    }
    for (std::size_t index = 0; index < declarations_.size(); ++index) place(index);
  }

  std::vector<bool> finish() {
    follow_names();
    for (const std::size_t index : assertions_) {
      if (!names_erased_code(declarations_[index].range)) keep(index);
    }
    for (std::size_t index = 0; index < kept_.size(); ++index) {
      if (!kept_[index])
        draft_.erase(declarations_[index].range.begin, declarations_[index].range.end);
    }
    return kept_;
  }

 private:
  std::string_view name_of(const Declaration& declaration) const {
    return tokens_[declaration.names[0]].text;
  }

  bool head_has(const Declaration& declaration,
                std::initializer_list<std::string_view> words) const {
    return std::ranges::any_of(words, [&](std::string_view word) {
      return has_token(tokens_, {declaration.range.begin, declaration.names[0]}, word);
    });
  }

  /// Whether it has a part in how its class is laid out, made, copied or destroyed.
  bool shapes_class(const Declaration& function, std::string_view owner) const {
    return name_of(function) == owner || head_has(function, {"virtual"}) ||
           (name_of(function) == "operator" && tokens_[function.names[0] + 1].is("="));
  }

  /// Whether it can matter only to code that names it.
  bool waits_for_name(const Declaration& declaration) const {
    switch (declaration.kind) {
      case Kind::kType:
        if (declaration.is_specialization) return types_.contains(name_of(declaration));
        // A variable may follow a class's body.
        return declaration.on_device || !declaration.has_body ||
               declaration.names.back() < declaration.body.end;
      case Kind::kVariable: return declaration.on_device || declaration.is_constexpr;
      case Kind::kFunction:
        return declaration.on_device && name_of(declaration) != "operator" &&
               (declaration.is_template || declaration.is_constexpr || !declaration.has_body ||
                head_has(declaration, {"static", "inline", "__inline__", "__forceinline__"}));
      default: return false;
    }
  }

  void place(std::size_t index) {
    const Declaration& declaration = declarations_[index];
    if (tokens_[declaration.range.begin].is("static_assert")) return assertions_.push_back(index);
    if (declaration.names.empty()) return keep(index);
    const bool is_member = types_.contains(declaration.qualifier);
    if (is_device_function(declaration)) {
      if (!is_member) waiting_for_launch_[name_of(declaration)].push_back(index);
      if (is_member && shapes_class(declaration, declaration.qualifier))
        waiting_[declaration.qualifier].push_back(index);
    } else if (is_member && declaration.on_device) {
      waiting_[declaration.qualifier].push_back(index);
    } else if (!waits_for_name(declaration)) {
      keep(index);
    } else if (declaration.kind != Kind::kVariable || !head_has(declaration, {"__shared__"})) {
      for (const std::size_t at : declaration.names) waiting_[tokens_[at].text].push_back(index);
    }
  }

  void keep(std::size_t index) {
    if (!kept_[index]) pending_.push_back(index);
    kept_[index] = true;
  }

  void wake(Waiting& all, std::string_view name) {
    if (const auto waiting = all.extract(name)) {
      for (const std::size_t index : waiting.mapped()) keep(index);
    }
  }

  void erase_body(const Declaration& function, std::string_view stand_in) {
    if (!function.has_body) return;
    // A constructor's initializers are device code too. Only a host that called it would miss it.
    if (function.kind == Kind::kFunction && tokens_[prototype_of(tokens_, function).end].is(":")) {
      if (function.qualifier.empty()) return make_prototype(draft_, function);
      return draft_.erase(function.range.begin, function.range.end);
    }
    draft_.erase(function.body.begin, function.body.end);
    draft_.replace(function.body.begin - 1, concat('{', stand_in));
  }

  void erase_device_parts(const Declaration& declaration) {
    if (declaration.kind == Kind::kKernel) erase_body(declaration, "");
    if (is_device_function(declaration)) erase_body(declaration, " ::cukiln::host::device_only();");
    if (declaration.kind != Kind::kType || !declaration.has_body) return;
    const std::string_view owner = declaration.names.empty() ? "" : name_of(declaration);
    for (const Declaration& member : find_members(draft_, declaration.body)) {
      if (is_device_function(member) && !shapes_class(member, owner) && !overrides(member)) {
        draft_.erase(member.range.begin, member.range.end);
      } else {
        erase_device_parts(member);
      }
    }
  }

  bool overrides(const Declaration& member) const {
    return has_token(
        tokens_, {member.parameters.end, member.has_body ? member.body.begin : member.range.end},
        "override");
  }

  void follow_names() {
    while (!pending_.empty()) {
      const Declaration& declaration = declarations_[pending_.back()];
      pending_.pop_back();
      erase_device_parts(declaration);
      for (std::size_t at = declaration.range.begin; at < declaration.range.end; ++at) {
        if (draft_.erased(at)) continue;
        if (tokens_[at].is_identifier()) wake(waiting_, tokens_[at].text);
        const std::optional<LaunchSite> site = launch_at(tokens_, at);
        for (std::size_t word = site ? site->callee.begin : at; word < at; ++word)
          wake(waiting_for_launch_, tokens_[word].text);
      }
    }
  }

  bool names_erased_code(Range range) const {
    return std::ranges::any_of(tokens_.subspan(range.begin, range.end - range.begin),
                               [&](const Token& token) { return waiting_.contains(token.text); });
  }

  Draft& draft_;
  std::span<const Token> tokens_;
  std::span<const Declaration> declarations_;
  std::vector<bool> kept_;
  std::vector<std::size_t> pending_;
  std::vector<std::size_t> assertions_;
  std::unordered_set<std::string_view> types_;
  Waiting waiting_;
  /// `__device__` functions, which host code can use only as a kernel's template arguments.
  Waiting waiting_for_launch_;
};

}  // namespace

std::vector<bool> erase_device_code(Draft& draft, const Scan& scan) {
  return Pruner(draft, scan).finish();
}

}  // namespace cukiln::detail
