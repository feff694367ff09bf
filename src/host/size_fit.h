#pragma once

#include <functional>
#include <map>
#include <set>
#include <variant>

#include "host/formula.h"

namespace cukiln::detail {

/// A trial that gave no sizes: host code refused its values, or returned another kind of result.
enum class Miss : bool { kRefused, kOtherResult };

/// Calls the host function for these values of the variables, and gives the sizes in its result.
using SizeTrial = std::function<std::variant<Lengths, Miss>(const Lengths& variables)>;

/// How the sizes in a host function's result follow from those of its arguments. It is a guess.
struct SizeFit {
  /// One for each size.
  std::vector<Formula> formulas;
  /// The variables that must keep the example's values, for the formulas to hold.
  std::set<std::size_t> pinned;
  /// Those that must not fall below a value, as where C++ rounds a negative quotient up.
  std::map<std::size_t, std::int64_t> least;
};

/// Tries other values than the `example`'s, which gives `sizes`. None is over `growth` times its
/// own.
SizeFit fit_sizes(const Lengths& example, const Lengths& sizes, std::int64_t growth,
                  const SizeTrial& trial);

}  // namespace cukiln::detail
