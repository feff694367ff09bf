#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/build.h"

namespace cukiln::detail {

/// What came compiled with a module: from a wheel, a saved model or a pickle. The module looks here
/// before it does anything that needs a compiler. Any thread may use it.
///
/// Archive -> Prebuilt -> Build (an architecture) -> Program (a device).
/// Each lookup throws `Error` for an entry that is damaged.
class Prebuilt {
 public:
  virtual ~Prebuilt() = default;

  /// One that runs on `target`. `scope` is that of the module which asks.
  virtual std::optional<Build> find_build(std::string_view scope, const Instance& instance,
                                          const Target& target) const = 0;

  /// An entry of any other kind. It lives as long as this does.
  virtual std::optional<std::string_view> find_entry(std::string_view name) const = 0;

  /// Those that it was made for.
  virtual const std::vector<std::string>& architectures() const = 0;
};

}  // namespace cukiln::detail
