#include "translate/translate.h"

#include "backend/cuda/toolkit.h"
#include "source/child_launches.h"
#include "source/flags.h"
#include "source/prelude.h"
#include "source/rendering.h"
#include "source/unshared_state.h"
#include "support/text.h"
#include "translate/entry.h"
#include "translate/halves.h"
#include "translate/outer_macros.h"
#include "translate/own_names.h"
#include "translate/scan.h"
#include "translate/selection.h"

namespace cukiln::detail {
namespace {

/// The line of a unit's text at which the prelude has ended.
constexpr std::string_view kUserTextStart = "#line 1 \"<defines>\"\n";

bool has_no_suffix(const Target& target) {
  return target.cuda_arch >= 900 &&
         std::isdigit(static_cast<unsigned char>(target.arch.back())) != 0;
}

/// Instructions such as Hopper's wgmma exist only in a GPU's own variant of its architecture.
bool needs_own_architecture(const Unit& unit) {
  return has_no_suffix(unit.target) &&
         (mentions(unit.names, "asm") || mentions(unit.names, "__asm*") ||
          mentions(unit.names, "ptx"));
}

/// Whether a variable that the kernel reaches is only declared.
bool lacks_variable(const SelectedSource& source) {
  return std::ranges::any_of(source.scan->externs, [&](const GlobalDeclaration& variable) {
    return source.kept[variable.declaration];
  });
}

bool has_unmarked_functions(const SelectedSource& source) {
  const std::vector<ReachIndex::Form>& forms = source.scan->reach(source.is_strict).forms;
  for (std::size_t index = 0; index < forms.size(); ++index) {
    if (source.kept[index] && forms[index] == ReachIndex::Form::kLenient) return true;
  }
  return false;
}

/// The text may have gone either way at a condition that tested a macro which nobody knows.
void require_no_doubt(const SelectedSource& source) {
  for (const Doubt& doubt : source.scan->source.doubts) {
    const auto is_around = [&](const Declaration& each) {
      return each.range.begin < doubt.token && doubt.token < each.range.end &&
             source.draft->erased(each.range.begin);
    };
    if (std::ranges::none_of(source.scan->declarations, is_around))
      fail_at(doubt.place, doubt.message);
  }
}

/// Lets the backend edit the draft, and gives `unit` its names and its text, up to `entry`.
void write_unit(const Bundle& bundle, SelectedSource& source, Names asked, std::string_view macros,
                std::string_view entry, Unit& unit) {
  const Scan& scan = *source.scan;
  Draft& draft = *source.draft;
  const Target& target = unit.target;
  require_no_doubt(source);
  Backend& backend = backend_for(target.type);
  spell_pragmas_of_macros(draft);
  if (unit.is_full) narrow_using_std(draft);
  backend.adapt(draft, unit);
  Names& names = unit.names = draft.names();
  names.merge(asked);
  forget_own_half(scan, names);
  // With CuPy's `translate_cucomplex`, the names of <cuComplex.h> are the source's own.
  if (contains(bundle.directives, "CUKILN_TRANSLATE_CUCOMPLEX"))
    std::erase_if(names, [](const std::string& name) {
      return matches_any(name, {"cuC*", "cuFloatComplex", "cuDoubleComplex", "make_cu*"});
    });
  // It has an overload for integers too, which would take PyTorch's class in silence.
  if (names.contains("__hadd") && names.contains("Half")) names.emplace("__half");
  if (names.contains("__hadd") && names.contains("BFloat16")) names.emplace("__nv_bfloat16");
  if (unit.is_checked) names.emplace("CUKILN_CHECKED");
  if (unit.is_full) names.emplace("CUKILN_FULL");
  if (unit.is_full && names.contains("thrust")) names.emplace("CUKILN_FULL_THRUST");
  if (unit.is_full && mentions(names, "curand*")) names.emplace("CUKILN_FULL_CURAND");

  std::vector<std::string> includes;
  for (const std::string& header : scan.source.toolkit_includes)
    includes.push_back(backend.include_lines(header, names));
  const std::string start =
      target.type == DeviceType::kCpu
          ? concat("#define CUKILN_CPU 1\n#define __CUDA_ARCH__ ", target.cuda_arch, '\n')
          : "";
  unit.text =
      concat(start, macros,
             contains(bundle.directives, "CUKILN_FOR_NVRTC") ? "#define CUKILN_FOR_NVRTC 1\n" : "",
             undefine_asked_half_macros(scan), unit.is_checked ? "#define CUKILN_CHECKED 1\n" : "",
             unit.is_full ? "#define CUKILN_FULL 1\n" : "", assemble_prelude(target.type, names),
             open_library_namespaces(draft), rename_own_integers(scan, draft),
             outer_definitions(draft, bundle.standard), kUserTextStart, bundle.directives,
             kDefineAssert, render(draft, includes), entry, forget_macros(scan, bundle));
}

/// Whether it has instructions that nvcc takes only for an architecture with a suffix.
bool has_specific_instructions(const Draft& draft) {
  return std::ranges::any_of(draft.remaining(), [&](std::size_t at) {
    const Token& token = draft.tokens()[at];
    return token.kind == TokenKind::kString &&
           (contains(token.text, "wgmma.") || contains(token.text, "setmaxnreg.") ||
            contains(token.text, "tcgen05."));
  });
}

bool wants_cuda_halves(const Bundle& bundle, const Instance& instance,
                       const SelectedSource& source) {
  if (!has_halves(instance.template_arguments)) return false;
  if (const std::optional<bool> said =
          source_wants_cuda_halves(bundle, *source.scan, instance.name))
    return *said;
  Names reached = source.draft->names();
  forget_own_half(*source.scan, reached);
  return uses_cuda_halves(reached);
}

/// One unit for each source that the kernel needs, with its launches rewritten. Returns them, and
/// whether any uses the device runtime.
std::pair<std::vector<Unit>, bool> start_units(const Bundle& bundle, const Instance& instance,
                                               const Target& target, Selection& selection,
                                               Approach approach) {
  std::vector<std::string> flags = bundle.flags;
  std::erase_if(flags, [](const std::string& flag) { return flag.starts_with(kArchitectureFlag); });
  std::vector<Unit> units;
  bool uses_runtime = false;
  for (SelectedSource& source : selection.sources) {
    if (!source.draft) continue;
    uses_runtime |= rewrite_child_launches(*source.draft, source.scan->declarations, instance.name);
    units.push_back({.target = target,
                     .file = bundle.files[source.scan->source.root].name,
                     .flags = flags,
                     .standard = bundle.standard,
                     .is_checked = instance.is_checked,
                     .places = instance.is_checked ? instance.places : std::nullopt,
                     .is_full = approach.is_full,
                     .library_folders = approach.is_full ? cuda::all_header_folders()
                                                         : std::vector<std::filesystem::path>()});
  }
  // It is the linker that assembles a GPU's checked code.
  const bool relocatable = (instance.is_checked && target.type == DeviceType::kCuda) ||
                           units.size() > 1 || uses_runtime || selection.needs_binaries ||
                           lacks_variable(selection.sources[0]);
  for (Unit& unit : units) unit.is_relocatable = relocatable;
  units[0].kernel = instance.name;
  if (selection.needs_binaries) units[0].linked = bundle.linked;
  return {std::move(units), uses_runtime};
}

/// The kernel's definition, else its prototype. Null with no `roots`.
const Declaration* declaration_among(const Scan& scan, std::span<const std::size_t> roots) {
  for (const std::size_t root : roots) {
    if (defines_kernel(scan.declarations[root])) return &scan.declarations[root];
  }
  return roots.empty() ? nullptr : &scan.declarations[roots[0]];
}

Unit join_units(std::vector<Unit> units) {
  if (std::ranges::any_of(units, needs_own_architecture)) {
    for (Unit& unit : units) unit.target.arch += 'a';
  }
  Unit first = std::move(units[0]);
  first.others.assign(std::move_iterator(units.begin() + 1), std::move_iterator(units.end()));
  return first;
}

}  // namespace

Instance instance_of(const KernelDeclaration& kernel) {
  return {.name = kernel.name, .source = kernel.source, .overload = kernel.overload};
}

std::string to_string(const Instance& instance) {
  if (instance.template_arguments.empty()) return instance.name;
  return concat(instance.name, '<', join(instance.template_arguments), '>');
}

Translation translate(const Bundle& bundle, const Instance& instance, const Target& device,
                      Approach approach) {
  const Target target = with_suffix(bundle, device);
  std::shared_ptr<const Scan> scan = scan_of(bundle, instance.source, target);
  Draft whole(scan->source);
  Translation out;
  Names asked;
  std::vector<std::size_t> roots;
  if (instance.is_global || instance.asks(Question::Kind::kValue)) {
    out.kernel = {.name = instance.name, .parameters = {{.name = instance.name}}};
    add_identifiers(asked, instance.name);
  } else {
    out.kernel = scan->read_kernel(instance.name, whole, instance.overload);
    roots = instance.overload ? std::vector{scan->definition_of(instance.name, *instance.overload)}
                              : scan->declarations_of(instance.name);
    add_identifiers(asked, join(instance.template_arguments));
    // It may stand at a prototype of another overload, which is not kept.
    for (const DeclaredParameter& each : out.kernel.parameters)
      add_identifiers(asked, each.default_value);
  }
  if (instance.question) asked.emplace(name_for_prelude(instance));
  Selection selection =
      select(bundle, target, scan, std::move(whole), roots, asked, approach.is_strict);
  if (has_no_suffix(target) && mentions(scan->source.consulted, "__CUDA_ARCH_F*") &&
      has_specific_instructions(*selection.sources[0].draft)) {
    Target specific = target;
    specific.arch += 'a';
    return translate(bundle, instance, specific, approach);
  }
  Instance meant = instance;
  out.has_cuda_halves =
      !approach.keeps_torch_halves && wants_cuda_halves(bundle, instance, selection.sources[0]);
  if (out.has_cuda_halves) {
    meant.template_arguments = with_cuda_halves(instance.template_arguments);
    add_identifiers(asked, join(meant.template_arguments));
  }
  Draft& draft = *selection.sources[0].draft;
  if (instance.asks(Question::Kind::kTypes))
    out.field_names = field_names(find_classes(draft, scan->declarations));
  if (instance.question && !instance.asks(Question::Kind::kWrites)) {
    // The answer does not depend on the kernel's code, which takes longest to compile.
    for (const std::size_t root : roots)
      draft.erase(scan->declarations[root].body.begin, scan->declarations[root].body.end);
  }
  const std::string entry = entry_for(meant, out, *scan, declaration_among(*scan, roots));
  auto [units, uses_runtime] = start_units(bundle, instance, target, selection, approach);
  out.globals = use_globals(bundle, selection, units, instance.is_global);

  // On a GPU, a binary may turn out to launch kernels.
  const bool may_launch =
      uses_runtime || (selection.needs_binaries && target.type == DeviceType::kCuda);
  out.launches_children = may_launch;
  if (may_launch) asked.emplace("CUKILN_KERNEL_BEGIN");
  auto unit = units.begin();
  for (SelectedSource& source : selection.sources) {
    if (!source.draft) continue;
    if (!out.unshared_state)
      out.unshared_state = find_unshared_state(*source.draft, source.scan->declarations);
    if (target.type == DeviceType::kCpu) out.tricks.add(*source.draft);
    out.has_unmarked_functions |= has_unmarked_functions(source);
    if (may_launch) mark_kernel_bodies(*source.draft, source.scan->declarations);
    if (unit == units.begin()) {
      const bool probes = instance.asks(Question::Kind::kWrites);
      write_unit(bundle, source, asked, probes ? prelude_file("cpu/probe_atomics.cuh") : "", entry,
                 *unit++);
    } else {
      write_unit(bundle, source, {}, "#define CUKILN_OTHER_SOURCE 1\n", "", *unit++);
    }
  }
  out.unit = join_units(std::move(units));
  return out;
}

}  // namespace cukiln::detail
