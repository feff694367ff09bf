#include "host/size_fit.h"

#include <algorithm>

namespace cukiln::detail {
namespace {

using Indices = std::vector<std::size_t>;

/// More than any block's count of elements, so that a count of blocks is seen to grow.
constexpr std::int64_t kFar = std::int64_t{1} << 17;
constexpr int kMostRounds = 24;

class Fitter {
 public:
  Fitter(const Lengths& example, const Lengths& sizes, std::int64_t growth, const SizeTrial& trial)
      : example_(example),
        sizes_(sizes),
        growth_(std::max<std::int64_t>(growth, 3)),
        trial_(trial) {}

  SizeFit finish() {
    explore();
    for (int round = 0; round < kMostRounds; ++round) {
      fit_all();
      if (holds_at_steps()) return fit_;
    }
    for (std::size_t index = 0; index < example_.size(); ++index) fit_.pinned.insert(index);
    fit_all();
    return fit_;
  }

 private:
  /// Null where it missed.
  const Lengths* attempt(const Lengths& variables) {
    if (variables == example_) return &sizes_;
    auto found = tried_.find(variables);
    if (found == tried_.end()) {
      found = tried_.emplace(variables, trial_(variables)).first;
      const Miss* miss = std::get_if<Miss>(&found->second);
      if (miss != nullptr && *miss == Miss::kOtherResult && !is_ruled_out(variables)) {
        for (std::size_t index = 0; index < variables.size(); ++index) {
          if (variables[index] != example_[index]) fit_.pinned.insert(index);
        }
      }
    }
    return std::get_if<Lengths>(&found->second);
  }

  bool is_ruled_out(const Lengths& variables) const {
    return std::ranges::any_of(fit_.pinned,
                               [&](std::size_t at) { return variables[at] != example_[at]; }) ||
           std::ranges::any_of(
               fit_.least, [&](const auto& each) { return variables[each.first] < each.second; });
  }

  std::int64_t far_factor(std::int64_t value) const {
    return std::clamp<std::int64_t>(kFar / std::max<std::int64_t>(std::abs(value), 1), 3, growth_);
  }

  /// Multiples suit code that wants a size to be divisible, and keep the group's ratios.
  bool move(const Indices& group) {
    const auto with = [&](std::int64_t factor, std::int64_t divisor, std::int64_t more) {
      Lengths variables = example_;
      for (const std::size_t index : group) {
        variables[index] = variables[index] * factor / divisor + more;
        // PyTorch compiles again for a size of 0 or 1.
        if (example_[index] > 1 && variables[index] < 2) return false;
      }
      return variables != example_ && !is_ruled_out(variables) && attempt(variables) != nullptr;
    };
    bool moved = with(2, 1, 0);
    moved |= with(1, 1, 1);
    if (!moved && group.size() > 1) return false;
    for (const std::int64_t more : {2, 3, -1, 64}) moved |= with(1, 1, more);
    moved |= with(1, 2, 0);
    if (!moved) return false;
    with(3, 1, 0);
    // A size that is capped shows only far below.
    for (const std::int64_t divisor : {8, 64}) with(1, divisor, 0);
    with(0, 1, 2);
    // A loop over a size may take too long for the farthest.
    for (std::int64_t factor = far_factor(example_[group[0]]); factor > 3 && !with(factor, 1, 0);)
      factor /= 8;
    groups_.push_back(group);
    return true;
  }

  void explore() {
    Indices stuck;
    for (std::size_t index = 0; index < example_.size(); ++index) {
      if (std::abs(example_[index]) > kFar * kFar || !move({index})) stuck.push_back(index);
    }
    // Host code may check one against another.
    std::set<std::size_t> freed;
    const auto free = [&](const Indices& group) {
      const auto is_free = [&](std::size_t index) { return freed.contains(index); };
      if (group.size() > 1 && !std::ranges::all_of(group, is_free) && move(group))
        freed.insert(group.begin(), group.end());
    };
    for (const std::size_t first : stuck) {
      Indices equal = stuck;
      std::erase_if(equal, [&](std::size_t other) { return example_[other] != example_[first]; });
      free(equal);
      for (const std::size_t second : stuck) {
        if (first < second) free({first, second});
      }
    }
    free(stuck);
    for (const std::size_t index : stuck) {
      if (!freed.contains(index)) fit_.pinned.insert(index);
    }
    // A sum and a product differ only where several move at once.
    for (std::size_t at = 0; groups_.size() > 1 && at < groups_.size(); ++at) {
      Lengths variables = example_;
      for (const std::size_t index : groups_[at]) variables[index] *= 2;
      for (const std::size_t index : groups_[(at + 1) % groups_.size()]) variables[index] *= 3;
      if (!is_ruled_out(variables)) attempt(variables);
    }
  }

