#pragma once

#include <cstddef>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "source/sources.h"
#include "source/surroundings.h"

namespace cukiln::detail {

/// Reads a module's sources, and the user's headers that they include, into one list of files.
class HeaderSearch final : public HeaderFinder {
 public:
  /// `headers` maps names to text. They are found before those in `include_dirs`.
  HeaderSearch(std::deque<SourceFile>& files, const std::map<std::string, std::string>& headers,
               std::vector<std::filesystem::path> include_dirs);

  /// Each of these returns the file's index.
  std::size_t add_text(std::string_view name, std::string_view text);
  std::size_t add_path(const std::filesystem::path& path);

  /// Finds what every `#include` line names, whichever `#if` it is under: that depends on the
  /// device.
  void add_included_headers();

  std::optional<std::size_t> find(std::size_t includer, std::string_view spelling) override;
  std::optional<std::string> complain(std::size_t includer,
                                      std::string_view spelling) const override;

 private:
  struct Origin {
    std::filesystem::path path;
    bool on_disk = false;
    /// Where its `#include_next` starts among the include folders.
    std::size_t next_folder = 0;
  };

  std::size_t add(std::string_view name, std::string_view bytes, Origin origin);
  std::optional<std::size_t> find_given(const std::filesystem::path& name);
  std::optional<std::size_t> find_on_disk(const std::filesystem::path& path);
  std::optional<std::size_t> search(std::size_t includer, std::string_view spelling);

  std::string places(std::size_t includer, std::string_view spelling) const;
  /// A folder near `includer` that holds a header which `find` missed; or nothing.
  std::string likely_folder(std::size_t includer, std::string_view spelling) const;

  std::deque<SourceFile>& files_;
  std::map<std::filesystem::path, std::string_view> headers_;
  std::vector<std::filesystem::path> include_dirs_;
  std::vector<Origin> origins_;
  std::map<std::pair<bool, std::filesystem::path>, std::size_t> known_;
  std::map<std::string, int> name_uses_;
  std::size_t scanned_ = 0;
  std::size_t total_bytes_ = 0;
};

}  // namespace cukiln::detail
