#include "backend/cpu/host_compiler.h"

#include <algorithm>
#include <vector>

#include "backend/cpu/checks/flags.h"
#include "backend/cpu/linking.h"
#include "cukiln/error.h"
#include "source/known_headers.h"
#include "support/environment.h"
#include "support/files.h"
#include "support/processor.h"
#include "support/subprocess.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

using Words = std::vector<std::string>;

enum class Family : bool { kGcc, kClang };

Words split_words(std::string_view text) {
  const auto words = split(text);
  return {words.begin(), words.end()};
}

// CUDA code puns types, lets integers wrap and narrows in braces, all of which nvcc lets pass.
constexpr std::string_view kLanguageFlags =
    " -fno-strict-aliasing -fwrapv -fno-delete-null-pointer-checks -Wno-narrowing -Wno-register"
    " -fno-exceptions -fno-rtti -fno-threadsafe-statics -nostdinc -Wno-attributes"
    " -ftemplate-depth=2048";
// None of these changes a result.
constexpr std::string_view kSpeedFlags =
    " -O3 -fno-math-errno -fno-trapping-math -fno-semantic-interposition -fvisibility=hidden"
    " -fno-stack-protector -fno-asynchronous-unwind-tables -pipe"
#if defined(__x86_64__)
    " -fstack-clash-protection";
constexpr std::string_view kThisProcessor = " -march=native";
#else
    "";
constexpr std::string_view kThisProcessor = " -mcpu=native";
#endif
constexpr std::string_view kLibraryFlags =
    " -shared -fPIC -nostdlib -Wl,-z,defs,-z,norelro,-z,noseparate-code,--build-id=none";
constexpr std::string_view kLibraries = "-lm -lc -lgcc";
// A thread's local memory is limited as on a GPU, so that it fits a fiber's stack.
constexpr std::string_view kGccFlags =
    " -fno-diagnostics-show-caret -ftrack-macro-expansion=0 -fmax-errors=20"
    " -fno-aggressive-loop-optimizations -Werror=frame-larger-than=540000";
constexpr std::string_view kClangFlags =
    " -fno-caret-diagnostics -Wno-pass-failed -Wframe-larger-than=540000 -Werror=frame-larger-than";

std::string flags_for(const Unit& unit, Family family) {
  const bool fuse = std::ranges::find(unit.flags, "--fmad=false") == unit.flags.end();
  return concat("-std=gnu++", unit.standard, " -ffp-contract=", fuse ? "fast" : "off",
                kLanguageFlags, kSpeedFlags, kLibraryFlags,
                unit.target.arch == kPortableProcessor ? concat(" -march=", kPortableProcessor)
                                                       : std::string(kThisProcessor),
                family == Family::kClang ? kClangFlags : kGccFlags,
                family == Family::kGcc && unit.others.empty() ? " -fwhole-program" : "",
                unit.is_checked ? checked_flags(family == Family::kClang) : "");
}

/// Makes an empty file in `folder` for each standard header, as libcu++ has taken their place.
Words library_flags(const Unit& unit, const std::filesystem::path& folder) {
  for (const std::string_view name : standard_headers()) write_file_atomically(folder / name, "");
  Words flags = {"-isystem", folder};
  for (const std::filesystem::path& each : unit.library_folders)
    flags.insert(flags.end(), {"-isystem", each});
  return flags;
}

bool refuses_flags(const Finished& run) {
  return run.status != 0 &&
         (contains(run.output, "unrecognized command") || contains(run.output, "unknown argument"));
}

}  // namespace

Words find_host_compiler() {
  constexpr std::string_view kWhat =
      "host code and kernels on the CPU need a C++ compiler, and none was found";
  constexpr std::string_view kFix =
      "install one (apt install g++, dnf install gcc-c++, or conda install cxx-compiler), or set "
      "CXX to its path";
  const std::string chosen = environment("CXX").value_or("");
  if (Words words = split_words(chosen); !words.empty()) {
    if (const auto path = find_program(chosen)) return {path->string()};
    const auto path = find_program(words[0]);
    if (!path) {
      throw CompileError(explain(kWhat, "CXX to name g++ or clang++",
                                 concat("CXX=", chosen, ", which is not a program"), kFix));
    }
    words[0] = path->string();
    return words;
  }
  for (const char* name : {"c++", "g++", "clang++"}) {
    if (const auto path = find_program(name)) return {path->string()};
  }
  throw CompileError(explain(kWhat, "c++, g++ or clang++ on PATH", "none of them", kFix));
}

