#include "signature/bind_tensor.h"

#include <cstring>

#include "signature/layout.h"
#include "support/dtype.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

std::string_view copy_of(const TensorView& tensor) {
  return tensor.is_foreign ? ".copy()" : ".clone()";
}

void require_sound(const Slot& slot, const TensorView& tensor) {
  bool negative = false;
  for (const std::int64_t size : tensor.sizes) negative |= size < 0;
  if (negative || (!tensor.strides.empty() && tensor.strides.size() != tensor.sizes.size())) {
    slot.refuse("sizes from 0 up, and one stride for each", describe_layout(tensor),
                "correct the TensorView");
  }
  if (tensor.data == nullptr && element_count(tensor) != 0) {
    slot.refuse("a tensor with memory", concat(describe(tensor), ", with none"),
                "its storage was freed or never made: allocate it first");
  }
}

void require_device(const Slot& slot, const TensorView& tensor, const Reach& reach) {
  const Device device = reach.device;
  if (tensor.device == device) return;
  if (tensor.device.type == DeviceType::kCpu && reach.is_pinned != nullptr &&
      reach.is_pinned(tensor))
    return;
  slot.refuse(concat("a tensor on ", to_string(device), ", like the others"), describe(tensor),
              tensor.is_foreign ? "copy it there, or launch on arrays of one device"
                                : concat("move it with .to(\"", to_string(device), "\")"));
}

void require_writable(const Slot& slot, const TensorView& tensor) {
  if (!tensor.is_read_only || !slot.parameter().written) return;
  slot.refuse("an array that may be written, as the kernel may write it", "a read-only one",
              "pass a copy; if the kernel only reads it, make it const or leave it out of writes=");
}

void require_dtype(const Slot& slot, const TensorView& tensor) {
  const Parameter& parameter = slot.parameter();
  const Element& element = parameter.element;
  // A view counts in elements, so its tensor's must be of the same size.
  if (parameter.kind == ParameterKind::kStrided && size_of(tensor.dtype) != element.size &&
      holds(tensor.dtype, element)) {
    slot.refuse(concat("a tensor whose elements take ", element.size, " bytes"), describe(tensor),
                "declare the view with the tensor's element type");
  }
  if (holds(tensor.dtype, element)) return;
  const std::string_view wanted = name_of(dtype_for(element));
  const std::string dtype = tensor.is_foreign ? concat('"', wanted, '"') : concat("torch.", wanted);
  slot.refuse(
      concat("a tensor of ", wanted, element.kind == Element::Kind::kAddress ? " addresses" : "",
             parameter.deduction_note),
      describe(tensor),
      concat(parameter.written   ? concat("make it with dtype=", dtype)
             : tensor.is_foreign ? concat("convert it with .astype(", dtype, ')')
                                 : concat("convert it with .to(", dtype, ')'),
             ", or change the parameter's type"));
}

void require_layout(const Slot& slot, const TensorView& tensor) {
  const Parameter& parameter = slot.parameter();
  if (is_contiguous(tensor)) return;
  if (parameter.kind == ParameterKind::kPointer && !parameter.declared.any_strides) {
    slot.refuse(
        "a contiguous tensor", describe_layout(tensor),
        concat(
            parameter.written   ? "pass a contiguous tensor and copy from it afterwards"
            : tensor.is_foreign ? "pass it through ascontiguousarray()"
                                : "call .contiguous()",
            ", or declare it as cukiln::View; if the kernel is given its strides, say strided=[\"",
            parameter.declared.name, "\"]"));
  }
  if (parameter.written && overlaps_itself(tensor)) {
    slot.refuse("a tensor that does not overlap itself, as the kernel writes it",
                describe_layout(tensor),
                concat("pass a ", copy_of(tensor),
                       "; if the kernel only reads it, make it const or leave it out of writes="));
  }
}

void require_alignment(const Slot& slot, const TensorView& tensor) {
  const Element& element = slot.parameter().element;
  const std::uintptr_t excess =
      reinterpret_cast<std::uintptr_t>(tensor.data) & (element.alignment - 1);
  if (excess != 0 && element_count(tensor) != 0) {
    slot.refuse(concat("a tensor aligned to ", element.alignment, " bytes"),
                concat("one that starts ", excess, " bytes past that"),
                concat("slice it at a multiple of that, or pass a ", copy_of(tensor)));
  }
  if (element.kind == Element::Kind::kStruct && byte_count(tensor) % element.size != 0) {
    slot.refuse(
        concat("a tensor whose bytes are a multiple of ", element.size, ", the struct's size"),
        concat(describe(tensor), ": ", byte_count(tensor), " bytes"), "check its shape and dtype");
  }
}

