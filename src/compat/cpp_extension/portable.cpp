#include "compat/cpp_extension/portable.h"

#include <algorithm>
#include <filesystem>

#include "cukiln/error.h"
#include "host/build.h"
#include "source/lexer.h"
#include "source/prelude.h"
#include "stored/ahead.h"
#include "stored/binaries.h"
#include "stored/documents.h"
#include "stored/host_binary.h"
#include "support/files.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::string_view kSources = "sources";
constexpr std::string_view kSettings = "settings";
constexpr std::string_view kLinked = "linked";

/// Inside the assembler's quotes, inside those of C++. No character of it can end either.
std::string escaped(std::string_view path) {
  std::string text;
  for (const char each : path) {
    const unsigned code = static_cast<unsigned char>(each);
    text += concat("\\\\", code / 64, code / 8 % 8, code % 8);
  }
  return text;
}

void require_identifier(const std::string& name) {
  const std::vector<Token> tokens = lex(name);
  if (tokens.size() == 1 && tokens[0].is_identifier() && tokens[0].text == name) return;
  throw ArgumentError(explain("Python could not import the extension",
                              "a name that is an identifier", concat('\'', name, '\''),
                              "rename it"));
}

}  // namespace

std::string write_portable(const HostLibrary& library, const std::string& name, bool has_operators,
                           std::span<const Target> targets) {
  require_identifier(name);
  const HostCode& code = *library.code();
  build_ahead(library, targets);
  ArchiveEntries entries = entries_for(*code.origin, targets, true);
  add_host_binary(entries, code);
  entries[std::string(kSources)] = write_module(code.origin->bundle(), {}, "");
  entries[std::string(kSettings)] = write_host_settings(code.settings);
  std::string& linked = entries[std::string(kLinked)];
  for (const std::filesystem::path path : code.settings.linked)
    linked += path.filename().string() + '\n';

  const TemporaryFolder folder;
  const std::filesystem::path archive = folder.path() / "archive";
  write_file_atomically(archive, write_archive(entries));
  return build_plain_library(concat("#define CUKILN_INIT PyInit_", name, "\n#define CUKILN_NAME \"",
                                    name, "\"\n#define CUKILN_ARCHIVE \"",
                                    escaped(archive.string()), "\"\n#define CUKILN_HAS_OPERATORS ",
                                    has_operators ? 1 : 0, '\n', prelude_file("wheel/loader.h")));
}

StoredLibrary read_portable(std::string_view archive) {
  const auto opened = std::make_shared<const Archive>(archive);
  StoredLibrary stored{
      std::make_shared<ModuleState>([opened] { return read_bundle(opened->at(kSources)); }),
      read_host_settings(opened->at(kSettings))};
  for (const std::string_view name : split(opened->at(kLinked), "\n"))
    stored.settings.linked.emplace_back(name);
  add_binaries(*stored.module, *opened);
  return stored;
}

}  // namespace cukiln::detail
