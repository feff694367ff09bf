#include "stored/resolved_launch.h"

#include <limits>
#include <memory>

#include "cukiln/error.h"
#include "runtime/launch_limits.h"
#include "signature/bind_value.h"
#include "signature/layout.h"
#include "stored/envelope.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

using Kind = Operand::Kind;

template <typename T>
const T& input_at(std::span<const T> inputs, std::size_t index) {
  if (index >= inputs.size()) refuse_damaged("a node with fewer inputs than its recipe names");
  return inputs[index];
}

const TensorView& input_for(const Operand& operand, const NodeInputs& inputs) {
  return input_at(operand.kind == Kind::kRead ? inputs.reads : inputs.writes, operand.index);
}

[[noreturn]] void refuse_rank(const RecordedLaunch& launch, const TensorView& tensor,
                              std::size_t dimension) {
  throw ArgumentError(explain(concat(launch.kernel.name(), "(): a tensor has too few dimensions"),
                              concat("one with a dimension ", dimension, ", as when it was traced"),
                              describe_shape(tensor), "pass inputs of the example's rank"));
}

/// The value of a size or an extent.
std::int64_t follow(const RecordedLaunch& launch, const Operand& operand,
                    const NodeInputs& inputs) {
  std::int64_t value = 0;
  if (operand.kind == Kind::kSize) {
    const auto size = static_cast<std::uint64_t>(input_at(inputs.sizes, operand.index));
    value = static_cast<std::int64_t>(operand.negated ? 0 - size : size);
  } else if (const TensorView& tensor = input_for(operand.items[0], inputs); !operand.dimension) {
    value = element_count(tensor);
  } else {
    if (*operand.dimension >= tensor.sizes.size()) refuse_rank(launch, tensor, *operand.dimension);
    value = tensor.sizes[*operand.dimension];
  }
  return operand.divisor == 1 ? value : cdiv(value, operand.divisor);
}

Number number_of(const RecordedLaunch& launch, const Operand& operand, const NodeInputs& inputs) {
  if (operand.kind == Kind::kNumber) return operand.number;
  if (operand.kind == Kind::kSize || operand.kind == Kind::kExtent)
    return follow(launch, operand, inputs);
  if (operand.kind != Kind::kRead) refuse_damaged("a size that is no number");
  const TensorView& tensor = input_at(inputs.reads, operand.index);
  if (const std::optional<Number> number = number_in(tensor)) return *number;
  throw ArgumentError(explain(concat(launch.kernel.name(), "(): a tensor stands for a number"),
                              "a CPU tensor with no dimensions",
                              concat(describe_shape(tensor), " on ", to_string(tensor.device)),
                              "keep that tensor on the CPU"));
}

std::int64_t size_of(const RecordedLaunch& launch, const Operand& operand,
                     const NodeInputs& inputs) {
  const Number number = number_of(launch, operand, inputs);
  if (const auto* value = std::get_if<std::int64_t>(&number.value)) return *value;
  if (const auto* value = std::get_if<std::uint64_t>(&number.value)) {
    return static_cast<std::int64_t>(
        std::min<std::uint64_t>(*value, std::numeric_limits<std::int64_t>::max()));
  }
  throw ArgumentError(explain(concat(launch.kernel.name(), "(): the grid or block is not valid"),
                              "ints", "a float", "compute it with // or cukiln.cdiv"));
}

/// Whether it has the operand's shape, and puts its elements in the same places.
bool has_fixed_layout(const TensorView& tensor, std::span<const std::int64_t> shape,
                      std::span<const std::int64_t> strides) {
  if (!std::ranges::equal(shape, tensor.sizes)) return false;
  for (std::size_t dimension = 0; dimension < std::min(shape.size(), strides.size()); ++dimension) {
    if (shape[dimension] > 1 && strides[dimension] != stride_of(tensor, dimension))
      return element_count(tensor) == 0;
  }
  return true;
}

