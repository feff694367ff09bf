// Built with no nvcc and with it. Each function must give the same from both.
#include <ATen/cuda/CUDAContext.h>
#include <ATen/cuda/CUDAEvent.h>
#include <ATen/cuda/CUDAGeneratorImpl.h>
#include <c10/cuda/CUDACachingAllocator.h>
#include <cooperative_groups.h>
#include <cublas_v2.h>
#include <curand_kernel.h>
#include <torch/extension.h>

#include <ATen/cuda/CUDAGraphsUtils.cuh>

using torch::Tensor;

#define OK(call) C10_CUDA_CHECK(call)

__global__ void axpy_kernel(float* out, const float* x, double a) {
  out[threadIdx.x] += a * x[threadIdx.x];
}

Tensor extended(Tensor x) {
  Tensor out = torch::ones_like(x);
  cudaLaunchAttribute attribute;
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 0;
  cudaLaunchConfig_t config{};
  config.gridDim = 1;
  config.blockDim = x.numel();
  config.attrs = &attribute;
  config.numAttrs = 1;
  OK(cudaFuncSetCacheConfig(axpy_kernel, cudaFuncCachePreferL1));
  OK(cudaLaunchKernelEx(&config, axpy_kernel, out.data_ptr<float>(), x.data_ptr<float>(), 3));
  return out;
}

__global__ void cluster_kernel(int* ranks) {
#if __CUDA_ARCH__ >= 900
  ranks[blockIdx.x] = __clusterRelativeBlockRank();
#endif
}

Tensor clustered(Tensor like) {
  Tensor ranks = torch::full({8}, -1, like.options().dtype(torch::kInt));
  cudaLaunchAttribute attribute;
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {4, 1, 1};
  const cudaLaunchConfig_t config{8, 1, 0, at::cuda::getCurrentCUDAStream(), &attribute, 1};
  OK(cudaLaunchKernelEx(&config, cluster_kernel, ranks.data_ptr<int>()));
  return ranks;
}

std::vector<int> suggested() {
  int grid = 0, block = 0, small_grid = 0, small_block = 0;
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, axpy_kernel));
  OK(cudaOccupancyMaxPotentialBlockSize(&small_grid, &small_block, axpy_kernel, 20000, 200));
  return {grid, block, small_grid, small_block};
}

__device__ float staged[4];
__constant__ float weights[4];

__global__ void stage_kernel(const float* x) { staged[threadIdx.x] = 2 * x[threadIdx.x]; }
template <int Power>
__global__ void weigh_kernel(float* out) {
  out[threadIdx.x] = weights[threadIdx.x] * Power;
}

// The second instance is first loaded when the constant has been written on the device.
Tensor through_symbols(Tensor x, bool is_second) {
  Tensor out = torch::empty({4}, x.options());
  void* from = nullptr;
  size_t bytes = 0;
  OK(cudaGetSymbolAddress(&from, staged));
  OK(cudaGetSymbolSize(&bytes, staged));
  stage_kernel<<<1, 4>>>(x.data_ptr<float>());
  OK(cudaMemcpyToSymbolAsync(weights, from, bytes, 0, cudaMemcpyDeviceToDevice));
  (is_second ? weigh_kernel<2> : weigh_kernel<1>)<<<1, 4>>>(out.data_ptr<float>());
  return out;
}

