#include "backend/cuda/nvrtc.h"

#include <charconv>

#include "backend/cuda/attributes.h"
#include "backend/cuda/half_macros.h"
#include "backend/cuda/link_errors.h"
#include "backend/cuda/nvrtc_jobs.h"
#include "backend/cuda/nvrtc_program.h"
#include "backend/cuda/toolkit.h"
#include "cukiln/error.h"
#include "support/files.h"
#include "support/text.h"

namespace cukiln::detail::cuda {
namespace {

constexpr const char* kReportResources = "--ptxas-options=-v";
constexpr const char* kEntry = "cukiln_entry::get()";
constexpr const char* kProbe =
    "&cukiln::detail::signature_probe<cukiln::detail::SignatureOf<decltype(cukiln_entry::get())>::"
    "words>";

bool includes_headers(const Unit& unit) {
  return unit.text.find("#include <") != std::string::npos;
}

std::vector<std::string> options_for(const Unit& unit) {
  std::vector<std::string> options = {
      "--gpu-architecture=" + unit.target.arch, concat("--std=c++", unit.standard),
      "-default-device", "--device-int128", kReportResources,
      // 20044 is about CUKILN_SHARED_GLOBAL; 177 and 550 about names that only erased code used;
      // 47 about the limits that both the prelude and libcu++ define; 161 about the host compiler's
      // pragmas.
      "--diag-suppress=20044,177,550,47,161"};
  if (nvrtc_has_cache()) options.emplace_back("--no-cache");
  if (unit.is_relocatable) options.emplace_back("--relocatable-device-code=true");
  if (unit.is_checked) options.emplace_back("--generate-line-info");
  if (includes_headers(unit)) {
    for (const auto& folder : header_folders())
      options.push_back("--include-path=" + folder.string());
  }
  options.insert(options.end(), unit.flags.begin(), unit.flags.end());
  return options;
}

std::string with_advice(std::string log, const Unit& unit) {
  if (std::string undefined = undefined_symbols(log, unit); !undefined.empty()) return undefined;
  if (contains(log, "A __managed__ variable cannot")) {
    return "cukiln has no __managed__ variables on a GPU. Make it __device__, and reach it with "
           "set_global and get_global, or with cudaMemcpyToSymbol in host code.\n" +
           log;
  }
  if (log.find("open source file") == std::string::npos) return log;
  std::vector<std::string> searched;
  for (const auto& folder : header_folders()) searched.push_back(folder.string());
  return concat(log, "\nThat header is not installed (searched: ", join(searched),
                "). For CUDA's headers, "
                "pip install \"cukiln[cu",
                installed_nvrtc().version / 1000, "]\", or set CUDA_HOME to a CUDA toolkit.");
}

/// The integer template arguments, each `Ly<digits>E`, of a mangled name.
std::vector<std::uint64_t> words_in(std::string_view mangled) {
  std::vector<std::uint64_t> words;
  for (std::size_t at = mangled.find("Ly"); at != std::string_view::npos;
       at = mangled.find("Ly", at + 2)) {
    std::from_chars(mangled.data() + at + 2, mangled.data() + mangled.size(), words.emplace_back());
  }
  return words;
}

/// A pointer in constant memory that no code reads is not in the binary.
std::string symbol_if_kept(const std::string& quoted, const std::string& ptx, const Unit& unit) {
  const std::string symbol = quoted.substr(1, quoted.size() - 2);
  // There the linker's output tells.
  if (unit.is_relocatable) return symbol;
  return ptx.find(concat(".u64 ", symbol, ';')) == std::string::npos ? "" : symbol;
}

/// The number before `unit` in the "Used ..." of ptxas or the "used ..." of the linker for
/// `kernel`; 0 if it has none.
int reported(std::string_view log, const std::string& kernel, std::string_view unit) {
  const std::size_t start = log.find("sed ", std::min(log.find("'" + kernel + "'"), log.size()));
  if (start == std::string_view::npos) return 0;
  const std::string_view line = log.substr(start, log.find('\n', start) - start);
  const std::size_t end = line.find(unit);
  int number = 0;
  if (end != std::string_view::npos) {
    std::from_chars(line.data() + line.rfind(' ', end - 1) + 1, line.data() + end, number);
  }
  return number;
}

Compiled compile_once(const Unit& unit, std::vector<std::string>& further,
                      std::string_view directives) {
  const std::string text = concat(directives, unit.text);
  if (!directives.empty()) further.push_back(text);

  // A name expression that names the kernel itself crashes NVRTC where a parameter's type has a
  // typo.
  std::vector<std::string> names;
  const bool has_entry = !unit.kernel.empty();
  if (has_entry) names = {kEntry, kProbe};
  for (const std::string& global : unit.globals) {
    if (!global.starts_with('"')) names.push_back("&::" + global);
  }

  // Symbols in unnamed namespaces take the program's name, and must differ between sources.
  NvrtcJob job{text,
               has_entry ? "<cukiln>" : "<cukiln> " + unit.file,
               unit.target.arch,
               unit.is_full,
               names,
               options_for(unit)};
  NvrtcResult result = run_nvrtc(job);
  const bool built = result.is_built;
  Compiled compiled{.log = std::move(result.log)};
  if (!built && compiled.log.find("ptxas info") != std::string::npos) {
    // The report of resources takes the place of ptxas's own error in the log.
    std::erase(job.options, kReportResources);
    compiled.log = run_nvrtc(job).log;
  }
  if (!built) throw CompileFailure{with_advice(compiled.log, unit)};

  require_nothing_ignored(compiled.log);

  compiled.code = std::move(result.cubin);
  compiled.ptx = std::move(result.ptx);
  compiled.ptx_sizes = {compiled.ptx.size()};
  compiled.symbols.push_back(has_entry ? result.lowered.at(kEntry) : "");
  for (const std::string& global : unit.globals) {
    compiled.symbols.push_back(global.starts_with('"') ? symbol_if_kept(global, compiled.ptx, unit)
                                                       : result.lowered.at("&::" + global));
  }
  if (has_entry) compiled.signature = words_in(result.lowered.at(kProbe));
  read_resources(compiled.log, compiled);
  // The driver passes a grid's barrier in these registers; code that only asks for ranks drops
  // them.
  compiled.cooperative = compiled.ptx.find("%envreg") != std::string::npos;
  return compiled;
}

}  // namespace

void require_supported(const Target& target) {
  const std::vector<int> archs = nvrtc_architectures();
  const int wanted = target.cuda_arch / 10;
  if (std::ranges::count(archs, wanted) != 0) return;
  const bool too_old = !archs.empty() && wanted < archs.front();
  throw CompileError(
      explain(concat("NVRTC ", version_text(installed_nvrtc().version), " cannot compile for ",
                     target.arch),
              concat("one of sm_", join(archs, ", sm_")), target.arch,
              too_old ? "install a PyTorch built for CUDA 12, whose NVRTC knows older GPUs"
                      : "check the name, or install a PyTorch built for a newer CUDA"));
}

Compiled compile_with_nvrtc(const Unit& unit, std::vector<std::string>& further,
                            std::string_view directives) {
  require_supported(unit.target);
  try {
    return compile_once(unit, further, directives);
  } catch (const CompileFailure& first) {
    if (const std::string_view macros = macros_for_weak_alignments(first.log);
        !macros.empty() && !contains(directives, macros))
      return compile_with_nvrtc(unit, further, concat(macros, directives));
    // g++ takes a parameter of type `auto` from C++20 in any mode.
    if (unit.standard < 20 && contains(first.log, "\"auto\" is not allowed here")) {
      Unit later = unit;
      later.standard = 20;
      return compile_with_nvrtc(later, further, directives);
    }
    for (const std::string& macros : half_macros_to_try(unit.text, first.log)) {
      try {
        return compile_once(unit, further, concat(macros, directives));
      } catch (const CompileFailure&) {
        continue;
      }
    }
    throw;
  }
}

std::string compile_to_lto_ir(std::string_view text, const Target& target) {
  std::vector<std::string> options = options_for({.target = target, .is_relocatable = true});
  options.emplace_back("-dlto");
  NvrtcProgram program(std::string(text), "<cukiln>");
  if (!program.compile({}, options)) throw CompileFailure{program.log()};
  return program.lto_ir();
}

void read_resources(std::string_view log, Compiled& compiled) {
  compiled.registers = reported(log, compiled.symbols[0], " registers");
  compiled.shared_bytes = reported(log, compiled.symbols[0], " bytes smem");
}

std::string nvrtc_identity(const Unit& unit) {
  std::string identity =
      concat(file_identity(installed_nvrtc().library), '\n', join(options_for(unit), "\n"), kProbe);
  if (!includes_headers(unit)) return identity;
  for (const auto& folder : header_folders()) {
    for (const char* header : {"cuda_fp16.h", "cuda/std/version", "crt/mma.h", "curand_kernel.h"}) {
      identity += '\n' + file_identity(folder / header);
    }
  }
  return identity;
}

}  // namespace cukiln::detail::cuda
