#include "source/flags.h"

#include <optional>

#include "cukiln/error.h"
#include "source/flag_table.h"
#include "source/lexer.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

struct Flag {
  KnownFlag known;
  std::optional<std::string> value;
};

/// Reads `-Dname`, `--name=value` and `-name value`.
std::optional<Flag> split_flag(std::string_view text) {
  const std::size_t dashes = std::min(text.find_first_not_of('-'), text.size());
  const std::string_view rest = text.substr(dashes);
  if (dashes == 0 || rest.empty()) return std::nullopt;
  std::size_t end = std::min(rest.find_first_of("= "), rest.size());
  std::optional<KnownFlag> known = find_flag(rest.substr(0, end));
  if (!known && dashes == 1 && contains("DUILlOt", rest.substr(0, 1)))
    known = find_flag(rest.substr(0, end = 1));
  // nvcc passes these on to the host compiler.
  if (!known && matches_any(rest, {"W*", "expt-*", "forward-unknown-*"})) known = KnownFlag();
  if (!known || end == rest.size()) return known ? std::optional(Flag{*known}) : std::nullopt;
  const bool separated = rest[end] == '=' || rest[end] == ' ';
  return Flag{*known, std::string(trim(rest.substr(end + (separated ? 1 : 0))))};
}

[[noreturn]] void refuse(std::string_view flag, std::string_view expected, std::string_view fix) {
  throw ArgumentError(explain("flags= holds a flag that cukiln cannot use", expected,
                              concat('\'', flag, '\''), fix));
}

/// nvcc splits a value at each comma that no backslash or quotes protect. NVRTC does not, so a
/// comma stays where what follows it could be no macro of its own.
std::vector<std::string> split_defines(std::string_view list) {
  std::vector<std::string> items(1);
  int depth = 0;
  bool is_quoted = false;
  for (std::size_t at = 0; at < list.size(); ++at) {
    const std::string_view rest = list.substr(at + 1);
    if (list[at] == '\\' && rest.starts_with(',')) {
      items.back() += list[++at];
      continue;
    }
    is_quoted ^= list[at] == '"';
    if (contains("(<{", list.substr(at, 1))) ++depth;
    if (contains(")>}", list.substr(at, 1))) --depth;
    const bool ends = list[at] == ',' && depth <= 0 && !is_quoted &&
                      is_identifier(rest.substr(0, rest.find_first_of("=,")));
    ends ? void(items.emplace_back()) : void(items.back() += list[at]);
  }
  return items;
}

void add_define(Flags& out, std::string_view definition) {
  const std::size_t sign = definition.find('=');
  out.directives += sign == std::string_view::npos
                        ? define_line(definition, "1")
                        : define_line(definition.substr(0, sign), definition.substr(sign + 1));
}

void add_ptxas_options(Flags& out, std::string_view options) {
  for (const std::string_view option : split(options, ",")) {
    if (!is_one_of(option, {"-v", "--verbose"}))
      out.compiler.push_back(concat("--ptxas-options=", option));
  }
}

/// Only an architecture with a suffix changes a kernel, as the device settles the rest.
void add_architectures(Flags& out, std::string_view list) {
  for (const std::string_view word : split(list, "=,[]\"' ")) {
    if (!matches_any(word, {"sm_*", "compute_*", "lto_*"}) ||
        !contains("af", word.substr(word.size() - 1)))
      continue;
    const std::string flag = concat(kArchitectureFlag, "sm", word.substr(word.find('_')));
    if (std::ranges::count(out.compiler, flag) == 0) out.compiler.push_back(flag);
  }
}

/// The host compiler preprocesses device code too, and nvcc lays types out as it does.
void add_host_options(Flags& out, std::string_view list) {
  constexpr std::string_view kSystem = "-isystem";
  std::vector<std::string> macros;
  std::string_view previous;
  for (const std::string_view option : split(list, ", '\"")) {
    if (matches_any(option, {"-funsigned-char", "-fno-signed-char", "-fshort-*", "-fpack-struct*",
                             "-include", "-imacros"}))
      refuse(option, "a flag of the host compiler that leaves kernels alone",
             "it would change their types or macros; say that in the source");
    const bool is_value = !macros.empty() && macros.back().size() == 2;
    if (is_value || matches_any(option, {"-D*", "-U*", "-I*"})) macros.emplace_back(option);
    if (previous == kSystem) out.system_dirs.emplace_back(option);
    if (option.starts_with(kSystem) && option != kSystem)
      out.system_dirs.emplace_back(option.substr(kSystem.size()));
    previous = option;
  }
  const Flags given = read_flags(macros);
  out.directives += given.directives;
  out.include_dirs.insert(out.include_dirs.end(), given.include_dirs.begin(),
                          given.include_dirs.end());
}

/// `-O` may stand with no number.
bool is_bare_level(std::span<const std::string> flags, std::size_t at) {
  return trim(flags[at]) == "-O" && (at + 1 == flags.size() || flags[at + 1].starts_with('-'));
}

/// As in "-O3 --use_fast_math", given as one string.
bool holds_another_flag(const KnownFlag& flag, std::string_view value) {
  if (flag.name.ends_with("-options") || flag.name.starts_with('X')) return false;
  if (is_one_of(flag.name, {"define-macro", "include-path", "system-include"}))
    return contains(value, " -D") || contains(value, " -I");
  return contains(value, " -") || (!flag.takes_value && value.starts_with('-'));
}

