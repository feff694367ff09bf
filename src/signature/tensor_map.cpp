#include "signature/tensor_map.h"

#include <charconv>

#include "signature/form.h"
#include "signature/layout.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::int64_t kAlignment = 16;

bool are_within(const std::vector<std::int64_t>& values, std::int64_t most) {
  return std::ranges::all_of(values, [&](std::int64_t each) { return each >= 1 && each <= most; });
}

std::optional<BrokenRule> find_in_layout(const TensorView& tensor) {
  const auto size = static_cast<std::int64_t>(size_of(tensor.dtype));
  const std::size_t last = tensor.sizes.size() - 1;
  for (std::size_t dimension = last + 1; dimension-- > 0;) {
    const std::int64_t count = tensor.sizes[dimension];
    if (count < 1 || count > std::int64_t{1} << 32) {
      return BrokenRule{"sizes from 1 to 2^32", describe_shape(tensor),
                        "skip the launch for an empty tensor, and reshape a longer one"};
    }
    if (count == 1) continue;
    const std::int64_t stride = stride_of(tensor, dimension);
    if (dimension == last && stride != 1) {
      return BrokenRule{"a last dimension whose elements lie side by side", describe_layout(tensor),
                        "call .contiguous(), or permute the tensor and the box alike"};
    }
    const bool is_in_range = stride >= 0 && stride < (std::int64_t{1} << 40) / size;
    if (dimension != last && (!is_in_range || stride * size % kAlignment != 0)) {
      return BrokenRule{"strides that are multiples of 16 bytes, from 0 and below 2^40",
                        concat(describe_layout(tensor), ", with elements of ", size, " bytes"),
                        concat("allocate rows of a multiple of ", kAlignment / size,
                               " elements, and slice them")};
    }
  }
  const auto excess = reinterpret_cast<std::uintptr_t>(tensor.data) % kAlignment;
  if (excess == 0) return std::nullopt;
  return BrokenRule{"a tensor aligned to 16 bytes",
                    concat("one that starts ", excess, " bytes past that"),
                    "slice it at a multiple of that, or pass a .clone()"};
}

}  // namespace

std::optional<BrokenRule> find_broken_rule(const TensorMap& map) {
  if (map.box.empty() || map.box.size() > kMaxTensorMapRank || !are_within(map.box, 256)) {
    return BrokenRule{"a box of 1 to 5 sizes, each from 1 to 256", as_tuple(map.box),
                      "copy a larger tile in several boxes"};
  }
  if (map.steps.size() != map.box.size() || !are_within(map.steps, 8) || map.steps.back() != 1) {
    return BrokenRule{"a step from 1 to 8 for each size of the box, and 1 for the last",
                      as_tuple(map.steps), "check steps=, or leave it out"};
  }
  if (!is_one_of(std::to_string(map.swizzle), {"0", "32", "64", "128"})) {
    return BrokenRule{"a swizzle of None, 32, 64 or 128", concat(map.swizzle),
                      "give the width of the pattern in bytes"};
  }
  if (!is_one_of(std::to_string(map.l2_promotion), {"0", "64", "128", "256"})) {
    return BrokenRule{"an l2_promotion of None, 64, 128 or 256", concat(map.l2_promotion),
                      "give the size of a request in bytes"};
  }
  return std::nullopt;
}

std::optional<BrokenRule> find_broken_rule(const TensorMap& map, const TensorView& tensor) {
  const auto size = static_cast<std::int64_t>(size_of(tensor.dtype));
  if (size > 8) {
    return BrokenRule{"elements of at most 8 bytes", std::string(name_of(tensor.dtype)),
                      "pass torch.view_as_real() of it"};
  }
  if (tensor.sizes.size() != map.box.size()) {
    return BrokenRule{"one size of the box for each dimension of the tensor",
                      concat("the box ", as_tuple(map.box), " for ", describe_shape(tensor)),
                      "give the box in the order of the tensor's dimensions"};
  }
  const std::int64_t row = map.box.back() * size;
  const auto describe_row = [&] {
    return concat(map.box.back(), " elements of ", name_of(tensor.dtype), ": ", row, " bytes");
  };
  if (row % kAlignment != 0) {
    return BrokenRule{"a box whose rows are a multiple of 16 bytes", describe_row(),
                      concat("make its last size a multiple of ", kAlignment / size)};
  }
  if (map.swizzle != 0 && row > map.swizzle) {
    return BrokenRule{concat("a box whose rows fit the swizzle of ", map.swizzle, " bytes"),
                      describe_row(), concat("make its last size at most ", map.swizzle / size)};
  }
  if (map.fills_nan && (tensor.dtype < DType::kFloat16 || tensor.dtype > DType::kFloat64)) {
    return BrokenRule{"a float of 16 bits or more, as fill=\"nan\" asks",
                      std::string(name_of(tensor.dtype)), "leave fill= out"};
  }
  return find_in_layout(tensor);
}

std::string note_for(const TensorMap& map) {
  return concat(kTensorMapNote, map.swizzle, ' ', map.l2_promotion, ' ', map.fills_nan, ' ',
                join(map.box, " "), ' ', join(map.steps, " "));
}

TensorMap tensor_map_in(std::string_view note) {
  std::vector<std::int64_t> numbers;
  for (const std::string_view word : split(note.substr(1)))
    std::from_chars(word.begin(), word.end(), numbers.emplace_back(-1));
  if (numbers.size() < 3) return {};
  const auto box = numbers.begin() + 3;
  const auto steps = box + (numbers.end() - box) / 2;
  return {{box, steps}, {steps, numbers.end()}, numbers[0], numbers[1], numbers[2] != 0};
}

}  // namespace cukiln::detail
