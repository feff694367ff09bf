#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// The outer layer of the stored format, which docs/stored-format.md describes.

namespace cukiln::detail {

/// The latest that this release reads.
constexpr int kFormatVersion = 2;
constexpr std::size_t kMaxRecipeBytes = std::size_t{256} << 20;

/// A recipe's three JSON documents. One that it does not have is empty.
struct RecipeParts {
  std::string module;
  std::string kernel;
  std::string launch;
  /// The archive of a pickle that carries binaries.
  std::string binaries;
  /// The first that can say all of this, so that older releases open what they can run rightly.
  int version = 1;
};

/// One line of ASCII: `cukiln:<version>:<checksum>:<module>:<kernel>:<launch>`.
std::string seal(const RecipeParts& parts);

/// Throws `Error` for a recipe that is damaged, too large or of a later version.
RecipeParts unseal(std::string_view recipe);

constexpr std::size_t kIdentityLength = 73;

/// The start of a recipe, up to the end of its checksum, which tells it from all others.
inline std::string_view identity_of(std::string_view recipe) {
  return recipe.substr(0, kIdentityLength);
}

/// Throws `Error` for a document that would take a parser too much stack or memory.
void require_modest_json(std::string_view document);

[[noreturn]] void refuse_damaged(std::string_view why);

}  // namespace cukiln::detail
