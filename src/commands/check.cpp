#include "commands/check.h"

#include <array>
#include <charconv>

#include "backend/cuda/nvrtc.h"
#include "commands/specialization.h"
#include "cukiln/error.h"
#include "host/library.h"
#include "runtime/kernel_state.h"
#include "source/host_code.h"
#include "support/text.h"
#include "translate/diagnostics.h"
#include "translate/scan.h"
#include "translate/target_macros.h"

namespace cukiln::detail {
namespace {

std::string indented(std::string_view text) { return "\n  " + join(split(text, "\n"), "\n  "); }

/// The sum of the numbers before `words`: ptxas reports each function by itself.
int total_before(std::string_view log, std::string_view words) {
  int total = 0;
  for (std::size_t at = 0; (at = log.find(words, at + 1)) != log.npos;) {
    int number = 0;
    std::from_chars(log.data() + log.rfind(' ', at - 1) + 1, log.data() + at, number);
    total += number;
  }
  return total;
}

std::string describe_resources(const Compiled& compiled) {
  return concat("\n  registers: ", compiled.registers, "\n  shared:    ", compiled.shared_bytes,
                " bytes\n  spills:    ", total_before(compiled.log, " bytes spill stores"),
                " bytes stored, ", total_before(compiled.log, " bytes spill loads"), " loaded");
}

std::string describe_warnings(const Compiled& compiled, const Bundle& bundle) {
  std::vector<std::string_view> lines = split(compiled.log, "\n");
  std::erase_if(lines, [](std::string_view line) {
    return matches_any(line, {"ptxas info*", "info*"}) ||
           line.find("bytes stack frame") != line.npos;
  });
  const std::string text = with_source_lines(join(lines, "\n"), bundle);
  return text.find("warning") == text.npos ? "" : indented(text);
}

std::string describe_signature(const Signature& signature) {
  std::vector<std::string> parameters;
  std::vector<std::string> reads;
  std::vector<std::string> writes;
  for (const Parameter& parameter : signature.parameters) {
    const DeclaredParameter& declared = parameter.declared;
    parameters.emplace_back(trim(concat(declared.type, ' ', declared.name)));
    if (parameter.kind == ParameterKind::kUnsupported) {
      throw CompileError(concat("no launch can pass `", parameters.back(),
                                "`: take it by value, or as a pointer"));
    }
    const std::string name = declared.name.empty() ? concat('#', parameters.size()) : declared.name;
    if (parameter.takes_tensor()) (parameter.written ? writes : reads).push_back(name);
  }
  return concat("\n  signature: (", join(parameters),
                ")\n  reads:     ", reads.empty() ? "nothing" : join(reads),
                "\n  writes:    ", writes.empty() ? "nothing" : join(writes),
                signature.writes_are_guessed
                    ? " (none is const, and the code does not tell; writes= can)"
                    : "");
}

/// The kernels that the module's own sources define for `target`, whose `#if`s may differ.
Names kernels_for(const Bundle& bundle, const Target& target) {
  Names names;
  for (std::size_t source = 0; source + bundle.linked_source_count < bundle.source_count;
       ++source) {
    const std::shared_ptr<const Scan> scan = scan_of(bundle, source, target);
    names.insert(scan->kernel_names().begin(), scan->kernel_names().end());
  }
  return names;
}

/// In a source that was written for NVRTC, a function with no mark is device code.
bool has_host_functions(const Bundle& bundle) {
  for (std::size_t source = 0; source < bundle.source_count; ++source) {
    const std::shared_ptr<const Scan> scan = scan_of(bundle, source, typical_target());
    if (meaning_of_unmarked(scan->source.tokens, scan->declarations) == Unmarked::kOnHost ||
        has_token(scan->source.tokens, {0, scan->source.tokens.size()}, "PYBIND11_MODULE"))
      return true;
  }
  return false;
}

class Checker {
 public:
  explicit Checker(const std::function<void(const Verdict&)>& report) : report_(report) {}

