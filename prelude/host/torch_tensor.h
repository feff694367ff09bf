// at::Tensor: a handle with its sizes at hand. PyTorch does every operation on it. The methods that
// have a schema are in CUKILN_TENSOR_METHODS, which holds those that the source names.
// when: always
#pragma once

#include "torch_options.h"

namespace at {

using TensorList = ArrayRef<Tensor>;

namespace indexing {
class TensorIndex;
}
namespace Reduction {
enum Reduction { None, Mean, Sum };
}

template <class T>
struct DefaultPtrTraits;

}  // namespace at

namespace cukiln::host {

/// prelude/host/torch_accessors.h defines it.
template <class T, size_t N, template <class> class Traits, class Index, bool IsPacked>
struct Accessors;

inline const long kNoElements[] = {0};
inline const abi::Tensor kUndefined{
    0, 0,        0,   nullptr, kNoElements, kNoElements, 1, 0, int(c10::ScalarType::Undefined),
    0, {-1, -1}, true};

template <>
struct Convert<at::Tensor> : Plain<Kind::kTensor> {
  static at::Tensor from(const Value& value);
};

}  // namespace cukiln::host

namespace at {

class Tensor {
  using Value = cukiln::abi::Value;
  template <class T>
  static Value value_of(const T& argument) {
    return cukiln::host::value_of(argument);
  }

 public:
  Tensor() = default;
  explicit Tensor(cukiln::abi::Tensor& handle) : cukiln_handle(&handle) { retain(); }
  Tensor(const Tensor& other) : cukiln_handle(other.cukiln_handle) { retain(); }
  Tensor(Tensor&& other) noexcept : cukiln_handle(other.cukiln_handle) {
    other.cukiln_handle = nullptr;
  }
  ~Tensor() { reset(); }

  Tensor& operator=(const Tensor& other) & { return *this = Tensor(other); }
  Tensor& operator=(Tensor&& other) & noexcept {
    cukiln::abi::Tensor* const taken = other.cukiln_handle;
    other.cukiln_handle = nullptr;
    reset();
    cukiln_handle = taken;
    return *this;
  }

  // To assign to a temporary, as in `x[0] = y`, writes its elements.
  Tensor& operator=(const Tensor& other) && { return assign(other); }
  Tensor& operator=(Tensor&& other) && { return assign(other); }
  Tensor& operator=(const Scalar& value) && { return update("aten::fill_.Scalar", value); }

  void reset() noexcept {
    cukiln::abi::Tensor* const handle = cukiln_handle;
    cukiln_handle = nullptr;
    if (handle != nullptr && __atomic_sub_fetch(&handle->references, 1, __ATOMIC_ACQ_REL) == 0)
      cukiln::host::table().drop(cukiln::host::host, handle);
  }

  bool defined() const { return cukiln_handle != nullptr; }
  int64_t dim() const { return facts().rank; }
  int64_t ndimension() const { return dim(); }
  int64_t numel() const { return facts().elements; }
  IntArrayRef sizes() const { return {facts().sizes, size_t(dim())}; }
  IntArrayRef strides() const {
    TORCH_CHECK(defined() && facts().strides != nullptr, "this tensor has no strides");
    return {facts().strides, size_t(dim())};
  }
  int64_t size(int64_t dimension) const { return sizes()[wrap(dimension)]; }
  int64_t stride(int64_t dimension) const { return strides()[wrap(dimension)]; }

  ScalarType scalar_type() const { return ScalarType(facts().dtype); }
  caffe2::TypeMeta dtype() const { return scalarTypeToTypeMeta(scalar_type()); }
  int64_t element_size() const { return int64_t(itemsize()); }
  size_t itemsize() const { return elementSize(scalar_type()); }
  size_t nbytes() const { return size_t(numel()) * itemsize(); }
  bool is_floating_point() const { return isFloatingType(scalar_type()); }
  bool is_complex() const { return isComplexType(scalar_type()); }
  Layout layout() const { return Layout(facts().layout); }
  bool is_sparse() const { return layout() == kSparse; }

