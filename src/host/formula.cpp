#include "host/formula.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

namespace cukiln::detail {
namespace {

using Kind = Formula::Kind;
using Indices = std::vector<std::size_t>;

constexpr std::size_t kMostVariables = 8;
constexpr std::size_t kMostInSum = 4;
/// Past this, a product of two numbers that the search makes could overflow.
constexpr std::int64_t kLargest = std::int64_t{1} << 40;
constexpr std::int64_t kLargestDivisor = std::int64_t{1} << 20;

std::int64_t floor_quotient(std::int64_t a, std::int64_t b) {
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

Formula constant(std::int64_t value) { return {Kind::kConstant, value}; }
Formula variable(std::size_t index) { return {Kind::kVariable, static_cast<std::int64_t>(index)}; }

Formula joined(Kind kind, Formula a, Formula b) {
  const std::int64_t neutral = kind == Kind::kSum ? 0 : 1;
  if (b.kind == Kind::kConstant && b.value == neutral) return a;
  if (a.kind == Kind::kConstant && a.value == neutral && kind != Kind::kFloorQuotient) return b;
  return {kind, 0, {std::move(a), std::move(b)}};
}
Formula operator+(Formula a, Formula b) { return joined(Kind::kSum, std::move(a), std::move(b)); }
Formula operator*(Formula a, Formula b) {
  return joined(Kind::kProduct, std::move(a), std::move(b));
}
Formula operator/(Formula a, Formula b) {
  return joined(Kind::kFloorQuotient, std::move(a), std::move(b));
}

bool fits(const Formula& formula, std::span<const Sample> samples) {
  return std::ranges::all_of(
      samples, [&](const Sample& each) { return formula.at(*each.variables) == each.value; });
}

struct Point {
  std::int64_t x;
  std::int64_t y;

  friend auto operator<=>(const Point&, const Point&) = default;
};

/// The `b` for which `(scale * x + b) / divisor` is each point's `y`. Of several it takes that
/// which rounds up or down, else the middle one, which a further trial narrows fastest.
std::optional<std::int64_t> find_offset(std::span<const Point> points, std::int64_t scale,
                                        std::int64_t divisor) {
  std::int64_t low = std::numeric_limits<std::int64_t>::min();
  std::int64_t high = std::numeric_limits<std::int64_t>::max();
  for (const auto [x, y] : points) {
    low = std::max(low, divisor * y - scale * x);
    high = std::min(high, divisor * (y + 1) - 1 - scale * x);
    if (low > high) return std::nullopt;
  }
  for (const std::int64_t rest : {divisor - 1, std::int64_t{0}}) {
    const std::int64_t offset = floor_quotient(high - rest, divisor) * divisor + rest;
    if (offset >= low) return offset;
  }
  return std::midpoint(low, high);
}

/// Those that the first and the last point allow, the likeliest first.
Lengths divisors_for(std::int64_t run, std::int64_t rise) {
  const std::int64_t low = std::max<std::int64_t>(run / (rise + 1), 1);
  const std::int64_t high = std::min(rise > 1 ? run / (rise - 1) + 1 : 4 * run, kLargestDivisor);
  Lengths divisors;
  for (auto each = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(low)));
       each <= high; each *= 2)
    divisors.push_back(each);
  for (std::int64_t each = low; each <= std::min(high, low + 4096); ++each)
    divisors.push_back(each);
  return divisors;
}

/// `c + m * ((a * inner + b) / d)`, where that fits.
std::optional<Formula> rounded(const Formula& inner, std::span<const Sample> samples,
                               bool divides) {
  std::vector<Point> points;
  for (const Sample& each : samples) {
    const std::optional<std::int64_t> x = inner.at(*each.variables);
    if (!x || std::abs(*x) > kLargest || each.value > kLargest || each.value < -kLargest)
      return std::nullopt;
    points.push_back({*x, each.value});
  }
  std::ranges::sort(points);
  const auto [first_x, first_y] = points.front();
  const std::int64_t run = points.back().x - first_x;
  const std::int64_t rise = points.back().y - first_y;
  if (run == 0 || rise == 0) return std::nullopt;
  if (!divides) {
    if (std::abs(rise / run) > kLargestDivisor) return std::nullopt;
    Formula line = constant(rise / run) * inner + constant(first_y - rise / run * first_x);
    return fits(line, samples) ? std::optional(std::move(line)) : std::nullopt;
  }
  if (!std::ranges::is_sorted(points, {}, &Point::y)) return std::nullopt;
  std::int64_t step = 0;
  for (const Point& point : points) step = std::gcd(step, point.y - first_y);
  for (const std::int64_t multiple : {step, std::int64_t{1}}) {
    const std::int64_t rest = first_y - floor_quotient(first_y, multiple) * multiple;
    std::vector<Point> steps = points;
    for (Point& point : steps) point.y = (point.y - rest) / multiple;
    for (std::int64_t scale = 1; scale <= 8; ++scale) {
      for (const std::int64_t divisor : divisors_for(scale * run, rise / multiple)) {
        if (const std::optional<std::int64_t> offset = find_offset(steps, scale, divisor)) {
          return constant(multiple) *
                     ((constant(scale) * inner + constant(*offset)) / constant(divisor)) +
                 constant(rest);
        }
      }
    }
  }
  return std::nullopt;
}

/// Their products, the shortest first; the square of each; their sums with small factors; and the
/// sums of two products.
std::vector<Formula> combinations_of(const Indices& variables) {
  std::vector<Formula> all;
  for (int count = 1; count <= std::ssize(variables); ++count) {
    for (unsigned set = 1; set < 1U << variables.size(); ++set) {
      if (std::popcount(set) != count) continue;
      Formula product = constant(1);
      for (std::size_t at = 0; at < variables.size(); ++at) {
        if ((set >> at & 1) != 0) product = product * variable(variables[at]);
      }
      all.push_back(product);
    }
  }
  const std::size_t products = all.size();
  for (const std::size_t index : variables) all.push_back(variable(index) * variable(index));
  if (variables.size() < 2 || variables.size() > kMostInSum) return all;
  std::vector<Formula> sums = {constant(0)};
  for (const std::size_t index : variables) {
    std::vector<Formula> longer;
    for (const Formula& sum : sums) {
      for (const std::int64_t factor : {1, -1, 2, -2})
        longer.push_back(sum + constant(factor) * variable(index));
    }
    sums = std::move(longer);
  }
  all.insert(all.end(), sums.begin(), sums.end());
  for (std::size_t first = variables.size(); first < products; ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      for (const std::int64_t factor : {1, -1, 2})
        all.push_back(all[first] + constant(factor) * all[second]);
    }
  }
  return all;
}