  void check(const Module& module, const std::string& name, const Specialization& given,
             const Target& target) {
    std::string label = name;
    Trial trial;
    const auto report = [&](const std::string& status, const std::string& details) {
      add({status, label, target.arch, details});
    };
    try {
      const Kernel kernel = module[name];
      trial = plan_trial(kernel.state().declaration(), given);
      if (!trial.open.empty()) {
        return report("unchecked",
                      indented(concat("give --specialize a value for ", join(trial.open))));
      }
      const Kernel specialized = kernel.specialize(trial.arguments);
      const Instance instance = specialized.state().template_arguments().instantiate({});
      label += to_string(instance).substr(instance.name.size());
      const Build& build = module.state().build(instance, target);
      report("passed",
             concat(describe_signature(specialized.state().signature_of(build, instance, {})),
                    target.type == DeviceType::kCuda ? describe_resources(build.compiled) : "",
                    describe_warnings(build.compiled, module.state().bundle())));
    } catch (const Error& error) {
      if (!trial.doubtful.empty()) {
        return report("unchecked",
                      indented(concat("it fails with float32 for ", join(trial.doubtful),
                                      ": give --specialize a value")));
      }
      const std::string hint = concat("\nfloat32 was tried for ", join(trial.guessed),
                                      "; --specialize can give another type");
      report("failed", indented(concat(error.what(), trial.guessed.empty() ? "" : hint)));
    }
  }

  void leave_out(const std::string& name, const Target& target, std::string_view why) {
    add({"unchecked", name, target.arch, indented(why)});
  }

  void check_host(const Module& module, const std::filesystem::path& schemas) {
    try {
      make_host_code(module.shared_state(), {.schemas = schemas}, std::nullopt);
      add({"passed", "host code", "host", ""});
    } catch (const Error& error) {
      add({"failed", "host code", "host", indented(error.what())});
    }
  }

 private:
  /// Specializations that differ only in what a kernel lacks give the same verdict.
  void add(const Verdict& verdict) {
    if (reported_.insert(verdict).second) report_(verdict);
  }

  const std::function<void(const Verdict&)>& report_;
  std::set<Verdict> reported_;
};

/// A misspelt name would leave a template checked with other arguments than were meant.
void require_known_names(const Module& module, const Specialization& given) {
  for (const TemplateArgument& argument : given) {
    const auto has_it = [&](const std::string& name) {
      return has_template_parameter(module.state().find_kernel(name), argument.name);
    };
    if (std::ranges::any_of(module.state().contents().each_kernel(), has_it)) continue;
    throw ArgumentError(explain("--specialize names no template parameter",
                                "a name that one of the kernels has", argument.name,
                                "check the name; a macro is set with -D"));
  }
}

}  // namespace

void check_module(const Module& module, const std::vector<std::string>& archs,
                  const std::vector<std::string>& specializations,
                  const std::filesystem::path& schemas,
                  const std::function<void(const Verdict&)>& report) {
  const Bundle& bundle = module.state().bundle();
  const bool has_host = has_host_functions(bundle);
  if (module.names().empty() && !has_host) {
    throw CompileError(explain("there is nothing to check", "a `__global__` function", "none",
                               "pass the files that define the kernels"));
  }
  std::vector<Target> targets;
  for (const std::string& arch : archs) {
    targets.push_back(arch == "cpu" ? cpu_backend().target(Device::cpu()) : cuda_target(arch));
    // Else it would pass for a template's failure with float32, which leaves that unchecked.
    if (arch != "cpu") cuda::require_supported(targets.back());
  }
  std::vector<Specialization> sets;
  for (const std::string& text : specializations)
    require_known_names(module, sets.emplace_back(parse_specialization(text)));
  if (sets.empty()) sets.emplace_back();

  const Names listed = kernels_for(bundle, typical_target());
  std::vector<Names> defined;
  defined.reserve(targets.size());
  for (const Target& target : targets) defined.push_back(kernels_for(bundle, target));

  std::vector<Names> others;
  for (const Target& target : other_targets()) {
    try {
      others.push_back(kernels_for(bundle, target));
    } catch (const CompileError&) {
      continue;  // The source refuses that device.
    }
  }

  Checker checker(report);
  for (const std::string& name : module.state().contents().each_kernel()) {
    const std::string plain = name.substr(0, name.find('('));
    const auto is_in = [&](const Names& names) { return names.contains(plain); };
    for (std::size_t index = 0; index < targets.size(); ++index) {
      if ((is_in(listed) || std::ranges::any_of(others, is_in)) && !is_in(defined[index])) {
        checker.leave_out(name, targets[index], "an #if leaves it out there");
        continue;
      }
      for (const Specialization& given : sets) checker.check(module, name, given, targets[index]);
    }
  }
  if (has_host) checker.check_host(module, schemas);
}

}  // namespace cukiln::detail