Tensor through_other_memory(Tensor x) {
  const size_t rows = x.size(0), width = x.size(1) * sizeof(float);
  const auto stream = at::cuda::getCurrentCUDAStream();
  float *pitched = nullptr, *ordered = nullptr;
  size_t pitch = 0;
  OK(cudaMallocPitch(&pitched, &pitch, width, rows));
  OK(cudaMallocAsync(&ordered, x.nbytes(), stream));
  c10::DataPtr cached = c10::cuda::CUDACachingAllocator::get()->allocate(x.nbytes());
  OK(cudaMemcpy2D(pitched, pitch, x.data_ptr(), width, width, rows, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy2DAsync(ordered, width, pitched, pitch, width, rows, cudaMemcpyDefault, stream));
  OK(cudaMemcpyAsync(cached.get(), ordered, x.nbytes(), cudaMemcpyDeviceToDevice, stream));
  Tensor out = torch::zeros_like(x);
  axpy_kernel<<<1, x.numel(), 0, stream>>>(out.data_ptr<float>(), static_cast<float*>(cached.get()),
                                           1);
  at::cuda::CUDAEvent done;
  done.record();
  done.synchronize();
  cudaStreamCaptureStatus status;
  OK(cudaStreamIsCapturing(stream, &status));
  TORCH_CHECK(done.query() && cudaStreamQuery(stream) == cudaSuccess &&
              status == cudaStreamCaptureStatusNone);
  OK(cudaFreeAsync(ordered, stream));
  OK(cudaFree(pitched));
  return out;
}

__global__ void random_kernel(float* out, at::PhiloxCudaState given) {
  const auto [seed, offset] = at::cuda::philox::unpack(given);
  curandStatePhilox4_32_10_t state;
  curand_init(seed, threadIdx.x, offset, &state);
  out[threadIdx.x] = curand_uniform(&state);
}

Tensor uniform(Tensor like, std::optional<at::Generator> given) {
  auto* generator = at::get_generator_or_default<at::CUDAGeneratorImpl>(
      given, at::cuda::detail::getDefaultCUDAGenerator());
  const std::lock_guard<std::mutex> lock(generator->mutex_);
  Tensor out = torch::empty_like(like);
  random_kernel<<<1, out.numel(), 0, at::cuda::getCurrentCUDAStream()>>>(
      out.data_ptr<float>(), generator->philox_cuda_state(5));
  return out;
}

__global__ void sample_kernel(float* out, cudaTextureObject_t texture, int rank, float at) {
  const float x = threadIdx.x + at, y = blockIdx.x + at;
  out[blockIdx.x * blockDim.x + threadIdx.x] = rank == 1   ? tex1Dfetch<float>(texture, threadIdx.x)
                                               : rank == 2 ? tex2D<float>(texture, x, y)
                                                           : tex3D<float>(texture, x, y, 1.5f);
}

// `x` has two planes of rows of 32.
Tensor sampled(Tensor x, const std::string& kind, float at) {
  const size_t rows = x.size(1), width = 32 * sizeof(float);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource;
  memset(&resource, 0, sizeof resource);
  cudaArray_t array = nullptr;
  if (kind == "linear") {
    resource.resType = cudaResourceTypeLinear;
    resource.res.linear = {x.data_ptr(), format, x.nbytes()};
  } else if (kind == "pitched") {
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {x.data_ptr(), format, 32, rows, width};
  } else if (kind == "array") {
    OK(cudaMallocArray(&array, &format, 32, rows));
    const Tensor on_host = x.cpu();
    OK(cudaMemcpy2DToArray(array, 0, 0, on_host.data_ptr(), width, width, rows,
                           cudaMemcpyHostToDevice));
  } else {
    cudaMemcpy3DParms copy = {};
    copy.extent = make_cudaExtent(32, rows, 2);
    OK(cudaMalloc3DArray(&array, &format, copy.extent));
    copy.srcPtr = make_cudaPitchedPtr(x.data_ptr(), width, 32, rows);
    copy.dstArray = array;
    copy.kind = cudaMemcpyDeviceToDevice;
    OK(cudaMemcpy3D(&copy));
  }
  if (array != nullptr) resource.res.array.array = array;
  cudaTextureDesc reading = {};
  reading.addressMode[0] = cudaAddressModeBorder;
  reading.addressMode[1] = reading.addressMode[2] = cudaAddressModeClamp;
  reading.filterMode = kind == "linear" ? cudaFilterModePoint : cudaFilterModeLinear;
  cudaTextureObject_t texture = 0;
  OK(cudaCreateTextureObject(&texture, &resource, &reading, nullptr));
  Tensor out = torch::empty_like(x[0]);
  sample_kernel<<<rows, 32>>>(out.data_ptr<float>(), texture,
                              kind == "linear"   ? 1
                              : kind == "volume" ? 3
                                                 : 2,
                              at);
  OK(cudaDeviceSynchronize());
  OK(cudaDestroyTextureObject(texture));
  OK(cudaFreeArray(array));
  return out;
}

// a @ b for each of a batch, which cuBLAS sees transposed.
Tensor product(Tensor a, Tensor b, const std::string& way) {
  const int count = a.size(0), m = a.size(1), k = a.size(2), n = b.size(2);
  Tensor out = torch::full({count, m, n}, NAN, a.options());
  cublasHandle_t handle = at::cuda::getCurrentCUDABlasHandle();
  const float one = 1, zero = 0;
  if (way == "own") {
    TORCH_CUDABLAS_CHECK(cublasCreate(&handle));
    for (int at = 0; at < count; ++at)
      TORCH_CUDABLAS_CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one,
                                       b[at].data_ptr<float>(), n, a[at].data_ptr<float>(), k,
                                       &zero, out[at].data_ptr<float>(), n));
    TORCH_CUDABLAS_CHECK(cublasDestroy(handle));
  } else if (way == "strided") {
    TORCH_CUDABLAS_CHECK(cublasSgemmStridedBatched(
        handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.data_ptr<float>(), n, k * n,
        a.data_ptr<float>(), k, m * k, &zero, out.data_ptr<float>(), n, m * n, count));
  } else {
    TORCH_CUDABLAS_CHECK(cublasGemmStridedBatchedEx(
        handle, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b.data_ptr(), CUDA_R_16F, n, k * n,
        a.data_ptr(), CUDA_R_16F, k, m * k, &zero, out.data_ptr(), CUDA_R_16F, n, m * n, count,
        CUDA_R_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
  }
  return out;
}

float dot(Tensor a, Tensor b) {
  float result = 0;
  TORCH_CUDABLAS_CHECK(cublasSdot(at::cuda::getCurrentCUDABlasHandle(), a.numel(),
                                  a.data_ptr<float>(), 1, b.data_ptr<float>(), 1, &result));
  return result;
}

#define BIND(name) m.def(#name, &name)
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  BIND(extended), BIND(clustered), BIND(suggested), BIND(through_symbols),
      BIND(through_other_memory);
  BIND(uniform), BIND(sampled), BIND(product), BIND(dot);
}
