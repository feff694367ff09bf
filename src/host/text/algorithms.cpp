#include "host/text/algorithms.h"

#include <map>

#include "source/directives.h"
#include "source/lexer.h"
#include "source/prelude.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::string_view kFolder = "algorithms/";
constexpr std::string_view kFor = "// for:";

/// Whether a source names the library, and one of the words on the `// for:` lines of its header.
bool needs(const Bundle& bundle, std::string_view library) {
  Names names;
  for (const SourceFile& file : bundle.files) {
    if (contains(file.text, concat(library, "::")) ||
        contains(file.text, concat("namespace ", library)))
      add_identifiers(names, file.text);
  }
  if (names.empty()) return false;
  for (const std::string_view line : split(prelude_file(concat(kFolder, library, ".cuh")), "\n")) {
    if (line.starts_with(kFor) && mentions_any(names, line.substr(kFor.size()))) return true;
  }
  return false;
}

std::vector<std::string> includes_of(const SourceFile& file) {
  std::vector<std::string> spellings;
  const std::vector<Token> tokens = lex(file.text);
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    if (!tokens[at].is("include") || !starts_directive(tokens[at - 1])) continue;
    const std::span<const Token> rest = std::span(tokens).subspan(at + 1);
    if (std::optional<std::string> spelling = header_spelling(rest.first(line_length(rest))))
      spellings.push_back(std::move(*spelling));
  }
  return spellings;
}

class Adder {
 public:
  explicit Adder(Bundle& bundle) : files_(bundle.files) {}

  /// What stands for `spelling`: that header itself, and then ours.
  std::size_t wrapper_for(const std::string& spelling, std::string_view library) {
    const auto [known, is_new] = indices_.try_emplace(spelling, files_.size());
    if (is_new) {
      const std::string own = concat('"', library, ".cuh\"");
      SourceFile& file =
          files_.emplace_back(SourceFile{concat("<cukiln>/with/", files_.size()),
                                         concat("#include ", spelling, "\n#include ", own, '\n')});
      file.includes[own] = header(own);
    }
    return known->second;
  }

 private:
  std::size_t header(const std::string& spelling) {
    const std::string name = concat(kFolder, header_name(spelling));
    const auto [known, is_new] = indices_.try_emplace(name, files_.size());
    if (!is_new) return known->second;
    SourceFile& file =
        files_.emplace_back(SourceFile{"<cukiln>/" + name, std::string(prelude_file(name))});
    for (const std::string& inner : includes_of(file)) {
      if (inner.starts_with('"')) file.includes[inner] = header(inner);
    }
    return known->second;
  }

  std::deque<SourceFile>& files_;
  std::map<std::string, std::size_t> indices_;
};

}  // namespace

bool uses_algorithms(const Bundle& bundle) {
  return needs(bundle, "cub") || needs(bundle, "thrust");
}

void add_algorithms(Bundle& bundle) {
  std::vector<std::string_view> libraries = {"cub", "thrust"};
  std::erase_if(libraries, [&](std::string_view each) { return !needs(bundle, each); });
  Adder adder(bundle);
  for (std::size_t index = 0, count = bundle.files.size(); index < count; ++index) {
    SourceFile& file = bundle.files[index];
    for (const std::string& spelling : includes_of(file)) {
      for (const std::string_view library : libraries) {
        if (header_name(spelling).starts_with(concat(library, '/')) &&
            !file.includes.contains(spelling))
          file.includes[spelling] = adder.wrapper_for(spelling, library);
      }
    }
  }
}

}  // namespace cukiln::detail
