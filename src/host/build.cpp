#include "host/build.h"

#include <chrono>
#include <functional>

#include "backend/cpu/host_compiler.h"
#include "backend/dump.h"
#include "cache/cache.h"
#include "cukiln/error.h"
#include "host/compiler_log.h"
#include "host/side_by_side.h"
#include "support/files.h"
#include "support/log.h"
#include "support/processor.h"
#include "support/shared_library.h"
#include "support/subprocess.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

using Words = std::vector<std::string>;

// nvcc lets narrowing in braces pass. Its users pun types, and are seldom optimised.
constexpr std::string_view kCompileFlags =
    "-c -pipe -fPIC -fvisibility=hidden -w -Wno-narrowing -fno-strict-aliasing -fwrapv";
// A name that is only declared must not find libtorch's, whose tensors are not these.
constexpr std::string_view kLinkFlags =
    "-shared -pthread -s -Wl,-z,defs,-Bsymbolic,--build-id=none";

/// Those that prelude/host/linked_launches.h has.
constexpr std::string_view kWrapped =
    "cudaLaunchKernel cudaLaunchKernel_ptsz __cudaLaunchKernel __cudaLaunchKernel_ptsz "
    "cudaLaunchCooperativeKernel cudaLaunchCooperativeKernel_ptsz cudaLaunchKernelExC "
    "cudaLaunchKernelExC_ptsz __cudaGetKernel __cudaRegisterFunction";

/// What follows the objects.
Words link_flags_for(const HostText& text, const HostSettings& settings) {
  Words flags = settings.linked;
  if (text.needs_openmp) flags.emplace_back("-fopenmp");
  if (!settings.linked.empty()) flags.insert(flags.end(), {"-ldl", "-Wl,--disable-new-dtags"});
  for (const std::filesystem::path path : settings.linked)
    flags.insert(flags.end(), {"-Xlinker", "-rpath=" + path.parent_path().string()});
  if (!settings.links_cuda) return flags;
  const std::optional<std::filesystem::path> runtime = loaded_library_path("libcudart.so");
  if (!runtime) {
    throw CompileError(explain("what nvcc built needs CUDA's runtime", "a PyTorch for CUDA",
                               "one that has loaded no libcudart", "install one"));
  }
  flags.push_back(runtime->string());
  for (const std::string_view name : split(kWrapped)) flags.push_back(concat("-Wl,--wrap=", name));
  return flags;
}

/// The one entry under `key`, which `make` gives if the cache lacks it.
std::string cached(const std::string& key, const std::string& label,
                   const std::function<std::string()>& make) {
  std::optional<std::vector<std::string>> entry = read_cache_entry(key);
  std::optional<CacheClaim> claim;
  if (!entry || entry->size() != 1) {
    claim.emplace(key);
    entry = read_cache_entry(key);
  }
  if (entry && entry->size() == 1) {
    log(concat("found ", label, " in the cache"));
    return std::move(entry->front());
  }
  const auto start = std::chrono::steady_clock::now();
  std::string made = make();
  log(concat("compiled ", label, " in ",
             (std::chrono::steady_clock::now() - start) / std::chrono::milliseconds(1), " ms"));
  write_cache_entry(key, {made});
  return made;
}

class Compiler {
 public:
  Compiler(Words command, std::span<const Bundle* const> bundles)
      : command_(std::move(command)), bundles_(bundles) {}

  std::string path_of(std::size_t unit, std::string_view ending) const {
    return folder_.path() / concat(unit, ending);
  }

  std::string compile(const HostUnit& unit, std::size_t index) const {
    write_file_atomically(path_of(index, ".cpp"), unit.text);
    Words words = unit.flags;
    words.push_back(path_of(index, ".cpp"));
    return run(kCompileFlags, words, path_of(index, ".o"));
  }

  /// Returns the bytes of `output`.
  std::string run(std::string_view flags, const Words& more, const std::string& output) const {
    Words command = command_;
    for (const std::string_view flag : split(flags)) command.emplace_back(flag);
    command.insert(command.end(), more.begin(), more.end());
    command.insert(command.end(), {"-o", output});
    const Finished finished =
        run_program(command, Words{"LC_ALL=C", "TMPDIR=" + folder_.path().string()});
    std::optional<std::string> bytes = read_file(output);
    if (finished.status.value_or(0) == 0 && bytes) return std::move(*bytes);
    throw CompileError(concat(
        "the host code does not compile:\n",
        finished.output.empty()
            ? concat(join(command_, " "),
                     " built nothing, and gave no reason; set CXX to a working g++ or clang++")
            : host_errors(finished.output, bundles_)));
  }

 private:
  Words command_;
  std::span<const Bundle* const> bundles_;
  TemporaryFolder folder_;
};

}  // namespace

std::string build_host(const HostText& text, const HostSettings& settings,
                       std::span<const Bundle* const> bundles) {
  const Words command = find_host_compiler();
  const std::string tools =
      concat("host ", describe_compiler(command), processor_identity(), kCompileFlags);
  const Words link_flags = link_flags_for(text, settings);
  Words keys;
  Words files;
  for (const HostUnit& unit : text.units) {
    keys.push_back(
        cache_key(std::vector<std::string_view>{tools, join(unit.flags, " "), unit.text}));
    files.push_back(unit.file);
  }
  const std::string key = cache_key(std::vector<std::string_view>{
      join(keys), kLinkFlags, join(link_flags), key_of_linked(settings)});
  for (const HostUnit& unit : text.units) dump_host_text(unit.file, key, unit.text);
  return cached(key, "the host code of " + join(files), [&] {
    const Compiler compiler(command, bundles);
    Words words(keys.size());
    side_by_side(keys.size(), [&](std::size_t index) {
      const auto compile = [&] { return compiler.compile(text.units[index], index); };
      words[index] = compiler.path_of(index, ".o");
      // With several sources, a change to one leaves the others' objects as they are.
      write_file_atomically(words[index],
                            keys.size() == 1
                                ? compile()
                                : cached(keys[index], "the object of " + files[index], compile));
    });
    words.insert(words.end(), link_flags.begin(), link_flags.end());
    return compiler.run(kLinkFlags, words, compiler.path_of(0, ".so"));
  });
}

std::string build_plain_library(const std::string& text) {
  const Compiler compiler(find_host_compiler(), {});
  compiler.compile({.text = text, .flags = {"-std=c++17", "-O1", "-fno-exceptions"}}, 0);
  return compiler.run(kLinkFlags, {compiler.path_of(0, ".o"), "-Wl,-z,nodelete", "-ldl"},
                      compiler.path_of(0, ".so"));
}

std::string key_of_linked(const HostSettings& settings) {
  std::string key;
  for (const std::string& path : settings.linked) {
    std::error_code error;
    key += concat(path, ' ', std::filesystem::file_size(path, error), ' ',
                  std::filesystem::last_write_time(path, error).time_since_epoch().count(), '\n');
  }
  return key;
}

}  // namespace cukiln::detail