  Device device() const {
    TORCH_CHECK(defined(), "tensor does not have a device");
    return {DeviceType(facts().device.type), DeviceIndex(facts().device.index)};
  }
  DeviceIndex get_device() const { return device().index(); }
  bool is_cuda() const { return facts().device.type == int(kCUDA); }
  bool is_cpu() const { return defined() && device().is_cpu(); }
  bool is_meta() const { return facts().device.type == int(kMeta); }

  TensorOptions options() const {
    TensorOptions options(scalar_type());
    options.cukiln_layout = cukiln::host::value_of(layout());
    options.cukiln_device = cukiln::host::value_of(device());
    return options;
  }
  DeprecatedTypeProperties type() const { return {device().type(), scalar_type(), layout()}; }

  bool is_contiguous(MemoryFormat format = MemoryFormat::Contiguous) const {
    if (format == MemoryFormat::Contiguous) return facts().is_contiguous;
    CUKILN_CALL(bool, "is_contiguous", "memory_format", false, value_of(*this), value_of(format));
  }
  Tensor contiguous(MemoryFormat format = MemoryFormat::Contiguous) const {
    if (is_contiguous(format)) return *this;
    CUKILN_CALL(Tensor, "aten::contiguous", "memory_format", false, value_of(*this),
                value_of(format));
  }

  MemoryFormat suggest_memory_format(bool must_be_exact = false) const {
    if (layout() != kStrided || (dim() != 4 && dim() != 5)) return MemoryFormat::Contiguous;
    // From the channels, over the other dimensions from the last, to the batch, no stride may fall.
    int64_t least = 0, exact = 1;
    for (int64_t step = 0; step < dim(); ++step) {
      const int64_t at = step == 0 ? 1 : step == dim() - 1 ? 0 : dim() - step;
      const bool is_unclear = stride(1) == 0 || size(at) == 0 || (at == 0 && least == stride(1));
      if (is_unclear || stride(at) < least || (must_be_exact && stride(at) != exact))
        return MemoryFormat::Contiguous;
      least = stride(at) * size(at);
      exact *= size(at);
    }
    return dim() == 4 ? MemoryFormat::ChannelsLast : MemoryFormat::ChannelsLast3d;
  }

  void* data_ptr() const {
    TORCH_CHECK(defined(), "Cannot access data pointer of Tensor that doesn't have storage");
    if (cukiln_handle->noted != cukiln::host::host->epoch)
      cukiln::host::check(cukiln::host::table().note_memory(cukiln::host::host, cukiln_handle));
    return cukiln_handle->data;
  }
  void* mutable_data_ptr() const { return data_ptr(); }
  const void* const_data_ptr() const { return data_ptr(); }
  template <class T>
  T* data_ptr() const {
    return static_cast<T*>(data_of(CppTypeToScalarType<std::remove_const_t<T>>::value));
  }
  template <class T>
  T* mutable_data_ptr() const {
    return data_ptr<T>();
  }
  template <class T>
  const T* const_data_ptr() const {
    return data_ptr<T>();
  }
  template <class T>
  T* data() const {
    return data_ptr<T>();
  }

