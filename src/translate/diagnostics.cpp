#include "translate/diagnostics.h"

#include <charconv>
#include <optional>

#include "source/encoding.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::size_t kMostErrors = 10;
constexpr std::size_t kMostWarnings = 3;
constexpr std::size_t kLongestLine = 1000;

/// The user's line for a message that starts `file(12): ` or `file:12:`.
std::optional<std::string> quoted_line(std::string_view message, const Bundle& bundle) {
  for (const SourceFile& file : bundle.files) {
    if (!message.starts_with(file.name) || message.size() <= file.name.size() + 1) continue;
    const char separator = message[file.name.size()];
    int number = 0;
    std::from_chars(message.data() + file.name.size() + 1, message.data() + message.size(), number);
    if ((separator == '(' || separator == ':') && number > 0) {
      return concat("    ", number, " | ", line_of(file, number));
    }
  }
  return std::nullopt;
}

bool is_caret(std::string_view line) { return trim(line) == "^"; }

}  // namespace

std::string with_source_lines(std::string_view log, const Bundle& bundle) {
  const std::vector<std::string_view> lines = split(log, "\n");
  std::string out;
  std::size_t errors = 0;
  std::size_t warnings = 0;
  const bool has_errors = contains(log, "error:");
  bool shown = true;
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const std::string_view line = lines[at];
    // NVRTC quotes the line as it got it, after cukiln's edits, with a caret below.
    const bool is_quote = at + 1 < lines.size() && is_caret(lines[at + 1]);
    if (is_quote || is_caret(line) ||
        line.find("detected in the compilation of") != std::string_view::npos)
      continue;
    const bool is_error = line.find("error") != std::string_view::npos && !line.starts_with(' ');
    if (is_error) {
      const bool follows =
          errors > 0 && matches_any(line, {"<template arguments>*", "__nv_name_map*"});
      shown = !follows && ++errors <= kMostErrors;
    }
    // What a library's headers warn of would bury the user's errors.
    if (!is_error && contains(line, "warning") && !line.starts_with(' '))
      shown = !line.starts_with('/') && (!has_errors || ++warnings <= kMostWarnings);
    if (!shown || line.starts_with("Remark: ")) continue;
    out.append(line.substr(0, kLongestLine)).append("\n");
    if (const auto quoted = quoted_line(line, bundle)) out.append(*quoted).append("\n");
  }
  return std::string(trim(decode_source(out)));
}

std::string notes_on_host_code(std::string_view log, const Scan& scan) {
  Names quoted;
  for (const std::string_view line : split(log, "\n")) {
    if (!contains(line, "error") || line.starts_with(' ')) continue;
    const std::vector<std::string_view> parts = split(line, "\"'");
    for (std::size_t at = 1; at < parts.size(); at += 2)
      add_identifiers(quoted, parts[at].substr(0, parts[at].find('(')));
  }
  quoted.erase("operator");
  std::string notes;
  if (contains(log, "incomplete type") && contains(log, "at::Tensor"))
    notes =
        "\nA kernel cannot have a torch::Tensor. Give it a pointer, a cukiln::View or a packed "
        "accessor.";
  for (const std::string& name : quoted) {
    const auto found = scan.reach().left_out.find(name);
    if (found == scan.reach().left_out.end()) continue;
    const Declaration& declaration = scan.declarations[found->second.front()];
    const Location place = scan.source.locate(declaration.names[0]);
    notes += concat('\n', place.file->name, ':', place.line(), ": note: this '", name,
                    "' is host code, and was left out; ",
                    declaration.kind == Declaration::Kind::kVariable
                        ? "make it constexpr or __constant__, or pass it as an argument"
                    : declaration.kind == Declaration::Kind::kType
                        ? "a kernel cannot have a container, a tensor or a handle of the host"
                        : "a kernel can use it only if it is __device__ code");
  }
  return notes;
}

}  // namespace cukiln::detail