// Each word, with the file behind it: in `ccache g++` the compiler is the second.
std::string describe_compiler(const Words& compiler) {
  std::string text;
  for (const std::string& word : compiler) {
    const auto path = word.starts_with('-') ? std::nullopt : find_program(word);
    const std::string file = path ? file_identity(*path) : "";
    text += concat(word, ' ', file, '\n');
    // These stand in under a compiler's name, and run the next of that name.
    if (!contains(file, "ccache ") && !contains(file, "/distcc ") && !contains(file, "/icecc "))
      continue;
    for (const auto& next : programs_on_path(path->filename().string(), 4))
      text += file_identity(next) + '\n';
  }
  return text;
}

std::string host_compiler_command() { return join(find_host_compiler(), " "); }

std::string host_compiler_version() {
  Words command = find_host_compiler();
  command.emplace_back("--version");
  const std::string output = run_program(command, Words{"LC_ALL=C"}).output;
  return output.substr(0, output.find('\n'));
}

std::string host_compiler_identity(const Unit& unit) {
  std::string libraries;
  for (const std::filesystem::path& folder : unit.library_folders)
    libraries +=
        file_identity(folder / "cuda/std/version") + file_identity(folder / "curand_kernel.h");
  return concat(libraries, describe_compiler(find_host_compiler()), processor_identity(), '\n',
                flags_for(unit, Family::kGcc), kClangFlags, kLibraries, endings(unit));
}

Compiled compile_for_host(const Unit& unit) {
  const Words compiler = find_host_compiler();
  const TemporaryFolder folder;
  const std::string library = folder.path() / "kernel.so";
  Words sources;
  for (const std::string& text : texts_of(unit)) {
    sources.push_back(folder.path() / concat("source", sources.size(), ".cpp"));
    write_file_atomically(sources.back(), text);
  }

  const Words includes = unit.is_full ? library_flags(unit, folder.path()) : Words();

  const auto run_as = [&](Family family, const Words& more = {}) {
    Words command = compiler;
    command.insert(command.end(), more.begin(), more.end());
    std::ranges::copy(split_words(flags_for(unit, family)), std::back_inserter(command));
    command.insert(command.end(), includes.begin(), includes.end());
    command.insert(command.end(), sources.begin(), sources.end());
    command.insert(command.end(), {"-o", library});
    std::ranges::copy(split_words(kLibraries), std::back_inserter(command));
    try {
      return run_program(command, Words{"LC_ALL=C", "TMPDIR=" + folder.path().string()});
    } catch (const Error& error) {
      throw CompileError(error.what());
    }
  };
  // The name is a good guess at the family, but a wrapper script hides it.
  const bool named_clang = contains(describe_compiler(compiler), "clang");
  Family family = named_clang ? Family::kClang : Family::kGcc;
  Finished run = run_as(family);
  if (refuses_flags(run)) run = run_as(family = named_clang ? Family::kGcc : Family::kClang);

  std::optional<std::string> code = read_file(library);
  if (run.status.value_or(0) != 0 || !code) {
    if (std::string errors = link_errors(run.output, unit); !errors.empty()) {
      throw CompileFailure{std::move(errors)};
    }
    if (!run.output.empty()) throw CompileFailure{run.output};
    throw CompileError(explain(concat(join(compiler, " "), " built nothing, and gave no reason"),
                               "a shared library", concat("exit status ", run.status.value_or(0)),
                               "set CXX to a working g++ or clang++"));
  }
  // Only a warning, but the code would run off the function's end.
  if (contains(run.output, "no return statement in function returning non-void") ||
      contains(run.output, "non-void function does not return a value [")) {
    // The sanitizer's handler is not linked, so this builds only if nothing calls the function.
    if (run_as(family, {"-fsanitize=return"}).status != 0) throw CompileFailure{run.output};
  }
  return {.code = std::move(*code), .log = std::move(run.output)};
}

}  // namespace cukiln::detail
