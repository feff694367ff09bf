#pragma once

#include <string>

#include "host/library.h"
#include "stored/envelope.h"

namespace cukiln::detail {

/// All that it takes to build a library of host code again.
struct StoredLibrary {
  std::shared_ptr<ModuleState> module;
  HostSettings settings;
};

/// The recipe of a graph's call of the function `name`, but for its plan. `identity` tells apart
/// libraries of one source that must not share their state.
RecipeParts write_function(const HostCode& code, const std::string& name,
                           const std::string& identity);

/// That recipe's function document, without the name.
std::string write_host_settings(const HostSettings& settings);

/// These throw `Error` for documents that are damaged.
HostSettings read_host_settings(std::string_view document);
StoredLibrary read_library(const RecipeParts& parts);
std::string read_function_name(const RecipeParts& parts);

}  // namespace cukiln::detail
