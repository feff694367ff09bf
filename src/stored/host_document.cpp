#include "stored/host_document.h"

#include "stored/documents.h"
#include "stored/json.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

std::vector<std::string> read_host_flags(const Json& json) {
  auto flags = json.get<std::vector<std::string>>();
  for (const std::string& flag : flags) {
    if (!matches_any(flag, {"-O*", "-f*", "-m*", "-pthread"}) || flag.starts_with("-fplugin"))
      refuse_damaged("a flag that host code is never built with");
  }
  return flags;
}

Json json_of(const HostSettings& settings) {
  return {{"flags", settings.flags},
          {"plain", settings.plain ? Json::parse(write_module(*settings.plain, {}, "")) : Json()},
          {"plain_flags", settings.plain_flags},
          {"finds_openmp", settings.finds_openmp},
          {"offers_functions", settings.offers_functions}};
}

}  // namespace

std::string write_host_settings(const HostSettings& settings) { return dump(json_of(settings)); }

HostSettings read_host_settings(std::string_view document) {
  return read_document(document, [](const Json& json) {
    HostSettings settings{.flags = read_host_flags(json.at("flags")),
                          .plain_flags = read_host_flags(json.at("plain_flags")),
                          .finds_openmp = json.at("finds_openmp").get<bool>(),
                          .offers_functions = json.at("offers_functions").get<bool>()};
    if (!json.at("plain").is_null()) settings.plain = read_bundle(dump(json["plain"]));
    return settings;
  });
}

RecipeParts write_function(const HostCode& code, const std::string& name,
                           const std::string& identity) {
  Json json = json_of(code.settings);
  json["function"] = name;
  return {.module = write_module(code.origin->bundle(), code.origin->globals().values(), identity),
          .kernel = dump(json),
          .version = 2};
}

std::string read_function_name(const RecipeParts& parts) {
  return read_document(parts.kernel,
                       [](const Json& json) { return json.at("function").get<std::string>(); });
}

StoredLibrary read_library(const RecipeParts& parts) {
  return {read_module(parts.module).shared_state(), read_host_settings(parts.kernel)};
}

}  // namespace cukiln::detail
