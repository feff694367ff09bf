#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace cukiln::detail {

/// The latest that this release reads. It covers all that compiled code and cukiln know of each
/// other, as docs/stored-binaries.md lists it.
constexpr int kArchiveVersion = 1;

/// An archive's bytes, by their names. A name has no line end.
using ArchiveEntries = std::map<std::string, std::string>;

std::string write_archive(const ArchiveEntries& entries);

/// Named entries, each with a checksum of its own, so that one can be used without reading the
/// rest.
///
/// ArchiveEntries -> bytes (in a wheel, a tensor or a recipe) -> Archive -> Prebuilt.
class Archive {
 public:
  /// Throws `Error` for one that is damaged or of a later version.
  explicit Archive(std::string_view lasting_bytes);
  /// With a `checksum`, it must be the archive that has it.
  static Archive owning(std::string bytes, std::string_view checksum = {});

  /// Of its index, and so of all that it holds.
  std::string_view checksum() const { return checksum_; }

  /// Throws `Error` unless the entry matches its checksum.
  std::optional<std::string_view> find(std::string_view name) const;
  /// The same, for one that must be there.
  std::string_view at(std::string_view name) const;

 private:
  struct Entry {
    std::string_view checksum;
    std::string_view bytes;
  };

  std::shared_ptr<const std::string> owned_;
  std::string_view checksum_;
  std::unordered_map<std::string_view, Entry> entries_;
};

[[noreturn]] void refuse_damaged_binary(std::string_view why);

}  // namespace cukiln::detail