/// Returns whether the value is one that the flag takes.
bool add(Flags& out, std::string_view name, const std::string& value) {
  if (name == "define-macro") {
    for (const std::string& each : split_defines(value)) add_define(out, each);
  } else if (name == "undefine-macro") {
    for (const std::string_view macro : split(value, ","))
      out.directives += concat("#undef ", macro, '\n');
    return std::ranges::all_of(split(value, ","), is_identifier);
  } else if (is_one_of(name, {"include-path", "system-include"})) {
    // A folder may have a comma in its name.
    auto& folders = name == "include-path" ? out.include_dirs : out.system_dirs;
    folders.emplace_back(value);
    if (contains(value, ",")) std::ranges::copy(split(value, ","), std::back_inserter(folders));
  } else if (name == "std") {
    out.standard = contains(value, "++2") ? 20 : 17;
    return matches_any(value, {"c++*", "gnu++*"});
  } else if (name == "ptxas-options") {
    add_ptxas_options(out, value);
  } else if (name == "compiler-options") {
    add_host_options(out, value);
  } else if (is_one_of(name, {"gpu-architecture", "gpu-code", "generate-code"})) {
    add_architectures(out, value);
  } else if (name == "expt-relaxed-constexpr" || name == "extended-lambda") {
    add_define(out, name == "extended-lambda" ? "__CUDACC_EXTENDED_LAMBDA__"
                                              : "__CUDACC_RELAXED_CONSTEXPR__");
  } else if (is_one_of(name, {"relocatable-device-code", "device-c", "dlink-time-opt"})) {
    // cukiln links a kernel where it needs that, but a source may ask whether it can be.
    if (value != "false") add_define(out, "__CUDACC_RDC__");
  } else if (name == "extensible-whole-program") {
    add_define(out, "__CUDACC_EWP__");
  } else if (name == "default-stream") {
    if (value == "per-thread") add_define(out, "CUDA_API_PER_THREAD_DEFAULT_STREAM");
  } else if (is_one_of(name,
                       {"use_fast_math", "generate-line-info", "device-debug", "disable-warnings",
                        "restrict", "extra-device-vectorization", "device-int128"})) {
    out.compiler.push_back(concat("--", name));
  } else if (matches_any(name, {"ftz", "fmad", "prec-*", "maxrregcount", "diag-*", "dopt",
                                "Ofast-compile"})) {
    out.compiler.push_back(concat("--", name, '=', value));
    return !matches_any(name, {"ftz", "fmad", "prec-*"}) || value == "true" || value == "false";
  }
  return true;
}

}  // namespace

std::string define_line(std::string_view name, std::string_view value) {
  const std::string line = concat("#define ", name, ' ', value, '\n');
  // A second line or an open comment would swallow the source.
  const std::string probe = line + "end";
  const std::vector<Token> tokens = lex(probe);
  const bool one_line = line.find_first_of(std::string_view("\n\r\0", 3)) == line.size() - 1 &&
                        tokens.back().is("end") && tokens.back().starts_line;
  if (!one_line || !is_identifier(name.substr(0, name.find('(')))) {
    throw ArgumentError(explain("a define is not valid", "a macro's name, and a value of one line",
                                concat('\'', name, "' = '", value, '\''),
                                "put longer definitions in the source"));
  }
  return line;
}

std::vector<std::filesystem::path> folders_to_search(const Flags& flags) {
  std::vector<std::filesystem::path> folders;
  for (const std::filesystem::path& folder : flags.include_dirs) {
    const auto is_same = [&](const std::filesystem::path& other) {
      std::error_code error;
      return std::filesystem::equivalent(folder, other, error);
    };
    // A folder that is searched twice would give a header its own `#include_next`.
    if (std::ranges::none_of(flags.system_dirs, is_same) && std::ranges::none_of(folders, is_same))
      folders.push_back(folder);
  }
  folders.insert(folders.end(), flags.system_dirs.begin(), flags.system_dirs.end());
  return folders;
}

Flags read_flags(std::span<const std::string> flags) {
  Flags out;
  Flags host;
  for (std::size_t at = 0; at < flags.size(); ++at) {
    const std::string_view text = trim(flags[at]);
    if (text.empty()) continue;
    std::optional<Flag> flag = split_flag(text);
    if (flag && !flag->known.refusal.empty())
      refuse(text, "a flag that a kernel can be compiled with", flag->known.refusal);
    if (flag && !flag->value && flag->known.takes_value && !is_bare_level(flags, at)) {
      if (++at == flags.size()) refuse(text, "a value after it", "add the value");
      flag->value = flags[at];
    }
    const std::string value = flag ? flag->value.value_or("") : "";
    if (!flag || holds_another_flag(flag->known, value) ||
        !add(flag->known.name == "compiler-options" ? host : out, flag->known.name, value)) {
      refuse(text, "one flag of nvcc or NVRTC, such as --use_fast_math or -DNAME=1",
             "give each flag as a string of its own, or leave this one out");
    }
  }
  // nvcc gives the host compiler those of `-Xcompiler` before its own.
  out.directives.insert(0, host.directives);
  out.include_dirs.insert(out.include_dirs.begin(), host.include_dirs.begin(),
                          host.include_dirs.end());
  out.system_dirs.insert(out.system_dirs.begin(), host.system_dirs.begin(), host.system_dirs.end());
  return out;
}

}  // namespace cukiln::detail
