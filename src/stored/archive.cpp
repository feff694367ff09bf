#include "stored/archive.h"

#include <charconv>

#include "cukiln/error.h"
#include "support/sha256.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::string_view kStart = "cukiln-binaries";

/// Takes the text up to the next `end` off `rest`.
std::string_view take_until(char end, std::string_view& rest) {
  const std::size_t at = rest.find(end);
  if (at == std::string_view::npos) refuse_damaged_binary("an archive that is cut short");
  const std::string_view taken = rest.substr(0, at);
  rest.remove_prefix(at + 1);
  return taken;
}

std::size_t number_in(std::string_view digits) {
  std::size_t number = 0;
  const char* end = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), end, number);
  if (error != std::errc() || stop != end) refuse_damaged_binary("an archive with a bad number");
  return number;
}

std::string_view take_bytes(std::size_t count, std::string_view& rest) {
  if (count > rest.size()) refuse_damaged_binary("an archive that is cut short");
  const std::string_view taken = rest.substr(0, count);
  rest.remove_prefix(count);
  return taken;
}

}  // namespace

void refuse_damaged_binary(std::string_view why) {
  throw Error(explain("a stored binary is damaged", "the bytes that cukiln wrote", why,
                      "install the package again, or restore the file from a copy"));
}

std::string write_archive(const ArchiveEntries& entries) {
  std::string index;
  for (const auto& [name, bytes] : entries)
    index += concat(sha256(bytes), ' ', bytes.size(), ' ', name, '\n');
  std::string archive = concat(kStart, ' ', kArchiveVersion, ' ', CUKILN_VERSION, ' ',
                               sha256(index), ' ', index.size(), '\n', index);
  for (const auto& [name, bytes] : entries) archive += bytes;
  return archive;
}

Archive::Archive(std::string_view lasting_bytes) {
  std::string_view rest = lasting_bytes;
  if (take_until(' ', rest) != kStart) refuse_damaged_binary("something that is no archive");
  const std::size_t version = number_in(take_until(' ', rest));
  const std::string_view writer = take_until(' ', rest).substr(0, 32);
  if (version > kArchiveVersion) {
    throw Error(explain("stored binaries are from a newer cukiln",
                        concat("format version ", kArchiveVersion, ", of cukiln ", CUKILN_VERSION),
                        concat("version ", version, ", of cukiln ", writer),
                        concat("pip install \"cukiln>=", writer, '"')));
  }
  checksum_ = take_until(' ', rest);
  const std::size_t index_bytes = number_in(take_until('\n', rest));
  std::string_view index = take_bytes(index_bytes, rest);
  if (sha256(index) != checksum_)
    refuse_damaged_binary("an index that does not match its checksum");
  while (!index.empty()) {
    const std::string_view checksum = take_until(' ', index);
    const std::size_t size = number_in(take_until(' ', index));
    entries_[take_until('\n', index)] = {checksum, take_bytes(size, rest)};
  }
}

Archive Archive::owning(std::string bytes, std::string_view checksum) {
  auto owned = std::make_shared<const std::string>(std::move(bytes));
  Archive archive(*owned);
  archive.owned_ = std::move(owned);
  if (!checksum.empty() && archive.checksum_ != checksum)
    refuse_damaged_binary("the binaries of other code");
  return archive;
}

std::optional<std::string_view> Archive::find(std::string_view name) const {
  const auto found = entries_.find(name);
  if (found == entries_.end()) return std::nullopt;
  if (sha256(found->second.bytes) != found->second.checksum)
    refuse_damaged_binary(concat("an entry that does not match its checksum: ", name));
  return found->second.bytes;
}

std::string_view Archive::at(std::string_view name) const {
  if (const std::optional<std::string_view> entry = find(name)) return *entry;
  refuse_damaged_binary(concat("an archive with no entry '", name, '\''));
}

}  // namespace cukiln::detail