  template <class T, size_t N>
  auto accessor() const& {
    return cukiln::host::Accessors<T, N, DefaultPtrTraits, int64_t, false>::of(*this);
  }
  template <class T, size_t N>
  void accessor() && = delete;
#define CUKILN_PACKED_ACCESSOR(name, Default)                                    \
  template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, \
            class Index = Default>                                               \
  auto name() const& {                                                           \
    return cukiln::host::Accessors<T, N, Traits, Index, true>::of(*this);        \
  }
  CUKILN_PACKED_ACCESSOR(packed_accessor32, int32_t)
  CUKILN_PACKED_ACCESSOR(packed_accessor64, int64_t)
  CUKILN_PACKED_ACCESSOR(packed_accessor, int64_t)
  CUKILN_PACKED_ACCESSOR(generic_packed_accessor, int64_t)
#undef CUKILN_PACKED_ACCESSOR

#define CUKILN_QUESTION(Result, name) \
  Result name() const { CUKILN_CALL(Result, #name, "", false, value_of(*this)); }
  CUKILN_QUESTION(int64_t, storage_offset)
  CUKILN_QUESTION(bool, requires_grad)
  CUKILN_QUESTION(bool, is_leaf)
  CUKILN_QUESTION(bool, is_conj)
  CUKILN_QUESTION(bool, is_signed)
  CUKILN_QUESTION(bool, is_non_overlapping_and_dense)
  CUKILN_QUESTION(Tensor, conj)
  CUKILN_QUESTION(Tensor, data)
  CUKILN_QUESTION(Tensor, cpu)
  CUKILN_QUESTION(Tensor, cuda)
#undef CUKILN_QUESTION

  bool is_same(const Tensor& other) const {
    CUKILN_CALL(bool, "is_same", "", false, value_of(*this), value_of(other));
  }
  const Tensor& requires_grad_(bool wanted = true) const {
    static cukiln::abi::Operator op{"requires_grad_", "", false};
    cukiln::host::call<void>(op, {value_of(*this), value_of(wanted)});
    return *this;
  }
  const Tensor& set_requires_grad(bool wanted) const { return requires_grad_(wanted); }

  Tensor toType(ScalarType dtype) const { return to(scalarTypeToTypeMeta(dtype)); }
  Tensor to(caffe2::TypeMeta dtype, bool non_blocking = false, bool copy = false) const {
    CUKILN_CALL(Tensor, "aten::to.dtype", "", false, value_of(*this),
                value_of(dtype.toScalarType()), value_of(non_blocking), value_of(copy));
  }
  Tensor to(Device device, caffe2::TypeMeta dtype, bool non_blocking = false,
            bool copy = false) const {
    CUKILN_CALL(Tensor, "aten::to.device", "", false, value_of(*this), value_of(device),
                value_of(dtype.toScalarType()), value_of(non_blocking), value_of(copy));
  }
  template <class T>
  T item() const {
    static cukiln::abi::Operator op{"aten::item", "", false};
    return cukiln::host::call<Scalar>(op, {value_of(*this)}).template to<T>();
  }

  Tensor operator[](int64_t index) const {
    CUKILN_CALL(Tensor, "aten::select.int", "", false, value_of(*this), value_of(0),
                value_of(index));
  }
  Tensor operator[](const Scalar& index) const {
    TORCH_CHECK_INDEX(index.isIntegral(false), "Can only index tensors with integral scalars");
    return (*this)[index.toLong()];
  }
  Tensor operator[](const Tensor& index) const {
    TORCH_CHECK_INDEX(
        index.defined() && index.dim() == 0 && isIntegralType(index.scalar_type(), false),
        "Can only index with tensors that are scalars (zero-dim)");
    return (*this)[index.item<int64_t>()];
  }

  // prelude/host/torch_indexing.h defines these.
  Tensor index(ArrayRef<indexing::TensorIndex> indices) const;
  Tensor index(std::initializer_list<indexing::TensorIndex> indices) const;
  Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Tensor& values);
  Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Scalar& value);
  Tensor& index_put_(std::initializer_list<indexing::TensorIndex> indices, const Tensor& values);
  Tensor& index_put_(std::initializer_list<indexing::TensorIndex> indices, const Scalar& value);

