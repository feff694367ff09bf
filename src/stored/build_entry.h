#pragma once

#include <string>
#include <string_view>

#include "runtime/build.h"

// One build as an archive's entry: a line of JSON, the code, and the PTX.

namespace cukiln::detail {

std::string name_of_entry(std::string_view arch, std::string_view scope, const Instance& instance);

/// `bundle` is what it was built from.
std::string write_build(const Build& build, const Bundle& bundle);

struct StoredBuild {
  Build build;
  /// Its PTX needs no linking, so the driver of a newer GPU can compile it.
  bool is_whole = false;
};

/// Throws `Error` for one that is damaged.
StoredBuild read_build(std::string_view entry, const Instance& instance, std::string_view arch);

}  // namespace cukiln::detail
