#include "python/exchange.h"

#include <cstdint>
#include <optional>

#include "cukiln/error.h"
#include "runtime/checked_launch.h"
#include "signature/layout.h"

namespace cukiln::python {
namespace {

// The layouts and codes below are those of DLPack 1.

constexpr std::int32_t kCpu = 1;
constexpr std::int32_t kCuda = 2;
constexpr std::uint8_t kCodes = 18;

struct ManagedTensor {
  std::uint32_t major = 1;
  std::uint32_t minor = 0;
  void* owner = nullptr;
  void (*release)(ManagedTensor*) = [](ManagedTensor* self) { delete self; };
  std::uint64_t flags = 0;
  ExchangedTensor tensor{};
  // DLPack's struct has ended.
  std::vector<std::int64_t> sizes;
  std::vector<std::int64_t> strides;
};

struct Table {
  std::uint32_t major;
  std::uint32_t minor;
  const Table* older;
  void* allocate;
  void* managed_from_object;
  int (*managed_to_object)(ManagedTensor* tensor, void** object);
  int (*from_object)(void* object, ExchangedTensor* out);
  int (*current_stream)(std::int32_t device_type, std::int32_t device_index, void** out);
};

const Table* table = nullptr;

constexpr int key(int code, int bits) { return code << 8 | bits; }

std::optional<DType> dtype_of(const ExchangedTensor& tensor) {
  switch (key(tensor.code, tensor.bits)) {
    case key(0, 8): return DType::kInt8;
    case key(0, 16): return DType::kInt16;
    case key(0, 32): return DType::kInt32;
    case key(0, 64): return DType::kInt64;
    case key(1, 8): return DType::kUInt8;
    case key(1, 16): return DType::kUInt16;
    case key(1, 32): return DType::kUInt32;
    case key(1, 64): return DType::kUInt64;
    case key(2, 16): return DType::kFloat16;
    case key(2, 32): return DType::kFloat32;
    case key(2, 64): return DType::kFloat64;
    case key(4, 16): return DType::kBFloat16;
    case key(5, 32): return DType::kComplex32;
    case key(5, 64): return DType::kComplex64;
    case key(5, 128): return DType::kComplex128;
    case key(6, 8): return DType::kBool;
    case key(10, 8): return DType::kFloat8E4M3FN;
    case key(11, 8): return DType::kFloat8E4M3FNUZ;
    case key(12, 8): return DType::kFloat8E5M2;
    case key(13, 8): return DType::kFloat8E5M2FNUZ;
    case key(14, 8): return DType::kFloat8E8M0FNU;
    case key(17, 4): return DType::kFloat4E2M1FNX2;
    default: return std::nullopt;
  }
}

/// A tensor of the dtype and on the device of `like`.
nb::object hand_over(const ExchangedTensor& like, void* data, std::vector<std::int64_t> sizes,
                     std::vector<std::int64_t> strides) {
  auto* managed =
      new ManagedTensor{.tensor = like, .sizes = std::move(sizes), .strides = std::move(strides)};
  managed->tensor.data = data;
  managed->tensor.byte_offset = 0;
  managed->tensor.rank = static_cast<std::int32_t>(managed->sizes.size());
  managed->tensor.sizes = managed->sizes.data();
  managed->tensor.strides = managed->strides.data();
  void* object = nullptr;
  if (table->managed_to_object(managed, &object) != 0) throw nb::python_error();
  return nb::steal(static_cast<PyObject*>(object));
}

}  // namespace

void connect_exchange_table(nb::handle tensor_type) {
  const nb::object capsule = tensor_type.attr("__dlpack_c_exchange_api__");
  table = static_cast<const Table*>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  if (table == nullptr) throw nb::python_error();
  while (table != nullptr && table->major != 1) table = table->older;
  if (table == nullptr || table->from_object == nullptr) {
    throw Error("this PyTorch no longer offers version 1 of DLPack: install a newer cukiln");
  }
}

bool read_exchanged(PyObject* tensor, TensorView& view) {
  ExchangedTensor raw;  // The call fills it.
  if (table->from_object(tensor, &raw) != 0) {
    PyErr_Clear();
    return false;
  }
  return read_exchanged(raw, view);
}

bool read_exchanged(const ExchangedTensor& raw, TensorView& view) {
  const std::optional<DType> dtype = dtype_of(raw);
  if (!dtype || (raw.device_type != kCpu && raw.device_type != kCuda)) return false;
  const auto rank = static_cast<std::size_t>(raw.rank);
  view.data = static_cast<std::byte*>(raw.data) + raw.byte_offset;
  view.dtype = *dtype;
  view.device = raw.device_type == kCuda ? Device::cuda(raw.device_index) : Device::cpu();
  view.sizes = {raw.sizes, rank};
  view.strides = {raw.strides, raw.strides == nullptr ? 0 : rank};
  return true;
}

nb::object exchange_memory(nb::handle like, void* data, std::vector<std::int64_t> sizes,
                           std::vector<std::int64_t> strides) {
  ExchangedTensor tensor{};
  if (table->from_object(like.ptr(), &tensor) != 0) throw nb::python_error();
  return hand_over(tensor, data, std::move(sizes), std::move(strides));
}

nb::object exchange_elements(const TensorView& view) {
  const bool is_on_gpu = view.device.type == DeviceType::kCuda;
  ExchangedTensor like{.device_type = is_on_gpu ? kCuda : kCpu,
                       .device_index = is_on_gpu ? view.device.index : 0,
                       .bits = static_cast<std::uint8_t>(8 * size_of(view.dtype)),
                       .lanes = 1};
  while (like.code < kCodes && dtype_of(like) != view.dtype) ++like.code;
  auto* lowest = reinterpret_cast<void*>(detail::region_of(view, true).begin);
  std::vector<std::int64_t> strides;
  for (std::size_t dimension = 0; dimension < view.sizes.size(); ++dimension)
    strides.push_back(std::abs(detail::stride_of(view, dimension)));
  return hand_over(like, lowest, {view.sizes.begin(), view.sizes.end()}, std::move(strides));
}

void* current_stream(int gpu) {
  void* stream = nullptr;
  if (table->current_stream(kCuda, gpu, &stream) != 0) throw nb::python_error();
  return stream;
}

}  // namespace cukiln::python
