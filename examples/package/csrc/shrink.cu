#include "shrink.h"

constexpr int kBlock = 256;

template <typename T>
__global__ void forward_kernel(T* out, const T* x, T width, int64_t n) {
  const int64_t i = blockIdx.x * int64_t{kBlock} + threadIdx.x;
  if (i < n) out[i] = x[i] > width ? x[i] - width : x[i] < -width ? x[i] + width : T(0);
}

template <typename T>
__global__ void backward_kernel(T* out, const T* gradient, const T* x, T width, int64_t n) {
  const int64_t i = blockIdx.x * int64_t{kBlock} + threadIdx.x;
  if (i < n) out[i] = x[i] > width || x[i] < -width ? gradient[i] : T(0);
}

torch::Tensor shrink_forward(const torch::Tensor& x, double width) {
  TORCH_CHECK(x.is_contiguous(), "x must be contiguous");
  auto out = torch::empty_like(x);
  const int64_t n = x.numel();
  if (n == 0) return out;
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "shrink_forward", [&] {
    forward_kernel<scalar_t><<<(n + kBlock - 1) / kBlock, kBlock>>>(
        out.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(), width, n);
  });
  return out;
}

torch::Tensor shrink_backward(const torch::Tensor& gradient, const torch::Tensor& x, double width) {
  TORCH_CHECK(gradient.sizes() == x.sizes() && gradient.is_contiguous() && x.is_contiguous());
  auto out = torch::empty_like(x);
  const int64_t n = x.numel();
  if (n == 0) return out;
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "shrink_backward", [&] {
    backward_kernel<scalar_t><<<(n + kBlock - 1) / kBlock, kBlock>>>(
        out.data_ptr<scalar_t>(), gradient.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(), width, n);
  });
  return out;
}
