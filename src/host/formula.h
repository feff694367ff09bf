#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace cukiln::detail {

using Lengths = std::vector<std::int64_t>;

/// How a number follows from some variables.
struct Formula {
  enum class Kind : std::uint8_t { kConstant, kVariable, kSum, kProduct, kFloorQuotient };

  Kind kind = Kind::kConstant;
  /// The constant, or the variable's index.
  std::int64_t value = 0;
  /// The two operands of any other kind.
  std::vector<Formula> parts;

  /// Nothing where it overflows, or divides by zero.
  std::optional<std::int64_t> at(const Lengths& variables) const;
  bool divides() const;
};

/// The variables of one trial, and the number that came out.
struct Sample {
  const Lengths* variables;
  std::int64_t value;
};

/// The variables that differ from those of the first sample wherever the value does.
std::vector<std::size_t> moving_variables(std::span<const Sample> samples);

/// The simplest formula that gives each sample's value: a constant; a product or a small sum of
/// variables, maybe divided and rounded; or a product or a sum of such quotients.
std::optional<Formula> find_formula(std::span<const Sample> samples);

}  // namespace cukiln::detail