  std::vector<Sample> samples_of(std::size_t size) const {
    std::vector<Sample> samples = {{&example_, sizes_[size]}};
    for (const auto& [variables, outcome] : tried_) {
      const Lengths* sizes = std::get_if<Lengths>(&outcome);
      if (sizes != nullptr && !is_ruled_out(variables))
        samples.push_back({&variables, sizes->at(size)});
    }
    return samples;
  }

  /// Looks for the lowest bound on one variable that lets a formula fit.
  bool bound_from_below(const std::vector<Sample>& samples) {
    for (const std::size_t index : moving_variables(samples)) {
      const auto value = [&](const Sample& each) { return (*each.variables)[index]; };
      const auto lowest = [&](const std::vector<Sample>& all) {
        return value(std::ranges::min(all, {}, value));
      };
      for (std::vector<Sample> kept = samples; lowest(kept) < example_[index];) {
        std::erase_if(kept,
                      [&, low = lowest(kept)](const Sample& each) { return value(each) == low; });
        if (!find_formula(kept)) continue;
        fit_.least[index] = lowest(kept);
        return true;
      }
    }
    return false;
  }

  /// Where nothing fits, it pins variables from the last, as those are the ints among the
  /// arguments.
  void fit_all() {
    fit_.formulas.clear();
    while (fit_.formulas.size() < sizes_.size()) {
      const std::vector<Sample> samples = samples_of(fit_.formulas.size());
      if (std::optional<Formula> formula = find_formula(samples)) {
        fit_.formulas.push_back(std::move(*formula));
      } else if (!bound_from_below(samples)) {
        fit_.pinned.insert(moving_variables(samples).back());
      }
    }
  }

  void try_step(const Formula& formula, std::size_t index, std::int64_t start, int direction) {
    Lengths variables = example_;
    std::int64_t& moved = variables[index] = start;
    const std::optional<std::int64_t> before = formula.at(variables);
    for (; formula.at(variables) == before; moved += direction) {
      if (moved + direction < 2 || std::abs(moved - start) > kFar) return;
    }
    attempt(variables);
    moved -= direction;
    attempt(variables);
  }

  /// Tries both sides of a place where each rounded formula steps: below, above, and far above.
  bool holds_at_steps() {
    const std::size_t pinned = fit_.pinned.size();
    bool holds = true;
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      const Formula& formula = fit_.formulas[size];
      if (!formula.divides()) continue;
      for (const std::size_t index : moving_variables(samples_of(size))) {
        const std::int64_t own = example_[index];
        try_step(formula, index, own, -1);
        try_step(formula, index, own, 1);
        try_step(formula, index, own * (far_factor(own) / 2), 1);
      }
    }
    for (std::size_t size = 0; size < sizes_.size(); ++size) {
      for (const Sample& each : samples_of(size))
        holds &= fit_.formulas[size].at(*each.variables) == each.value;
    }
    return holds && pinned == fit_.pinned.size();
  }

  const Lengths& example_;
  const Lengths& sizes_;
  std::int64_t growth_;
  const SizeTrial& trial_;
  std::map<Lengths, std::variant<Lengths, Miss>> tried_;
  /// Each set of variables that could be moved together.
  std::vector<Indices> groups_;
  SizeFit fit_;
};

}  // namespace

SizeFit fit_sizes(const Lengths& example, const Lengths& sizes, std::int64_t growth,
                  const SizeTrial& trial) {
  return Fitter(example, sizes, growth, trial).finish();
}

}  // namespace cukiln::detail