TensorView fixed_tensor_of(const RecordedLaunch& launch, const Operand& operand,
                           std::span<const std::int64_t> shape, const TensorView& tensor) {
  const TensorView traced{
      .dtype = operand.address ? operand.address->dtype : tensor.dtype,
      .sizes = shape,
      .strides = operand.strides ? *operand.strides : std::span<const std::int64_t>()};
  if (traced.dtype != tensor.dtype || !has_fixed_layout(tensor, shape, traced.strides)) {
    const auto words = [](const TensorView& each) {
      return concat(name_of(each.dtype), ", ", describe_layout(each));
    };
    throw ArgumentError(explain(
        concat(launch.kernel.name(), "(): a tensor is not as it was when the model was traced"),
        concat(words(traced), ", which the launch was made for"), words(tensor),
        "pass inputs like the example, or trace the model again with these"));
  }
  if (!operand.address) return tensor;
  const Address& address = *operand.address;
  return {static_cast<std::byte*>(tensor.data) + address.offset,
          address.element,
          tensor.device,
          {&address.count, 1}};
}

[[noreturn]] void refuse_strides(const RecordedLaunch& launch, const TensorView& tensor,
                                 std::span<const std::int64_t> strides) {
  throw ArgumentError(explain(
      concat(launch.kernel.name(),
             "(): a strided= tensor has other strides than when the model was recorded"),
      concat("strides (", join(strides), "), which the model passes to the kernel"),
      describe_layout(tensor),
      "lay the input out like the example, or declare it as cukiln::View, which follows strides"));
}

/// `torch.export` works `x.stride(d)` out from the sizes, as if `x` were laid out like the example.
void require_assumed_strides(const RecordedLaunch& launch, const Operand& operand,
                             const NodeInputs& inputs, const TensorView& tensor) {
  Scratch<std::int64_t, 8> room(operand.assumed_strides.size());
  const std::span<std::int64_t> strides = room.span();
  for (std::size_t index = 0; index < strides.size(); ++index)
    strides[index] = size_of(launch, operand.assumed_strides[index], inputs);
  if (strides.size() != tensor.sizes.size() || !has_fixed_layout(tensor, tensor.sizes, strides))
    refuse_strides(launch, tensor, strides);
}

TensorView tensor_of(const RecordedLaunch& launch, const Operand& operand,
                     const NodeInputs& inputs) {
  const TensorView& tensor = input_for(operand, inputs);
  if (!operand.assumed_strides.empty()) require_assumed_strides(launch, operand, inputs, tensor);
  if (operand.shape) return fixed_tensor_of(launch, operand, *operand.shape, tensor);
  if (!operand.strides || std::ranges::equal(*operand.strides, tensor.strides)) return tensor;
  refuse_strides(launch, tensor, *operand.strides);
}

/// Bytes from its first element to the end of its last. No product of sizes overflows the type.
long double bytes_spanned(const TensorView& tensor) {
  long double last = 0;
  for (std::size_t dimension = 0; dimension < tensor.sizes.size(); ++dimension) {
    if (tensor.sizes[dimension] == 0) return 0;
    last += static_cast<long double>(tensor.sizes[dimension] - 1) * stride_of(tensor, dimension);
  }
  return (last + 1) * cukiln::size_of(tensor.dtype);
}

[[noreturn]] void refuse_base(const RecordedLaunch& launch, const TensorView& base,
                              std::string_view expected) {
  throw ArgumentError(
      explain(concat(launch.kernel.name(), "(): a written view does not fit its base"), expected,
              describe_layout(base), "lay the input out like the example, and write within it"));
}

