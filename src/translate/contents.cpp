#include "translate/contents.h"

#include <map>

#include "cukiln/error.h"
#include "support/text.h"
#include "translate/global_uses.h"
#include "translate/scan.h"

namespace cukiln::detail {
namespace {

std::size_t index_of(std::string_view name, const std::vector<std::string>& names,
                     std::string_view what) {
  if (name.starts_with("::")) name.remove_prefix(2);
  std::vector<std::string> close;
  std::size_t found = 0;
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index] == name) return index;
    if (!names[index].ends_with(std::string("::").append(name))) continue;
    close.push_back(names[index]);
    found = index;
  }
  if (close.size() == 1) return found;
  const std::string asked = concat('\'', name, '\'');
  if (!close.empty()) {
    throw ArgumentError(explain(concat("several ", what, "s are called ", asked),
                                concat("one of ", join(close)), asked,
                                "give the name with its namespaces"));
  }
  if (name.find("__global__") != std::string_view::npos) {
    throw ArgumentError(explain("a source stands where a name should",
                                "the source first, then the name", "the reverse", "swap them"));
  }
  const bool templated = name.find('<') != std::string_view::npos;
  throw ArgumentError(explain(
      concat("the module has no ", what, ' ', asked),
      names.empty() ? concat("a source that defines a ", what) : concat("one of ", join(names)),
      asked,
      templated       ? "give template arguments to .specialize()"
      : names.empty() ? "check the source; for a file's path, use load()"
                      : "check the name"));
}

std::string without_blanks(std::string_view text) { return join(split(text), ""); }

/// A file's name may have brackets too.
bool has_types(std::string_view name) {
  return name.find(')', name.rfind(':') + 1) != std::string_view::npos &&
         !contains(name, "__global__");
}

/// The kernels that `scan` declares and does not define.
Names prototypes_in(const Scan& scan) {
  Names names;
  for (const Declaration& declaration : scan.declarations) {
    if (declaration.kind == Declaration::Kind::kKernel)
      names.insert(qualified_name(scan.source.tokens, declaration));
  }
  for (const std::string& name : scan.kernel_names()) names.erase(name);
  return names;
}

}  // namespace

Contents::Contents(const Bundle& bundle) {
  for (std::size_t source = 0; source < bundle.source_count; ++source) {
    const std::shared_ptr<const Scan> shared = scan_of(bundle, source, typical_target());
    const Scan& scan = *shared;
    Draft draft(scan.source);
    add_globals(bundle, scan);
    if (source + bundle.linked_source_count >= bundle.source_count) continue;
    for (const std::string& name : scan.kernel_names()) add_kernel(bundle, scan, name, draft);
    if (scan.source.hides_kernels && !scan.source.consulted.empty())
      add_hidden_kernels(bundle, scan);
    // A prototype is all that a launch needs of a kernel that is linked in.
    if (bundle.linked.empty() && bundle.linked_source_count == 0) continue;
    for (const std::string& name : prototypes_in(scan)) add_kernel(bundle, scan, name, draft);
  }

  std::map<std::string, int> uses;
  for (const Reading& reading : kernels_) uses[reading.name] += reading.definition.empty() ? 0 : 1;
  std::erase_if(kernels_, [&](const Reading& reading) {
    return reading.definition.empty() && uses[reading.name] != 0;
  });
  for (const Reading& reading : kernels_) {
    kernel_names_.push_back(uses[reading.name] > 1
                                ? concat(bundle.files[reading.source].name, "::", reading.name)
                                : reading.name);
  }

  Names with_source;
  for (const GlobalDeclaration& global : globals_) {
    if (!global.is_extern) with_source.insert(global.name);
  }
  std::erase_if(globals_, [&](const GlobalDeclaration& global) {
    return global.is_extern && !with_source.insert(global.name).second;
  });
  for (const GlobalDeclaration& global : globals_)
    global_names_.push_back(global_key(bundle, global));
}

void Contents::add_hidden_kernels(const Bundle& bundle, const Scan& typical) {
  Names listed(typical.kernel_names().begin(), typical.kernel_names().end());
  for (const Target& target : other_targets()) {
    try {
      const std::shared_ptr<const Scan> scan = scan_of(bundle, typical.source.root, target);
      Draft draft(scan->source);
      for (const std::string& name : scan->kernel_names()) {
        if (listed.insert(name).second) add_kernel(bundle, *scan, name, draft);
      }
    } catch (const CompileError&) {
      continue;  // A launch on such a device says so.
    }
  }
}