/// The samples in which no variable but that differs from the first one's.
std::vector<Sample> samples_along(std::size_t index, std::span<const Sample> samples) {
  std::vector<Sample> own;
  for (const Sample& each : samples) {
    Lengths rest = *each.variables;
    rest[index] = (*samples[0].variables)[index];
    if (rest == *samples[0].variables) own.push_back(each);
  }
  return own;
}

/// A term for each variable, of any number.
std::optional<Formula> summed(const Indices& variables, std::span<const Sample> samples) {
  Formula sum = constant(samples[0].value);
  for (const std::size_t index : variables) {
    const std::optional<Formula> term = find_formula(samples_along(index, samples));
    if (!term) return std::nullopt;
    sum = sum + *term + constant(-samples[0].value);
  }
  return fits(sum, samples) ? std::optional(sum) : std::nullopt;
}

/// A combination of the others over one variable, as where a stride is an argument.
std::optional<Formula> over_variable(const Indices& variables, std::span<const Sample> samples) {
  std::int64_t step = 0;
  for (const Sample& each : samples) step = std::gcd(step, each.value - samples[0].value);
  for (const std::size_t divisor : variables) {
    Indices others = variables;
    std::erase(others, divisor);
    for (const Formula& numerator : combinations_of(others)) {
      for (const std::int64_t offset : {0, -1, 1, -2, -3, 2}) {
        const Formula quotient =
            constant(step) * ((numerator + constant(offset)) / variable(divisor));
        const std::optional<std::int64_t> first = quotient.at(*samples[0].variables);
        Formula formula = quotient + constant(samples[0].value - first.value_or(0));
        if (fits(formula, samples)) return formula;
      }
    }
  }
  return std::nullopt;
}

