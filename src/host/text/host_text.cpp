#include "host/text/host_text.h"

#include <map>

#include "cukiln/error.h"
#include "host/text/offers.h"
#include "host/text/operators.h"
#include "host/text/pruning.h"
#include "host/text/standard_headers.h"
#include "host/text/state.h"
#include "host/text/stubs.h"
#include "source/hidden_templates.h"
#include "source/prelude.h"
#include "source/rendering.h"
#include "support/files.h"
#include "support/text.h"
#include "translate/outer_macros.h"

namespace cukiln::detail {
namespace {

struct Source {
  const Bundle* bundle;
  Target target;
  std::shared_ptr<const Scan> scan;

  const std::string& name() const { return bundle->files[scan->source.root].name; }
};

bool uses_openmp(const Bundle& bundle) {
  return std::ranges::any_of(bundle.files, [](const SourceFile& file) {
    return contains(file.text, "pragma omp") || contains(file.text, "Pragma(\"omp") ||
           contains(file.text, "parallel_for");
  });
}

/// Unless the bundle `is_all_plain`, a source's name and its kernels tell whether it is CUDA.
void add_sources(const Bundle& bundle, const std::vector<std::string>& flags,
                 std::vector<Source>& sources, bool is_all_plain = false) {
  for (std::size_t file = 0; file < bundle.source_count; ++file) {
    const bool is_plain =
        is_all_plain ||
        (is_one_of(std::filesystem::path(bundle.files[file].name).extension().string(),
                   {".c", ".cc", ".cpp", ".cxx"}) &&
         scan_of(bundle, file, typical_target())->kernel_names().empty());
    const Target target{.cuda_version = installed_cuda_version(),
                        .side = Side::kHost,
                        .is_cuda = !is_plain,
                        .host_flags = flags};
    sources.push_back({&bundle, target, scan_of(bundle, file, target)});
  }
}

bool has_binding(std::span<const Source> sources) {
  return std::ranges::any_of(sources,
                             [](const Source& source) { return has_binding(*source.scan); });
}

/// For each source, the code that gives Python its free functions. As with kernels, one whose name
/// another source gives to another function has its file's name in front.
std::vector<std::string> offers_of(std::span<const Source> sources) {
  std::vector<std::string> offers(sources.size());
  if (has_binding(sources)) return offers;
  // By name and parameters, and then by body, the first source that has it.
  std::map<std::string, std::map<std::string, std::size_t>> definitions;
  for (const bool is_listed : {false, true}) {
    for (std::size_t index = 0; index < sources.size(); ++index) {
      const Scan& scan = *sources[index].scan;
      for (const Declaration* function : free_functions(scan)) {
        const std::string name = qualified_name(scan.source.tokens, *function);
        auto& bodies =
            definitions[concat(name, ' ', spell(scan.source.tokens, function->parameters))];
        const std::size_t first =
            bodies.try_emplace(spell(scan.source.tokens, function->body), index).first->second;
        if (is_listed && first == index)
          offers[index] +=
              offer_text(scan, *function,
                         bodies.size() > 1 ? concat(sources[index].name(), "::", name) : name);
      }
    }
  }
  return offers;
}

/// The kernels' variables that several sources define.
Names repeated_globals(std::span<const Source> sources) {
  Names seen;
  Names repeated;
  for (const Source& source : sources) {
    for (const GlobalDeclaration& global : source.scan->globals) {
      if (!seen.emplace(global.name).second) repeated.emplace(global.name);
    }
  }
  return repeated;
}

std::string macros_for(const Target& target) {
  std::string text;
  for (const auto& [name, value] : macros_of(target)) {
    if (value && contains(name, "CUDA")) text += concat("#define ", name, ' ', *value, '\n');
  }
  return target.is_cuda ? text + "#define __NVCC__ 1\n" : text;
}

/// Python would call the function that makes the module, and that may do more.
std::string calls_of_init(const Scan& scan) {
  std::string text;
  for (const Declaration& each : scan.declarations) {
    if (each.kind != Declaration::Kind::kFunction || !each.has_body ||
        !scan.source.tokens[each.names[0]].text.starts_with("PyInit_"))
      continue;
    text += concat("static ::cukiln::host::Binder cukiln_init_", each.names[0], "([] { ",
                   qualified_name(scan.source.tokens, each), "(); });\n");
  }
  return text;
}

/// `using namespace thrust;` must compile, though none of its names would.
constexpr std::string_view kEmptyNamespaces = "namespace thrust {}\nnamespace torch::nn {}\n";

/// The prelude's came before a `-DNDEBUG`.
constexpr std::string_view kAssertAnew = "#include <assert.h>\n";

HostUnit translate_source(const Source& source, const std::string& offers, std::string_view schemas,
                          const HostSettings& settings, const Names& repeated, HostText& out) {
  const Scan& scan = *source.scan;
  const bool is_own = !settings.plain || source.bundle != &*settings.plain;
  for (const Doubt& doubt : scan.source.doubts) fail_at(doubt.place, doubt.message);
  Draft draft(scan.source);
  const std::vector<bool> kept = erase_device_code(draft, scan);
  qualify_hidden_templates(draft);
  if (out.state.empty()) out.state = find_state(draft, scan, kept);
  const std::vector<Instance> kernels = write_stubs(draft, scan);
  if (!is_own && !scan.kernel_names().empty())
    draft.fail(scan.declarations[scan.declarations_of(scan.kernel_names()[0])[0]].names[0],
               "a kernel must be in a CUDA source");
  out.kernels.insert(out.kernels.end(), kernels.begin(), kernels.end());
  if (is_own) list_symbols(draft, scan, kept, repeated);

  Names names = draft.names();
  if (out.units.empty()) names.emplace("CUKILN_ENTRY");
  if (out.units.empty() && settings.links_cuda) names.emplace("CUKILN_LINKED");
  out.writes_symbols |= mentions(names, "cudaMemcpyToSymbol*");
  const OperatorTexts operators = declare_operators(schemas, names);
  HostUnit unit{.file = source.name(), .flags = {concat("-std=c++", source.bundle->standard)}};
  std::ranges::copy(source.target.host_flags, std::back_inserter(unit.flags));
  out.needs_openmp |= std::ranges::count(unit.flags, "-fopenmp") != 0 || mentions(names, "omp_*");
  out.has_threads |=
      out.needs_openmp || std::ranges::any_of(split("thread jthread async pthread_create"),
                                              [&](auto name) { return names.contains(name); });

  const std::vector<std::string> no_toolkit(scan.source.toolkit_includes.size());
  unit.text = concat(
      macros_for(source.target),
      standard_includes_for(draft, source.target.is_cuda || has_implicit_headers(*source.bundle)),
      "#define CUKILN_TENSOR_METHODS ", operators.methods, '\n', assemble_host_prelude(names),
      "#line 1 \"<cukiln>/operators\"\n", operators.functions, kEmptyNamespaces,
      outer_definitions(draft, source.bundle->standard), "#line 1 \"<defines>\"\n",
      source.bundle->directives, kAssertAnew, render(draft, no_toolkit, Side::kHost), '\n', offers,
      calls_of_init(scan));
  return unit;
}

}  // namespace

HostText translate_host(const Bundle& bundle, const HostSettings& settings) {
  std::vector<Source> sources;
  if (settings.plain) add_sources(*settings.plain, settings.plain_flags, sources, true);
  std::vector<std::string> flags = settings.flags;
  if (settings.finds_openmp && uses_openmp(bundle)) flags.emplace_back("-fopenmp");
  add_sources(bundle, flags, sources);
  if (sources.size() > 1 && sources.back().scan->source.tokens.empty()) sources.pop_back();
  const std::optional<std::string> schemas = read_file(settings.schemas);
  if (!schemas) {
    throw CompileError(explain("host code needs the schemas of PyTorch's operators",
                               settings.schemas.string(), "no such file",
                               "install PyTorch whole: its torchgen package has them"));
  }
  if (!settings.offers_functions && !has_binding(sources)) {
    throw CompileError(explain("it defines no Python module",
                               "a PYBIND11_MODULE or a TORCH_LIBRARY in its sources", "none",
                               "add one, or pass functions= to load_inline"));
  }
  const std::vector<std::string> offers = offers_of(sources);
  const Names repeated = repeated_globals(sources);
  HostText out;
  for (std::size_t index = 0; index < sources.size(); ++index)
    out.units.push_back(
        translate_source(sources[index], offers[index], *schemas, settings, repeated, out));
  return out;
}

bool may_have_function(const Bundle& bundle, std::string_view name) {
  const std::string_view last = name.substr(name.rfind(':') + 1);
  const auto may_hold = [&](const SourceFile& file) {
    return contains(file.text, last) || contains(file.text, "PYBIND11_MODULE") ||
           contains(file.text, "TORCH_LIBRARY") || contains(file.text, "##");
  };
  if (std::ranges::none_of(bundle.files, may_hold)) return false;
  std::vector<Source> sources;
  add_sources(bundle, {}, sources);
  const bool is_bound = has_binding(sources);
  return std::ranges::any_of(sources, [&](const Source& source) {
    const Scan& scan = *source.scan;
    if (is_bound) return name.empty() || may_bind(scan, last);
    return std::ranges::any_of(free_functions(scan), [&](const Declaration* function) {
      return name.empty() || scan.source.tokens[function->names[0]].is(last);
    });
  });
}

}  // namespace cukiln::detail