std::vector<Contents::Reading> Contents::read_overloads(const Scan& scan, const std::string& name,
                                                        Draft& draft) {
  const std::size_t count = scan.definitions_of(name).size();
  std::vector<Reading> overloads;
  std::map<std::string, int> uses;
  for (std::size_t index = 0; count > 1 && index < count; ++index) {
    Reading& overload = overloads.emplace_back(
        Reading{.kernel = scan.read_kernel(name, draft, Overload{index, count})});
    std::vector<std::string> types;
    for (const DeclaredParameter& parameter : overload.kernel.parameters)
      types.push_back(parameter.type);
    overload.name = concat('(', join(types), ')');
    // Templates may differ in nothing else.
    if (const int use = ++uses[without_blanks(overload.name)]; use > 1)
      overload.name += concat(" #", use);
  }
  return overloads;
}

void Contents::add_kernel(const Bundle& bundle, const Scan& scan, const std::string& name,
                          Draft& draft) {
  Reading reading{.name = name, .source = scan.source.root};
  for (const std::size_t index : scan.declarations_of(name)) {
    const Declaration& declaration = scan.declarations[index];
    if (!defines_kernel(declaration)) continue;
    reading.definition +=
        bundle.source_count == 1 ? name : spell(scan.source.tokens, declaration.range);
    // The same words may mean other things in another file, but hardly in the same header.
    reading.definition += scan.source.locate(declaration.names[0]).file->name;
  }
  const auto is_same = [&](const Reading& other) {
    return other.name == name && other.definition == reading.definition;
  };
  if (reading.source != 0 && std::ranges::any_of(kernels_, is_same)) return;
  try {
    reading.overloads = read_overloads(scan, name, draft);
    if (reading.overloads.empty()) reading.kernel = scan.read_kernel(name, draft);
  } catch (const CompileError&) {
    reading.failure = std::current_exception();
  }
  kernels_.push_back(std::move(reading));
}

void Contents::add_globals(const Bundle& bundle, const Scan& scan) {
  Names inlines;
  for (const GlobalDeclaration& global : globals_) {
    if (global.is_inline) inlines.insert(global.name);
  }
  for (const GlobalDeclaration& global : scan.globals) {
    if (global.is_inline && !inlines.insert(global.name).second) continue;
    globals_.emplace_back(global).source = scan.source.root;
  }
  if (bundle.linked.empty()) return;
  for (const auto& global : scan.externs) globals_.emplace_back(global).source = scan.source.root;
}

std::vector<std::string> Contents::each_kernel() const {
  std::vector<std::string> names;
  for (std::size_t index = 0; index < kernels_.size(); ++index) {
    if (kernels_[index].overloads.empty()) names.push_back(kernel_names_[index]);
    for (const Reading& overload : kernels_[index].overloads)
      names.push_back(kernel_names_[index] + overload.name);
  }
  return names;
}

std::string Contents::listed_name(const Instance& instance) const {
  for (std::size_t index = 0; index < kernels_.size(); ++index) {
    const Reading& reading = kernels_[index];
    if (reading.name != instance.name || reading.source != instance.source) continue;
    const bool is_overload =
        instance.overload && instance.overload->index < reading.overloads.size();
    return kernel_names_[index] +
           (is_overload ? reading.overloads[instance.overload->index].name : "");
  }
  return instance.name;
}

const KernelDeclaration& Contents::find_kernel(std::string_view name) const {
  const std::size_t open = has_types(name) ? std::min(name.find('('), name.size()) : name.size();
  const std::size_t index = index_of(name.substr(0, open), kernel_names_, "kernel");
  const Reading& reading = kernels_[index];
  if (reading.failure) std::rethrow_exception(reading.failure);
  if (reading.overloads.empty() && !has_types(name)) return reading.kernel;
  constexpr std::size_t kMostListed = 10;
  std::vector<std::string> listed;
  for (const Reading& overload : reading.overloads) {
    if (without_blanks(overload.name) == without_blanks(name.substr(open))) return overload.kernel;
    if (listed.size() < kMostListed) listed.push_back(kernel_names_[index] + overload.name);
  }
  if (listed.empty()) {
    throw ArgumentError(explain(concat("the kernel '", reading.name, "' is not overloaded"),
                                "its name alone", concat('\'', name, '\''),
                                "leave the parameters out"));
  }
  throw CompileError(
      explain(concat("the kernel '", reading.name, "' is overloaded"),
              concat("one of these ", reading.overloads.size(), ":\n    ", join(listed, "\n    ")),
              concat('\'', name, '\''),
              concat("name it with its parameters' types, as in mod[\"", listed[0], "\"]")));
}

std::vector<const KernelDeclaration*> Contents::find_overloads(std::string_view name) const {
  std::vector<const KernelDeclaration*> found;
  if (!has_types(name)) {
    for (const Reading& overload : kernels_[index_of(name, kernel_names_, "kernel")].overloads)
      found.push_back(&overload.kernel);
  }
  if (found.empty()) found.push_back(&find_kernel(name));
  return found;
}

const GlobalDeclaration& Contents::find_global(std::string_view name) const {
  return globals_[index_of(name, global_names_, "global")];
}

}  // namespace cukiln::detail