void require_rank(const Slot& slot, const TensorView& tensor, std::size_t rank, bool exact) {
  if (exact ? tensor.sizes.size() == rank : tensor.sizes.size() >= rank) return;
  slot.refuse(concat("a tensor of ", exact ? "" : "at least ", rank,
                     rank == 1 ? " dimension" : " dimensions"),
              describe(tensor),
              tensor.is_foreign ? "call .reshape()"
                                : "reshape it with .view(), .squeeze() or .unsqueeze()");
}

void require_32_bits(const Slot& slot, const TensorView& tensor) {
  if (fits_32_bits(tensor)) return;
  slot.refuse("a tensor whose sizes and offsets fit 32 bits", describe_layout(tensor),
              "declare it as cukiln::View or PackedTensorAccessor64, or launch on parts of it");
}

void store_sizes_and_strides(const Parameter& parameter, const TensorView& tensor, std::byte* out) {
  for (std::size_t dimension = 0; dimension < parameter.rank; ++dimension) {
    const std::int64_t stride = stride_of(tensor, dimension);
    std::memcpy(out + dimension * parameter.index_bytes, &tensor.sizes[dimension],
                parameter.index_bytes);
    std::memcpy(out + (parameter.rank + dimension) * parameter.index_bytes, &stride,
                parameter.index_bytes);
  }
}

}  // namespace

DType dtype_for(const Element& element) {
  return element.kind == Element::Kind::kAddress ? DType::kInt64 : element.dtype;
}

bool holds(DType dtype, const Element& element) {
  if (element.kind == Element::Kind::kStruct || element.kind == Element::Kind::kOpaque) return true;
  const DType wanted = dtype_for(element);
  if (dtype == wanted) return true;
  if (is_integer(wanted)) return is_integer(dtype) && size_of(dtype) == size_of(wanted);
  // cuComplex is a float2.
  return element.lanes == 2 && real_part(dtype) == wanted;
}

void bind_tensor(const Slot& slot, const Argument& argument, const Reach& reach, std::byte* out) {
  const Parameter& parameter = slot.parameter();
  const bool strided = parameter.kind == ParameterKind::kStrided;
  const auto* tensor = std::get_if<TensorView>(&argument);
  if (tensor == nullptr) {
    const bool may_be_null = parameter.kind == ParameterKind::kPointer && !parameter.is_reference;
    if (!may_be_null || !std::holds_alternative<std::nullptr_t>(argument)) slot.refuse(argument);
    if (parameter.declared.least_rank > 0) {
      slot.refuse("a tensor, as the kernel asks for its sizes or strides", "None", "pass a tensor");
    }
    std::memset(out, 0, sizeof(void*));
    return;
  }
  require_sound(slot, *tensor);
  require_device(slot, *tensor, reach);
  require_writable(slot, *tensor);
  if (parameter.kind == ParameterKind::kTensorMap) {
    if (reach.device.type == DeviceType::kCuda) return;
    slot.refuse("a tensor on a GPU, as the CPU has no tensor maps", describe(argument),
                "move it with .cuda()");
  }
  require_dtype(slot, *tensor);
  if (parameter.is_reference && byte_count(*tensor) < parameter.element.size)
    slot.refuse("a tensor that holds what it refers to", describe(argument), "check its shape");
  if (strided) require_rank(slot, *tensor, parameter.rank, true);
  require_rank(slot, *tensor, parameter.declared.least_rank, parameter.declared.exact_rank);
  require_layout(slot, *tensor);
  require_alignment(slot, *tensor);
  if (parameter.declared.least_rank > 0 || (strided && parameter.index_bytes == 4))
    require_32_bits(slot, *tensor);
  std::memcpy(out, static_cast<const void*>(&tensor->data), sizeof(void*));
  if (strided) store_sizes_and_strides(parameter, *tensor, out + sizeof(void*));
}

}  // namespace cukiln::detail
