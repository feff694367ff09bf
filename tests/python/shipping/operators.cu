// One of each thing that a wheel must carry beside plain kernels.

#include <torch/extension.h>

#include <cub/cub.cuh>

__constant__ float offset;
__device__ int launches;

template <typename T, int kTimes>
__global__ void scale_kernel(T* x) {
  x[threadIdx.x] = x[threadIdx.x] * kTimes + offset;
  if (threadIdx.x == 0) ++launches;
}

void scale(torch::Tensor x, double by) {
  const float value = by;
  cudaMemcpyToSymbol(offset, &value, sizeof value);
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "scale", [&] {
    scale_kernel<scalar_t, TIMES><<<1, x.numel()>>>(x.data_ptr<scalar_t>());
  });
}

int64_t count() {
  int value = 0;
  cudaMemcpyFromSymbol(&value, launches, sizeof value);
  return value;
}

torch::Tensor running_sum(torch::Tensor x) {
  auto out = torch::empty_like(x);
  size_t bytes = 0;
  cub::DeviceScan::InclusiveSum(nullptr, bytes, x.data_ptr<int>(), out.data_ptr<int>(), x.numel());
  auto storage = torch::empty({int64_t(bytes)}, x.options().dtype(torch::kUInt8));
  cub::DeviceScan::InclusiveSum(storage.data_ptr(), bytes, x.data_ptr<int>(), out.data_ptr<int>(),
                                x.numel());
  return out;
}

TORCH_LIBRARY(shipped, m) {
  m.def("scale", scale);
  m.def("count", count);
  m.def("running_sum", running_sum);
}