/// Its sizes and strides go to the front of `room`, which shrinks.
TensorView view_of(const RecordedLaunch& launch, const WrittenView& view, const NodeInputs& inputs,
                   std::span<std::int64_t>& room) {
  const auto length = [&](const Operand& operand) {
    const std::int64_t value = size_of(launch, operand, inputs);
    if (value < 0) refuse_damaged("a view with a negative size, stride or offset");
    return value;
  };
  const auto lengths = [&](const std::vector<Operand>& operands) {
    const std::span<std::int64_t> values = room.first(operands.size());
    room = room.subspan(operands.size());
    std::ranges::transform(operands, values.begin(), length);
    return values;
  };
  const TensorView& base = input_at(inputs.writes, view.base);
  const std::int64_t offset = length(view.offset);
  const TensorView tensor{static_cast<std::byte*>(base.data) + offset, view.dtype, base.device,
                          lengths(view.shape), lengths(view.strides)};
  const std::span<const std::int64_t> assumed = lengths(view.base_strides);
  if (!has_fixed_layout(base, base.sizes, assumed))
    refuse_base(launch, base, concat("strides (", join(assumed), "), as when it was recorded"));
  const long double spanned = bytes_spanned(tensor);
  // A stand-in for a base has no strides.
  const bool is_stand_in = base.strides.size() != base.sizes.size();
  if (spanned > 0 && offset + spanned > bytes_spanned(base) && !is_stand_in)
    refuse_base(launch, base, concat("a base that holds ", describe_layout(tensor)));
  return tensor;
}

std::size_t count_lengths(std::span<const WrittenView> views) {
  std::size_t count = 0;
  for (const WrittenView& view : views)
    count += view.shape.size() + view.strides.size() + view.base_strides.size();
  return count;
}

}  // namespace

ResolvedLaunch::ResolvedLaunch(const RecordedLaunch& launch, const NodeInputs& inputs)
    : arguments_(launch.plan.arguments.size()), layouts_(count_lengths(launch.plan.views)) {
  if (launch.plan.views.empty()) {
    resolve(launch, inputs);
    return;
  }
  Scratch<TensorView, 8> writes(inputs.writes.size());
  std::ranges::uninitialized_copy(inputs.writes, writes.span());
  const NodeInputs viewed{inputs.sizes, writes.span(), inputs.reads};
  std::span<std::int64_t> room = layouts_.span();
  for (const WrittenView& view : launch.plan.views) {
    const TensorView tensor = view_of(launch, view, viewed, room);
    input_at(inputs.writes, view.slot);
    writes.span()[view.slot] = tensor;
  }
  resolve(launch, viewed);
}

void ResolvedLaunch::resolve(const RecordedLaunch& launch, const NodeInputs& inputs) {
  const auto size = [&](std::size_t index) {
    const Operand& operand = launch.plan.geometry[index];
    // Most are constants, and this runs for each launch.
    const auto* value = std::get_if<std::int64_t>(&operand.number.value);
    return operand.kind == Kind::kNumber && value != nullptr ? *value
                                                             : size_of(launch, operand, inputs);
  };
  config = {.grid = {size(0), size(1), size(2)},
            .block = {size(3), size(4), size(5)},
            .shared_bytes = size(6)};
  if (launch.plan.over) config.grid = grid_over(config.grid, config.block);
  Argument* argument = arguments_.data();
  for (const Operand& operand : launch.plan.arguments) {
    switch (operand.kind) {
      case Kind::kNone: new (argument++) Argument(nullptr); break;
      case Kind::kBytes:
        new (argument++) Argument(Bytes{std::as_bytes(std::span(operand.bytes))});
        break;
      case Kind::kNumber:
      case Kind::kExtent:
      case Kind::kSize: new (argument++) Argument(number_of(launch, operand, inputs)); break;
      case Kind::kRead:
      case Kind::kWrite: new (argument++) Argument(tensor_of(launch, operand, inputs)); break;
      case Kind::kTuple:
        std::vector<Number>& numbers = tuples_.emplace_back();
        for (const Operand& item : operand.items)
          numbers.push_back(number_of(launch, item, inputs));
        new (argument++) Argument(Tuple(numbers));
    }
  }
}

}  // namespace cukiln::detail
