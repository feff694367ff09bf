#include "source/header_search.h"

#include <utility>

#include "cukiln/error.h"
#include "source/directives.h"
#include "source/encoding.h"
#include "source/known_headers.h"
#include "source/lexer.h"
#include "source/source_limits.h"
#include "support/files.h"
#include "support/text.h"

namespace cukiln::detail {

namespace fs = std::filesystem;

namespace {

void require_within_limit(std::uintmax_t bytes, std::string_view name) {
  if (bytes <= kMaxSourceBytes) return;
  throw CompileError(
      explain(concat("the source is too large with ", name),
              concat("at most ", kMaxSourceBytes >> 20, " MB of sources and headers"),
              concat(bytes, " bytes"), "split the module, and pass large tables as tensors"));
}

/// A name that can stand between the quotes of a `#line`.
std::string printable(std::string_view name) {
  std::string out = decode_source(name);
  out.pop_back();
  std::ranges::replace_if(
      out, [](char c) { return c == '"' || c == '\\' || (c >= 0 && c < ' '); }, '_');
  return out;
}

}  // namespace

HeaderSearch::HeaderSearch(std::deque<SourceFile>& files,
                           const std::map<std::string, std::string>& headers,
                           std::vector<fs::path> include_dirs)
    : files_(files), include_dirs_(std::move(include_dirs)) {
  for (const auto& [name, text] : headers) headers_[fs::path(name).lexically_normal()] = text;
}

std::size_t HeaderSearch::add(std::string_view name, std::string_view bytes, Origin origin) {
  require_within_limit(total_bytes_ += bytes.size(), name);
  std::string unique = printable(name);
  if (const int uses = ++name_uses_[unique]; uses > 1) unique += concat('#', uses);
  files_.push_back({.name = std::move(unique), .text = decode_source(bytes)});
  if (!origin.path.empty()) known_[{origin.on_disk, origin.path}] = files_.size() - 1;
  origins_.push_back(std::move(origin));
  return files_.size() - 1;
}

std::size_t HeaderSearch::add_text(std::string_view name, std::string_view text) {
  return add(name, text, {});
}

std::size_t HeaderSearch::add_path(const fs::path& path) {
  if (const auto index = find_on_disk(path)) return *index;
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  throw CompileError(explain(concat("cannot read ", path.string()), "a source file",
                             concat(fs::is_directory(path, error) ? "a folder" : "no readable file",
                                    " at ", absolute.string()),
                             contains(path.string(), "__global__")
                                 ? "for a source's text, use module()"
                                 : "check the path: a relative one starts at the current folder"));
}

std::optional<std::size_t> HeaderSearch::find_given(const fs::path& name) {
  const auto given = headers_.find(name.lexically_normal());
  if (given == headers_.end()) return std::nullopt;
  if (const auto known = known_.find({false, given->first}); known != known_.end()) {
    return known->second;
  }
  const fs::path shown = given->first.is_absolute() ? given->first.filename() : given->first;
  return add(shown.string(), given->second, {given->first, false});
}

std::optional<std::size_t> HeaderSearch::find_on_disk(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return std::nullopt;
  // A linked file's own includes are looked for beside the link, as compilers do.
  const fs::path real =
      fs::canonical(fs::absolute(path, error).parent_path(), error) / path.filename();
  if (const auto known = known_.find({true, real}); known != known_.end()) return known->second;
  require_within_limit(total_bytes_ + fs::file_size(real, error), path.string());
  const std::optional<std::string> bytes = read_file(real);
  if (!bytes) return std::nullopt;
  return add(path.filename().string(), *bytes, {real, true});
}

std::optional<std::size_t> HeaderSearch::search(std::size_t includer, std::string_view spelling) {
  std::string name(header_name(spelling));
  std::ranges::replace(name, '\\', '/');
  if (spelling.starts_with('"')) {
    const Origin origin = origins_[includer];
    const fs::path beside = origin.path.parent_path() / name;
    if (const auto index = origin.on_disk ? find_on_disk(beside) : find_given(beside)) return index;
  }
  const bool is_next = spelling.starts_with('+');
  if (const auto index = is_next ? std::nullopt : find_given(name)) return index;
  // People put CUDA's and PyTorch's folders among their include folders. Those are not theirs.
  const HeaderKind kind = kind_of_header(name);
  if (kind == HeaderKind::kReplaced || kind == HeaderKind::kToolkit) return std::nullopt;
  if (fs::path(name).is_absolute()) return find_on_disk(name);
  for (const fs::path& folder :
       std::span(include_dirs_).subspan(is_next ? origins_[includer].next_folder : 0)) {
    std::error_code error;
    if (kind == HeaderKind::kStandard && fs::exists(folder / "features.h", error)) continue;
    const std::optional<std::size_t> index = find_on_disk(folder / name);
    if (!index || (is_next && index == includer)) continue;
    origins_[*index].next_folder = static_cast<std::size_t>(&folder - include_dirs_.data()) + 1;
    return index;
  }
  return std::nullopt;
}

std::optional<std::size_t> HeaderSearch::find(std::size_t includer, std::string_view spelling) {
  const std::optional<std::size_t> index = search(includer, spelling);
  if (index) files_[includer].includes.emplace(spelling, *index);
  return index;
}

void HeaderSearch::add_included_headers() {
  for (; scanned_ < files_.size(); ++scanned_) {
    const std::vector<Token> tokens = lex(files_[scanned_].text);
    for (std::size_t at = 1; at < tokens.size(); ++at) {
      const bool is_next = tokens[at].is("include_next");
      const bool include =
          (is_next || tokens[at].is("include")) && starts_directive(tokens[at - 1]);
      const bool asks = tokens[at].is("(") && tokens[at - 1].is("__has_include");
      if (!include && !asks) continue;
      const auto rest =
          std::span(tokens).subspan(at + 1, std::min(kMaxHeaderTokens, tokens.size() - at - 1));
      if (const auto spelling = header_spelling(rest.first(line_length(rest)))) {
        find(scanned_, is_next ? next_spelling(*spelling) : *spelling);
      }
    }
  }
}

std::string HeaderSearch::likely_folder(std::size_t includer, std::string_view spelling) const {
  if (!origins_[includer].on_disk) return {};
  fs::path above = origins_[includer].path;
  for (int level = 0; level < 4; ++level) {
    above = above.parent_path();
    for (const fs::path& folder : {above, above / "include"}) {
      std::error_code error;
      if (fs::is_regular_file(folder / header_name(spelling), error)) return folder.string();
    }
  }
  return {};
}

std::optional<std::string> HeaderSearch::complain(std::size_t includer,
                                                  std::string_view spelling) const {
  constexpr std::string_view kOptions = "include_dirs= (or extra_include_paths=, or -I)";
  const std::string folder = likely_folder(includer, spelling);
  return concat(
      "(searched: ", places(includer, spelling), "); ",
      folder.empty()
          ? concat("add its folder to ", kOptions,
                   ", or its text to headers=. If only host code needs it, pass headers={\"",
                   header_name(spelling), "\": \"\"}")
          : concat("there is one in ", folder, ": add that folder to ", kOptions));
}

std::string HeaderSearch::places(std::size_t includer, std::string_view spelling) const {
  std::vector<std::string> places;
  if (spelling.starts_with('"') && origins_[includer].on_disk) {
    places.push_back(origins_[includer].path.parent_path().string());
  }
  places.emplace_back("headers=");
  for (const fs::path& folder : include_dirs_) places.push_back(folder.string());
  return join(places);
}

}  // namespace cukiln::detail
