// The checks of ATen/TensorUtils.h.
// when: TensorArg CheckedFrom checkAll* checkSame* checkContiguous checkDim* checkScalarType*
// when: checkDeviceType checkLayout check_dim_size
#pragma once

#include "torch_tensor.h"

namespace at {

using CheckedFrom = const char*;

struct TensorArg {
  TensorArg(const Tensor& tensor, const char* name, int pos)
      : tensor(tensor), name(name), pos(pos) {}
  TensorArg(Tensor&&, const char*, int) = delete;

  const Tensor* operator->() const { return &tensor; }
  const Tensor& operator*() const { return tensor; }

  void cukiln_require(bool holds, const char* expected, CheckedFrom caller) const {
    TORCH_CHECK(holds, "Expected argument #", pos, " '", name, "' to ", expected,
                " (while checking arguments for ", caller, ")");
  }

  const Tensor& tensor;
  const char* name;
  int pos;
};

inline void checkContiguous(CheckedFrom caller, const TensorArg& each) {
  each.cukiln_require(each->is_contiguous(), "be contiguous", caller);
}
inline void checkDim(CheckedFrom caller, const TensorArg& each, int64_t rank) {
  each.cukiln_require(each->dim() == rank, c10::str("have ", rank, " dimensions").c_str(), caller);
}
inline void checkScalarType(CheckedFrom caller, const TensorArg& each, ScalarType dtype) {
  each.cukiln_require(each->scalar_type() == dtype, c10::str("have scalar type ", dtype).c_str(),
                      caller);
}
inline void checkScalarTypes(CheckedFrom caller, const TensorArg& each,
                             ArrayRef<ScalarType> dtypes) {
  bool is_listed = false;
  for (const ScalarType dtype : dtypes) is_listed |= each->scalar_type() == dtype;
  each.cukiln_require(
      is_listed, c10::str("have another scalar type than ", each->scalar_type()).c_str(), caller);
}
inline void checkDimRange(CheckedFrom caller, const TensorArg& each, int64_t least,
                          int64_t beyond) {
  each.cukiln_require(least <= each->dim() && each->dim() < beyond,
                      c10::str("have ", least, " to ", beyond - 1, " dimensions").c_str(), caller);
}
inline void checkSize(CheckedFrom caller, const TensorArg& each, IntArrayRef sizes) {
  each.cukiln_require(each->sizes() == sizes,
                      c10::str("have size ", sizes, ", and not ", each->sizes()).c_str(), caller);
}
inline void checkSize(CheckedFrom caller, const TensorArg& each, int64_t dimension, int64_t size) {
  each.cukiln_require(each->size(dimension) == size,
                      c10::str("have size ", size, " at dimension ", dimension).c_str(), caller);
}
inline void checkNumel(CheckedFrom caller, const TensorArg& each, int64_t count) {
  each.cukiln_require(each->numel() == count, c10::str("have ", count, " elements").c_str(),
                      caller);
}
inline void checkSameDim(CheckedFrom caller, const TensorArg& a, const TensorArg& b) {
  checkDim(caller, b, a->dim());
}
inline void checkDefined(CheckedFrom caller, const TensorArg& each) {
  each.cukiln_require(each->defined(), "be defined", caller);
}
inline void checkAllDefined(CheckedFrom caller, ArrayRef<TensorArg> all) {
  for (const TensorArg& each : all) checkDefined(caller, each);
}
inline void checkDeviceType(CheckedFrom caller, ArrayRef<Tensor> all, DeviceType type) {
  for (const Tensor& each : all) {
    TORCH_CHECK(!each.defined() || (type == kCPU ? each.is_cpu() : each.device().type() == type),
                "Expected a tensor on ", type, " (while checking arguments for ", caller, ")");
  }
}
inline void checkLayout(CheckedFrom caller, ArrayRef<Tensor> all, Layout layout) {
  for (const Tensor& each : all) {
    TORCH_CHECK(!each.defined() || each.layout() == layout,
                "Expected a tensor of another layout (while checking arguments for ", caller, ")");
  }
}
inline void check_dim_size(const Tensor& tensor, int64_t rank, int64_t dimension, int64_t size) {
  TORCH_CHECK(tensor.dim() == rank && tensor.size(dimension) == size, "Expected a tensor of ", rank,
              " dimensions with size ", size, " at dimension ", dimension, ", but got ",
              tensor.sizes());
}
inline void checkAllContiguous(CheckedFrom caller, ArrayRef<TensorArg> all) {
  for (const TensorArg& each : all) {
    if (each->defined()) checkContiguous(caller, each);
  }
}

// The second form checks each defined tensor against the first of them.
#define CUKILN_SAME(what, holds, expected)                                                  \
  inline void checkSame##what(CheckedFrom caller, const TensorArg& a, const TensorArg& b) { \
    b.cukiln_require(holds, c10::str(expected " as '", a.name, "'").c_str(), caller);       \
  }                                                                                         \
  inline void checkAllSame##what(CheckedFrom caller, ArrayRef<TensorArg> all) {             \
    const TensorArg* first = nullptr;                                                       \
    for (const TensorArg& each : all) {                                                     \
      if (each->defined() && first != nullptr) checkSame##what(caller, *first, each);       \
      if (each->defined() && first == nullptr) first = &each;                               \
    }                                                                                       \
  }
CUKILN_SAME(GPU, a->is_cuda() && a->device() == b->device(), "be on the same GPU")
CUKILN_SAME(Type, a->type() == b->type(), "have the same type")
CUKILN_SAME(Size, a->sizes() == b->sizes(), "have the same size")
CUKILN_SAME(Numel, a->numel() == b->numel(), "have as many elements")
#undef CUKILN_SAME

}  // namespace at