/// A factor for each variable.
std::optional<Formula> factored(const Indices& variables, std::span<const Sample> samples) {
  Formula product = constant(1);
  for (const std::size_t index : variables) {
    std::vector<Sample> own = samples_along(index, samples);
    std::int64_t common = 0;
    for (const Sample& each : own) common = std::gcd(common, each.value);
    if (common == 0) return std::nullopt;
    for (Sample& each : own) each.value /= common;
    const std::optional<Formula> factor = find_formula(own);
    if (!factor) return std::nullopt;
    product = product * *factor;
  }
  const std::int64_t first = product.at(*samples[0].variables).value_or(0);
  if (first == 0) return std::nullopt;
  product = constant(samples[0].value / first) * product;
  return fits(product, samples) ? std::optional(product) : std::nullopt;
}

}  // namespace

std::optional<std::int64_t> Formula::at(const Lengths& variables) const {
  if (kind == Kind::kConstant) return value;
  if (kind == Kind::kVariable) return variables[static_cast<std::size_t>(value)];
  const std::optional<std::int64_t> a = parts[0].at(variables);
  const std::optional<std::int64_t> b = parts[1].at(variables);
  if (!a || !b) return std::nullopt;
  if (kind == Kind::kFloorQuotient)
    return *b > 0 ? std::optional(floor_quotient(*a, *b)) : std::nullopt;
  std::int64_t result = 0;
  const bool overflows = kind == Kind::kSum ? __builtin_add_overflow(*a, *b, &result)
                                            : __builtin_mul_overflow(*a, *b, &result);
  return overflows ? std::nullopt : std::optional(result);
}

bool Formula::divides() const {
  return kind == Kind::kFloorQuotient || std::ranges::any_of(parts, &Formula::divides);
}

std::vector<std::size_t> moving_variables(std::span<const Sample> samples) {
  const Lengths& first = *samples[0].variables;
  std::vector<Indices> moves;
  for (const Sample& each : samples) {
    if (each.value == samples[0].value) continue;
    Indices& moved = moves.emplace_back();
    for (std::size_t index = 0; index < first.size(); ++index) {
      if ((*each.variables)[index] != first[index]) moved.push_back(index);
    }
  }
  std::ranges::stable_sort(moves, {}, &Indices::size);
  Indices found;
  for (const Indices& moved : moves) {
    // A move of several is no news if one of them is known to matter by itself.
    const auto is_alone = [&](std::size_t index) {
      return std::ranges::count(moves, Indices{index}) != 0;
    };
    if (moved.size() > 1 && std::ranges::any_of(moved, is_alone)) continue;
    for (const std::size_t index : moved) {
      if (std::ranges::count(found, index) == 0) found.push_back(index);
    }
  }
  std::ranges::sort(found);
  return found;
}

std::optional<Formula> find_formula(std::span<const Sample> samples) {
  const Indices variables = moving_variables(samples);
  if (variables.empty()) return constant(samples[0].value);
  if (variables.size() > kMostVariables) return summed(variables, samples);
  const std::vector<Formula> combinations = combinations_of(variables);
  for (const bool divides : {false, true}) {
    for (const Formula& inner : combinations) {
      if (std::optional<Formula> found = rounded(inner, samples, divides)) return found;
    }
  }
  if (variables.size() == 1) return std::nullopt;
  for (const auto way : {factored, summed, over_variable}) {
    if (std::optional<Formula> found = way(variables, samples)) return found;
  }
  return std::nullopt;
}

}  // namespace cukiln::detail
