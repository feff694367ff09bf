#pragma once

#include <nlohmann/json.hpp>

#include "stored/envelope.h"
#include "support/base64.h"

namespace cukiln::detail {

using Json = nlohmann::json;

/// Text that is not UTF-8 can only be in a define or a name, where it could not compile anyway.
inline std::string dump(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// The format has whole numbers alone, and the library would convert any other unchecked.
inline void require_no_fractions(const Json& json) {
  if (json.is_number_float()) refuse_damaged("a number that is not an integer of 64 bits");
  if (!json.is_structured()) return;
  for (const Json& item : json) require_no_fractions(item);
}

/// Parses `document` and gives it to `read`. What either finds wrong is reported as damage.
template <typename Read>
auto read_document(std::string_view document, Read read) {
  require_modest_json(document);
  try {
    const Json json = Json::parse(document);
    require_no_fractions(json);
    return read(json);
  } catch (const Json::exception& error) {
    refuse_damaged(error.what());
  }
}

template <typename T>
Json write_optional(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <typename T>
std::optional<T> read_optional(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional<T>(json.get<T>());
}

inline std::string bytes_of(const Json& json) {
  std::optional<std::string> bytes = decode_base64(json.get<std::string>());
  if (!bytes) refuse_damaged("bytes that are not base64");
  return std::move(*bytes);
}

}  // namespace cukiln::detail