  Tensor operator-() const { CUKILN_CALL(Tensor, "aten::neg", "", false, value_of(*this)); }
  Tensor operator~() const { CUKILN_CALL(Tensor, "aten::bitwise_not", "", false, value_of(*this)); }
#define CUKILN_UPDATE(symbol, name, Other) \
  Tensor& operator symbol(const Other& other) { return update("aten::" name "_." #Other, other); }
  // clang-format off
  CUKILN_UPDATE(+=, "add", Tensor) CUKILN_UPDATE(+=, "add", Scalar)
  CUKILN_UPDATE(-=, "sub", Tensor) CUKILN_UPDATE(-=, "sub", Scalar)
  CUKILN_UPDATE(*=, "mul", Tensor) CUKILN_UPDATE(*=, "mul", Scalar)
  CUKILN_UPDATE(/=, "div", Tensor) CUKILN_UPDATE(/=, "div", Scalar)
  CUKILN_UPDATE(&=, "bitwise_and", Tensor)
  CUKILN_UPDATE(|=, "bitwise_or", Tensor)
  CUKILN_UPDATE(^=, "bitwise_xor", Tensor)
#undef CUKILN_UPDATE

  CUKILN_TENSOR_METHODS

  /// Null for an undefined tensor. As the only member, it makes a list of tensors one of handles.
  cukiln::abi::Tensor* cukiln_handle = nullptr;
  // clang-format on

 private:
  void retain() {
    if (defined()) __atomic_add_fetch(&cukiln_handle->references, 1, __ATOMIC_RELAXED);
  }

  const cukiln::abi::Tensor& facts() const {
    if (cukiln_handle == nullptr) return cukiln::host::kUndefined;
    if (cukiln_handle->epoch != cukiln::host::host->epoch)
      cukiln::host::check(cukiln::host::table().refresh(cukiln::host::host, cukiln_handle));
    return *cukiln_handle;
  }

  size_t wrap(int64_t dimension) const {
    const int64_t rank = dim();
    TORCH_CHECK_INDEX(rank > 0, "Dimension specified as ", dimension,
                      " but tensor has no dimensions");
    TORCH_CHECK_INDEX(dimension >= -rank && dimension < rank,
                      "Dimension out of range (expected to be in range of [", -rank, ", ", rank - 1,
                      "], but got ", dimension, ")");
    return size_t(dimension < 0 ? dimension + rank : dimension);
  }

  void* data_of(ScalarType dtype) const {
    TORCH_CHECK(scalar_type() == dtype, "expected scalar type ", dtype, " but found ",
                scalar_type());
    return data_ptr();
  }

  Tensor& assign(const Tensor& other) { return update("aten::copy_", other); }

  template <class Other>
  Tensor& update(const char* name, const Other& other) {
    cukiln::abi::Operator op{name, "", false};
    cukiln::host::call<void>(op, {value_of(*this), value_of(other)});
    return *this;
  }
};

inline int64_t size(const Tensor& tensor, int64_t dimension) { return tensor.size(dimension); }
inline int64_t stride(const Tensor& tensor, int64_t dimension) { return tensor.stride(dimension); }
inline int64_t numel(const Tensor& tensor) { return tensor.numel(); }
inline bool is_floating_point(const Tensor& tensor) { return tensor.is_floating_point(); }
inline bool is_complex(const Tensor& tensor) { return tensor.is_complex(); }
inline Tensor conj(const Tensor& tensor) { return tensor.conj(); }

}  // namespace at

namespace torch::autograd {
using Variable = at::Tensor;
}

namespace cukiln::host {

inline Value value_of(const at::Tensor& tensor) {
  Value value{tensor.defined() ? Kind::kTensor : Kind::kNone};
  value.tensor = tensor.cukiln_handle;
  return value;
}

inline at::Tensor Convert<at::Tensor>::from(const Value& value) {
  return value.tensor != nullptr ? at::Tensor(*value.tensor) : at::Tensor();
}

/// What a `torch::` factory adds to the `at::` one.
inline at::Tensor as_variable(at::Tensor made, const at::TensorOptions& options) {
  if (options.requires_grad()) made.requires_grad_();
  return made;
}

}  // namespace cukiln::host
