// The dispatcher's keys, and the guards that leave some of them out.
// when: DispatchKey AutoDispatchBelow* AutoNonVariableTypeMode InferenceMode autocast
#pragma once

#include "torch_tensor.h"

// clang-format off
#define CUKILN_EACH_KEY(apply) \
  apply(CPU) apply(CUDA) apply(Meta) apply(MPS) apply(QuantizedCPU) apply(QuantizedCUDA) \
  apply(SparseCPU) apply(SparseCUDA) apply(BackendSelect) apply(ADInplaceOrView) apply(Autograd) \
  apply(AutogradCPU) apply(AutogradCUDA) apply(AutocastCPU) apply(AutocastCUDA) \
  apply(CompositeImplicitAutograd) apply(CompositeExplicitAutograd)
// clang-format on

namespace c10 {

#define CUKILN_APPLY(name) name,
enum class DispatchKey { CUKILN_EACH_KEY(CUKILN_APPLY) Autocast = AutocastCUDA };
#undef CUKILN_APPLY

inline const char* toString(DispatchKey key) {
#define CUKILN_APPLY(name) #name,
  return std::array{CUKILN_EACH_KEY(CUKILN_APPLY)}[size_t(key)];
#undef CUKILN_APPLY
}

}  // namespace c10

#undef CUKILN_EACH_KEY

namespace cukiln::host {

/// One of Python's context managers, from `GUARDS` of `_torch/host/helpers.py`.
class Guard {
 public:
  template <class... Arguments>
  explicit Guard(const char* name, const Arguments&... arguments) {
    static abi::Operator op{"enter", "", false};
    entered_ = call<Object>(op, {emitted(name, arguments...)});
  }
  Guard(const Guard&) = delete;
  ~Guard() {
    static abi::Operator op{"leave", "", false};
    const Value entered = value_of(entered_);
    table().call(host, &op, &entered, 1, nullptr, nullptr, nullptr);
  }

 private:
  Object entered_;
};

}  // namespace cukiln::host

namespace c10 {

struct InferenceMode : cukiln::host::Guard {
  InferenceMode(bool is_on = true) : Guard("inference", is_on) {}
};

namespace impl {
struct ExcludeDispatchKeyGuard : cukiln::host::Guard {
  ExcludeDispatchKeyGuard(DispatchKey key) : Guard("without_key", toString(key)) {}
};
}  // namespace impl

}  // namespace c10

namespace at {

struct AutoDispatchBelowAutograd : cukiln::host::Guard {
  AutoDispatchBelowAutograd() : Guard("below_autograd") {}
};
struct AutoDispatchBelowADInplaceOrView : cukiln::host::Guard {
  AutoDispatchBelowADInplaceOrView() : Guard("below_views") {}
};
struct AutoNonVariableTypeMode : AutoDispatchBelowADInplaceOrView {
  AutoNonVariableTypeMode(bool = true) {}
};

namespace autocast {

inline Tensor cached_cast(ScalarType dtype, const Tensor& tensor, DeviceType device = kCUDA) {
  const bool is_eligible = tensor.defined() && tensor.device().type() == device &&
                           tensor.is_floating_point() && tensor.scalar_type() != kDouble;
  return is_eligible ? tensor.toType(dtype) : tensor;
}

inline optional<Tensor> cached_cast(ScalarType dtype, const optional<Tensor>& maybe,
                                    DeviceType device = kCUDA) {
  return maybe ? optional<Tensor>(cached_cast(dtype, *maybe, device)) : nullopt;
}

inline std::vector<Tensor> cached_cast(ScalarType dtype, const TensorList& tensors,
                                       DeviceType device = kCUDA) {
  std::vector<Tensor> cast = tensors.vec();
  for (Tensor& each : cast) each = cached_cast(dtype, each, device);
  return cast;
}

/// Any other value stays as it is. In PyTorch that holds for a `std::vector` of tensors too.
template <class T, cukiln::host::If<!std::is_convertible_v<T, Tensor>> = 0>
T cached_cast(ScalarType, T value, DeviceType = kCUDA) {
  return value;
}

}  // namespace autocast
}  // namespace at
