#include "compat/cpp_extension/host_flags.h"

#include "cukiln/error.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

[[noreturn]] void refuse(std::string_view flag) {
  throw CompileError(concat(
      "a build with no nvcc cannot apply the flag ", flag, "\n  fix:      ",
      flag.starts_with("-l")
          ? "name that library's folder with -L, or give its path; a wheel needs a static one"
          : "leave it out, or build with nvcc"));
}

/// A bundle reads a `-D` as nvcc does, to which a comma starts another macro.
std::string with_plain_commas(std::string_view definition) {
  std::string text;
  for (const char each : definition)
    text += each == ',' ? std::string("\\,") : std::string(1, each);
  return text;
}

/// Returns whether its value is the next word.
bool add_cxx_flag(std::string_view flag, ExtensionFlags& out) {
  if (matches_any(flag, {"-D*", "-U*", "-I*", "-isystem", "-std=*"})) {
    out.bundle.emplace_back(flag);
    return is_one_of(flag, {"-D", "-U", "-I", "-isystem"});
  }
  // These would change what cukiln's headers need, or bring in a library or a file.
  if (matches_any(flag, {"-fno-exceptions", "-fno-rtti", "-fsanitize*", "-fplugin*", "-fprofile*",
                         "-fpack-struct*", "-fshort-*", "-Wl,*", "-Wp,*"}))
    refuse(flag);
  if (matches_any(flag, {"-flto*", "-static-lib*"})) return false;
  if (matches_any(flag, {"--fast-math", "--openmp", "--no-strict-aliasing"})) {
    out.host.push_back(concat("-f", flag.substr(2)));
  } else if (matches_any(flag, {"-O*", "-f*", "-m*", "-pthread"})) {
    out.host.emplace_back(flag);
  } else if (!matches_any(flag, {"-W*", "-w", "-g*", "-pedantic", "-pipe", "-l*", "-L*"})) {
    refuse(flag);
  }
  return false;
}

}  // namespace

ExtensionFlags sort_cxx_flags(std::span<const std::string> flags) {
  ExtensionFlags out;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    const bool is_define = flags[at].starts_with("-D");
    if (add_cxx_flag(flags[at], out) && ++at < flags.size()) out.bundle.push_back(flags[at]);
    if (is_define) out.bundle.back() = with_plain_commas(out.bundle.back());
  }
  return out;
}

ExtensionFlags sort_nvcc_flags(std::span<const std::string> flags) {
  ExtensionFlags out;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    const std::string_view flag = flags[at];
    const std::string_view name = flag.substr(0, flag.find('='));
    if (is_one_of(name, {"-ccbin", "--compiler-bindir", "-default-stream", "--default-stream"}))
      refuse(flag);
    if (!is_one_of(name, {"-Xcompiler", "--compiler-options"})) {
      if (flag.starts_with("-X") && name == flag && at + 1 < flags.size()) {
        out.bundle.insert(out.bundle.end(), {flags[at], flags[at + 1]});
        ++at;
        continue;
      }
      // To nvcc, the level is the host compiler's alone.
      (flag.starts_with("-O") && flag.size() == 3 ? out.host : out.bundle).emplace_back(flag);
      continue;
    }
    const std::string_view value = name != flag          ? flag.substr(name.size() + 1)
                                   : ++at < flags.size() ? std::string_view(flags[at])
                                                         : "";
    ExtensionFlags given;
    for (const std::string_view each : split(value, ", '\"")) add_cxx_flag(each, given);
    // Kernels would not see such a macro.
    if (!given.bundle.empty()) refuse(concat(name, ' ', value));
    out.host.insert(out.host.end(), given.host.begin(), given.host.end());
  }
  return out;
}

void require_needless_link_flags(std::span<const std::string> flags) {
  // A name that is only in one of CUDA's libraries, or of PyTorch's, does not compile or link.
  for (const std::string& flag : flags) {
    if (!matches_any(flag, {"-L*",
                            "-O*",
                            "-lm",
                            "-lgomp",
                            "-fopenmp",
                            "-pthread",
                            "-lpthread",
                            "-lcuda",
                            "-lcudart",
                            "-lcudadevrt",
                            "-lcublas*",
                            "-lcudnn",
                            "-lcurand",
                            "-lcufft",
                            "-lcusparse",
                            "-ltorch*",
                            "-lc10*",
                            "-lstdc++",
                            "-ldl",
                            "-lrt",
                            "-Wl,-rpath*",
                            "-flto*",
                            "-static-lib*",
                            "-s",
                            "-g*",
                            "-shared",
                            "-fPIC",
                            "-Wl,-O1",
                            "-Wl,--as-needed",
                            "-Wl,--no-as-needed",
                            "-Wl,--no-undefined",
                            "-Wl,--gc-sections"}))
      refuse(flag);
  }
}

}  // namespace cukiln::detail
