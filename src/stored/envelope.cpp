#include "stored/envelope.h"

#include <charconv>

#include "cukiln/error.h"
#include "source/source_limits.h"
#include "support/base64.h"
#include "support/sha256.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::string_view kStart = "cukiln:";

void require_within_limit(std::size_t bytes) {
  if (bytes <= kMaxRecipeBytes) return;
  throw Error(explain("a kernel's recipe is too large",
                      concat("at most ", kMaxRecipeBytes >> 20, " MB"), concat(bytes, " bytes"),
                      "link only the objects that the kernel needs"));
}

/// Takes the text up to the next colon off `rest`.
std::string_view take_field(std::string_view& rest) {
  const std::string_view field = rest.substr(0, rest.find(':'));
  rest.remove_prefix(std::min(field.size() + 1, rest.size()));
  return field;
}

std::string take_document(std::string_view& rest) {
  std::optional<std::string> document = decode_base64(take_field(rest));
  if (!document) refuse_damaged("a part that is not base64");
  return std::move(*document);
}

}  // namespace

void refuse_damaged(std::string_view why) {
  throw Error(explain("a stored kernel is damaged", "the recipe that cukiln wrote", why,
                      "restore the file from a copy, or save the model again"));
}

// The parser's own hook for this makes its time grow with the square of an array's length.
void require_modest_json(std::string_view document) {
  std::size_t depth = 0;
  std::size_t values = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < document.size(); ++at) {
    const char c = document[at];
    if (c == '\\') ++at;
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    const bool opens = c == '[' || c == '{';
    if ((c == ']' || c == '}') && depth > 0) --depth;
    if (opens && ++depth > kMaxNesting) refuse_damaged("JSON that is nested too deeply");
    if ((opens || c == ',') && ++values > kMaxTokens) refuse_damaged("JSON with too many values");
  }
}

std::string seal(const RecipeParts& parts) {
  std::string body = concat(encode_base64(parts.module), ':', encode_base64(parts.kernel), ':',
                            encode_base64(parts.launch));
  if (!parts.binaries.empty()) body += ':' + encode_base64(parts.binaries);
  std::string recipe = concat(kStart, parts.version, ':', sha256(body), ':', body);
  require_within_limit(recipe.size());
  return recipe;
}

RecipeParts unseal(std::string_view recipe) {
  require_within_limit(recipe.size());
  if (!recipe.starts_with(kStart)) refuse_damaged("text that does not start with 'cukiln:'");
  std::string_view rest = recipe.substr(kStart.size());
  const std::string_view digits = take_field(rest);
  int version = 0;
  const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), version).ptr;
  if (version < 1 || end != digits.data() + digits.size()) refuse_damaged("one with no version");
  if (version > kFormatVersion) {
    throw Error(explain("a stored kernel is from a newer cukiln",
                        concat("format version ", kFormatVersion), concat("version ", version),
                        "pip install --upgrade cukiln"));
  }
  const std::string_view checksum = take_field(rest);
  if (checksum != sha256(rest)) refuse_damaged("one that does not match its checksum");
  RecipeParts parts{.version = version};
  parts.module = take_document(rest);
  parts.kernel = take_document(rest);
  parts.launch = take_document(rest);
  parts.binaries = take_document(rest);
  return parts;
}

}  // namespace cukiln::detail
