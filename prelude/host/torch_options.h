// c10::TensorOptions, and the functions that start one.
#pragma once

#include "values.h"

namespace c10 {

inline ScalarType get_default_dtype_as_scalartype() {
  CUKILN_CALL(ScalarType, "default_dtype", "", false);
}
inline caffe2::TypeMeta get_default_dtype() {
  return scalarTypeToTypeMeta(get_default_dtype_as_scalartype());
}

class TensorOptions {
 public:
  TensorOptions() = default;
  TensorOptions(Layout layout) : cukiln_layout(cukiln::host::value_of(layout)) {}
  TensorOptions(ScalarType dtype) : cukiln_dtype(cukiln::host::value_of(dtype)) {}
  TensorOptions(caffe2::TypeMeta dtype) : TensorOptions(dtype.toScalarType()) {}
  TensorOptions(MemoryFormat format) : format_(cukiln::host::value_of(format)) {}
  template <class... Parts, cukiln::host::If<std::is_constructible_v<Device, Parts&&...>> = 0>
  TensorOptions(Parts&&... parts) : cukiln_device(cukiln::host::value_of(Device(parts...))) {}

  TensorOptions dtype(optional<ScalarType> dtype) const {
    return with(&TensorOptions::cukiln_dtype, dtype);
  }
  TensorOptions dtype(caffe2::TypeMeta meta) const { return dtype(meta.toScalarType()); }
  template <class T>
  TensorOptions& dtype() {
    return *this = dtype(CppTypeToScalarType<T>::value);
  }
  TensorOptions device(optional<Device> device) const {
    return with(&TensorOptions::cukiln_device, device);
  }
  template <class First, class... Rest,
            cukiln::host::If<std::is_constructible_v<Device, First, Rest...>> = 0>
  TensorOptions device(First&& first, Rest&&... rest) const {
    return with(&TensorOptions::cukiln_device, Device(first, rest...));
  }
  TensorOptions device_index(DeviceIndex index) const { return device(kCUDA, index); }
  TensorOptions layout(optional<Layout> layout) const {
    return with(&TensorOptions::cukiln_layout, layout);
  }
  TensorOptions requires_grad(bool wanted) const {
    return with(&TensorOptions::requires_grad_, wanted);
  }
  TensorOptions pinned_memory(bool wanted) const {
    return with(&TensorOptions::cukiln_pinned, wanted);
  }
  TensorOptions memory_format(optional<MemoryFormat> format) const {
    return with(&TensorOptions::format_, format);
  }

  bool has_layout() const { return is_set(cukiln_layout); }
  bool has_dtype() const { return is_set(cukiln_dtype); }
  bool has_device() const { return is_set(cukiln_device); }
  caffe2::TypeMeta dtype() const {
    return has_dtype() ? scalarTypeToTypeMeta(ScalarType(cukiln_dtype.integer))
                       : get_default_dtype();
  }
  Device device() const {
    return has_device() ? cukiln::host::Convert<Device>::from(cukiln_device) : kCPU;
  }
  DeviceIndex device_index() const { return device().index(); }
  Layout layout() const { return Layout(cukiln_layout.integer); }
  bool requires_grad() const { return requires_grad_.integer != 0; }
  bool pinned_memory() const { return cukiln_pinned.integer != 0; }

  /// For `torch::` factories, which set `requires_grad` themselves.
  TensorOptions cukiln_without_grad() const {
    return with(&TensorOptions::requires_grad_, nullopt);
  }

  /// For an operator that takes a memory format beside its options.
  cukiln::abi::Value cukiln_format(optional<MemoryFormat> given) const {
    TORCH_CHECK(!requires_grad(), "an at:: operator cannot take options that require grad");
    TORCH_CHECK(!given || !is_set(format_),
                "a memory format is both in the options and beside them");
    return given ? cukiln::host::value_of(*given) : format_;
  }

  cukiln::abi::Value cukiln_dtype{}, cukiln_layout{}, cukiln_device{}, cukiln_pinned{};

 private:
  static bool is_set(const cukiln::abi::Value& value) {
    return value.kind != cukiln::abi::Kind::kNone;
  }

  template <class T>
  TensorOptions with(cukiln::abi::Value TensorOptions::* field, const T& value) const {
    TensorOptions changed = *this;
    changed.*field = cukiln::host::value_of(value);
    return changed;
  }

  cukiln::abi::Value format_{}, requires_grad_{};
};

inline TensorOptions dtype(ScalarType dtype) { return dtype; }
inline TensorOptions dtype(caffe2::TypeMeta dtype) { return dtype; }
template <class T>
TensorOptions dtype() {
  return CppTypeToScalarType<T>::value;
}
inline TensorOptions device(Device device) { return device; }
inline TensorOptions device_index(DeviceIndex index) { return Device(kCUDA, index); }
inline TensorOptions layout(Layout layout) { return layout; }
inline TensorOptions memory_format(MemoryFormat format) { return format; }
inline TensorOptions requires_grad(bool wanted = true) {
  return TensorOptions().requires_grad(wanted);
}

}  // namespace c10

namespace at {

/// What the old `type()` gives.
class DeprecatedTypeProperties {
 public:
  DeprecatedTypeProperties(DeviceType device, ScalarType dtype, Layout layout)
      : device_(device), dtype_(dtype), layout_(layout) {}

  bool is_cuda() const { return device_ == kCUDA; }
  bool is_sparse() const { return layout_ == kSparse; }
  DeviceType device_type() const { return device_; }
  ScalarType scalarType() const { return dtype_; }
  DeprecatedTypeProperties toScalarType(ScalarType dtype) const {
    return {device_, dtype, layout_};
  }
  TensorOptions options(int16_t index = -1) const {
    return TensorOptions(dtype_).device(device_, DeviceIndex(index)).layout(layout_);
  }
  operator TensorOptions() const { return options(); }

  bool operator==(const DeprecatedTypeProperties& other) const {
    return device_ == other.device_ && dtype_ == other.dtype_ && layout_ == other.layout_;
  }
  bool operator!=(const DeprecatedTypeProperties& other) const { return !(*this == other); }

 private:
  DeviceType device_;
  ScalarType dtype_;
  Layout layout_;
};

inline DeprecatedTypeProperties CPU(ScalarType dtype) { return {kCPU, dtype, kStrided}; }
inline DeprecatedTypeProperties CUDA(ScalarType dtype) { return {kCUDA, dtype, kStrided}; }

}  // namespace at
