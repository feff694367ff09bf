"""Kernels that host code launches."""

import shutil

import pytest
import torch

import cukiln

FORMS = r"""
#include <torch/extension.h>
#include <ATen/cuda/CUDAContext.h>
#include <c10/cuda/CUDAGuard.h>
#include <cooperative_groups.h>
#include <cuda_fp16.h>
namespace cg = cooperative_groups;
using torch::Tensor;

enum class Sign { kPlus, kMinus };
struct Affine {
  float scale, shift;
  __device__ float operator()(float v) const { return v * scale + shift; }
};
struct Span { const float* data; int count; };
__device__ __forceinline__ int place() { return blockIdx.x * blockDim.x + cg::this_thread_block().thread_rank(); }
__device__ float cube(float v) { return v * v * v; }

namespace {
template <typename T, Sign S = Sign::kMinus, int = 0>
__global__ void __launch_bounds__(256) shift(T* __restrict__ out, const T* x, T by, size_t n) {
  if (place() < n) out[place()] = S == Sign::kPlus ? x[place()] + by : x[place()] - by;
}
}
namespace inner {
__global__ void fill(float* out, float fill) { out[place()] = fill; }
__global__ void fill(int* out, int value, int = 2) { out[place()] = value * 2; }
}
template <class F> __global__ void apply(float* out, Span in, F f) { if (place() < in.count) out[place()] = f(in.data[place()]); }
template <float (*F)(float)> __global__ void through(float* x) { x[place()] = F(x[place()]); }
template <class T> __global__ void mark(T* out) { *out = 1; }
template <> __global__ void mark<int>(int* out) { *out = 2; }
template <class... A> __global__ void total(double* out, A... each) { *out = (each + ...); }
extern "C" __global__ void reverse(float* x) {
  extern __shared__ float tile[];
  tile[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  x[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];
}
template <class T>
__global__ void rows(torch::PackedTensorAccessor32<T, 2, torch::RestrictPtrTraits> x, at::PackedTensorAccessor64<T, 1> out) {
  for (int j = 0; j < x.size(1); ++j) out[threadIdx.x] += x[threadIdx.x][j];
}
__global__ void halves(__half* x, __half by) { x[place()] = __hmul(x[place()], by); }
__global__ void child(float* row, float value) { row[threadIdx.x] = value; }
__global__ void parent(float* x, int width) { child<<<1, width>>>(x + threadIdx.x * width, threadIdx.x); }

#define LAUNCH(kernel, n, ...) kernel<<<((n) + 255) / 256, 256, 0, at::cuda::getCurrentCUDAStream()>>>(__VA_ARGS__)

Tensor shifted(const Tensor& x, double by, bool plus = false) {
  const at::cuda::OptionalCUDAGuard guard(device_of(x));
  Tensor out = torch::empty_like(x);
  AT_DISPATCH_ALL_TYPES_AND(at::kHalf, x.type(), "shifted", ([&] {
    if (plus) shift<scalar_t, Sign::kPlus><<<dim3((x.numel() + 255) / 256), 256>>>(out.data<scalar_t>(), x.data<scalar_t>(), by, x.numel());
    else LAUNCH(shift, x.numel(), out.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(), scalar_t(by), x.numel());
  }));
  C10_CUDA_KERNEL_LAUNCH_CHECK();
  return out;
}
void overloads(Tensor a, Tensor b) {
  inner::fill<<<1, 4>>>(a.data_ptr<float>(), 3);
  inner::fill << <1, 4>> > (b.data_ptr<int>(), 3.9);
}
Tensor functor(Tensor x) {
  Tensor out = torch::empty_like(x);
  auto run = [&](auto f) { apply<<<1, 256>>>(out.data_ptr<float>(), {x.data_ptr<float>(), int(x.numel())}, f); };
  run(Affine{2, 1});
  through<cube><<<1, x.numel()>>>(out.data_ptr<float>());
  return out;
}
void specialized(Tensor a, Tensor b, Tensor c) {
  mark<<<1, 1>>>(a.data_ptr<float>());
  mark<<<1, 1>>>(b.data_ptr<int>());
  total<<<1, 1>>>(c.data_ptr<double>(), 1, 2.5f, char(3));
}
void by_address(Tensor x, int way) {
  float* data = x.data_ptr<float>();
  void* arguments[] = {&data};
  void (*pointer)(float*) = reverse;
  C10_CUDA_CHECK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, 64 << 10));
  if (way == 0) reverse<<<1, x.numel(), 64 << 10>>>(data);
  if (way == 1) pointer<<<1, x.numel(), x.nbytes()>>>(data);
  if (way == 2) C10_CUDA_CHECK(cudaLaunchKernel((void*)reverse, 1, x.numel(), arguments, x.nbytes(), 0));
}
Tensor row_sums(Tensor x) {
  Tensor out = torch::zeros({x.size(0)}, x.options());
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "rows", [&] {
    rows<<<1, x.size(0)>>>(x.packed_accessor32<scalar_t, 2, torch::RestrictPtrTraits>(), out.packed_accessor64<scalar_t, 1>());
  });
  return out;
}
void in_half(Tensor x) { halves<<<1, x.numel()>>>(reinterpret_cast<__half*>(x.data_ptr<at::Half>()), __float2half(0.5f)); }
void children(Tensor x) { parent<<<1, x.size(0)>>>(x.data_ptr<float>(), x.size(1)); cudaDeviceSynchronize(); }
void sized(Tensor x, int grid, int block) { inner::fill<<<grid, block>>>(x.data_ptr<float>(), 1.f); }
Tensor forgets_options(Tensor x) {
  Tensor out = torch::zeros({x.numel()});
  shift<<<1, 256>>>(out.data_ptr<float>(), x.data_ptr<float>(), 1.f, x.numel());
  return out;
}
"""
forms = cukiln.module(FORMS)


def poison(device, *shape, dtype=torch.float32):
    return torch.full(shape, -77, dtype=dtype, device=device)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.int64])
def test_a_dispatch_launches_the_instance_for_the_dtype(device, dtype):
    x = (torch.randn(1000, device=device) * 9).to(dtype)
    torch.testing.assert_close(forms.shifted(x, 3), x - 3)
    torch.testing.assert_close(forms.shifted(by=3, x=x, plus=True), x + 3)


@pytest.mark.skipif(not shutil.which("clang++"), reason="needs clang++")
def test_clang_builds_the_same_host_code(monkeypatch):
    monkeypatch.setenv("CXX", "clang++")
    made, x = cukiln.module(FORMS), torch.randn(100)
    torch.testing.assert_close(made.shifted(x, 3), x - 3)
    torch.testing.assert_close(made.functor(x), (2 * x + 1) ** 3)
    assert cukiln.module(RUNTIME).least() == [1, 2, 1, 0.5]


def test_the_compiler_picks_the_overload_and_converts_the_arguments(device):
    a, b = poison(device, 4), poison(device, 4, dtype=torch.int32)
    forms.overloads(a, b)
    assert (a.tolist(), b.tolist()) == ([3] * 4, [6] * 4)


def test_structs_functors_and_functions_are_passed(device):
    x = torch.randn(100, device=device)
    torch.testing.assert_close(forms.functor(x), (2 * x + 1) ** 3)


def test_specializations_and_packs_are_told_apart(device):
    given = [
        poison(device, 1, dtype=dtype) for dtype in (torch.float32, torch.int32, torch.float64)
    ]
    forms.specialized(*given)
    assert [each.item() for each in given] == [1, 2, 6.5]


@pytest.mark.parametrize("way", range(3))
def test_a_kernel_is_launched_by_name_by_pointer_or_by_the_runtime(device, way):
    x = torch.randn(64, device=device)
    expected = x.flip(0)
    forms.by_address(x, way)
    assert torch.equal(x, expected)
    assert x._version == 0


def test_accessors_follow_strides(device):
    x = torch.randn(7, 10, device=device).t()[::2]
    torch.testing.assert_close(forms.row_sums(x), x.sum(1))


def test_cudas_half_crosses(device):
    x = torch.randn(32, device=device).half()
    expected = x * 0.5
    forms.in_half(x)
    assert torch.equal(x, expected)


def test_a_kernel_launches_children(device):
    x = poison(device, 3, 5)
    forms.children(x)
    assert torch.equal(x.cpu(), torch.arange(3.0)[:, None].expand(3, 5))


@pytest.mark.parametrize(
    ("grid", "block", "words"), [(1, 2000, "block is too large"), (0, 4, "not empty")]
)
def test_a_refused_launch_raises_and_the_next_one_runs(device, grid, block, words):
    x = poison(device, 4)
    with pytest.raises(cukiln.LaunchError, match=words):
        forms.sized(x, grid, block)
    forms.sized(x, 1, 4)
    assert x.tolist() == [1] * 4


@pytest.mark.gpu
def test_a_cpu_tensor_among_a_gpus_is_named():
    with pytest.raises(cukiln.LaunchError, match=r"(?s)'out'.*a tensor on the CPU"):
        forms.forgets_options(torch.ones(4, device="cuda"))


@pytest.mark.gpu
def test_stream_0_is_the_current_stream_and_can_be_captured():
    x = torch.randn(1000, device="cuda")
    forms.shifted(x, 1, True)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        out = forms.shifted(x, 1, True)
    x.normal_()
    graph.replay()
    torch.testing.assert_close(out, x + 1)


def test_a_stream_guard_moves_operators_but_no_launch_that_names_no_stream(device):
    made = cukiln.module("""
    __global__ void one(float* x) { *x = 1; }
    std::pair<bool, bool> guarded(at::Tensor x) {
      const auto side = at::cuda::getStreamFromPool(), before = at::cuda::getCurrentCUDAStream();
      bool was_set = false;
      {
        at::cuda::CUDAStreamGuard guard(side);
        was_set = at::cuda::getCurrentCUDAStream().stream() == side.stream();
        one<<<1, 1>>>(x.data_ptr<float>());
      }
      return {was_set, at::cuda::getCurrentCUDAStream().stream() == before.stream()};
    }""")
    x = poison(device, 1)
    assert made.guarded(x) == (True, True)
    if device.type == "cuda":
        # A capture sees only its own stream.
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
            made.guarded(x)
        x.zero_()
        graph.replay()
    assert x.item() == 1


def test_the_address_of_a_temporary_serves_the_launch_that_follows(device):
    made = cukiln.module("""
    __global__ void copy(float* out, const float* x) { out[blockIdx.x * 256 + threadIdx.x] = x[blockIdx.x * 256 + threadIdx.x]; }
    void run(at::Tensor out, at::Tensor x) {
      const float* data = x.contiguous().data_ptr<float>();
      copy<<<x.numel() / 256, 256>>>(out.data_ptr<float>(), data);
    }""")
    for side in (16, 4096):
        out, x = poison(device, side, side), torch.randn(side, side, device=device).t()
        made.run(out, x)
        assert torch.equal(out, x)


def test_a_transform_that_hides_the_memory_is_refused_with_what_helps():
    with pytest.raises(cukiln.ArgumentError, match="custom_op"):
        torch.vmap(lambda x: forms.shifted(x, 1))(torch.ones(2, 4))


def test_a_parameter_that_the_two_compilers_lay_out_differently_is_refused(device):
    made = cukiln.module("""
    struct Odd { int a;
    #ifdef __CUDA_ARCH__
      int b;
    #endif
    };
    __global__ void use(int* out, Odd odd) { *out = odd.a; }
    void run(at::Tensor out) { use<<<1, 1>>>(out.data_ptr<int>(), Odd{1}); }""")
    with pytest.raises(cukiln.CompileError, match=r"(?s)'odd'.*8 bytes.*4 bytes"):
        made.run(poison(device, 1, dtype=torch.int32))


RUNTIME = r"""
#define OK(call) C10_CUDA_CHECK(call)
__constant__ float weights[4] = {1, 1, 1, 5};
__device__ int counter = 10;
__global__ void weigh(float* x, int n) { if (threadIdx.x < n) { x[threadIdx.x] *= weights[threadIdx.x % 4]; atomicAdd(&counter, 1); } }

std::vector<float> round_trip(std::vector<float> values) {
  float* memory;
  const size_t bytes = values.size() * sizeof(float);
  cudaStream_t stream;
  cudaEvent_t start, end;
  OK(cudaStreamCreate(&stream));
  OK(cudaEventCreate(&start));
  OK(cudaEventCreate(&end));
  OK(cudaMalloc(&memory, bytes));
  OK(cudaMemcpy(memory, values.data(), bytes, cudaMemcpyHostToDevice));
  OK(cudaMemsetAsync(memory, 0, sizeof(float), stream));
  OK(cudaEventRecord(start, stream));
  weigh<<<1, 32, 0, stream>>>(memory, values.size());
  OK(cudaEventRecord(end, stream));
  OK(cudaMemcpyAsync(values.data(), memory, bytes, cudaMemcpyDeviceToHost, stream));
  OK(cudaStreamSynchronize(stream));
  float milliseconds = -1;
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  TORCH_CHECK(milliseconds >= 0);
  OK(cudaFree(memory));
  OK(cudaEventDestroy(start));
  OK(cudaEventDestroy(end));
  OK(cudaStreamDestroy(stream));
  return values;
}
void set_weights(at::Tensor some) { OK(cudaMemcpyToSymbol(weights, some.data_ptr<float>(), some.nbytes(), sizeof(float))); }
int weighed(at::Tensor x) {
  weigh<<<1, 32>>>(x.data_ptr<float>(), x.numel());
  int count = 0;
  OK(cudaMemcpyFromSymbol(&count, counter, sizeof count));
  return count;
}
std::tuple<std::string, int, int, int> properties(at::Tensor x) {
  const cudaDeviceProp* all = at::cuda::getCurrentDeviceProperties();
  int blocks = 0;
  cudaFuncAttributes attributes;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, weigh, 32, 0));
  OK(cudaFuncGetAttributes(&attributes, weigh));
  return {all->name, all->multiProcessorCount, blocks, attributes.maxThreadsPerBlock};
}
std::vector<std::string> errors() {
  const cudaError_t first = cudaSetDevice(99);
  return {cudaGetErrorName(first), cudaGetErrorString(cudaPeekAtLastError()), cudaGetErrorName(cudaGetLastError()),
          cudaGetErrorName(cudaGetLastError())};
}
std::vector<double> least() { return {min(1, 2u) * 1.0, max(1.5f, 2.0), min(NAN, 1.f), rsqrtf(4)}; }
"""


def test_host_code_allocates_copies_and_times_by_itself():
    assert cukiln.module(RUNTIME).round_trip([1, 2, 3, 4]) == [0, 2, 3, 20]


def test_symbols_are_written_in_part_and_read_back(device):
    made, x = cukiln.module(RUNTIME), torch.ones(4, device=device)
    made.set_weights(torch.tensor([2.0, 3.0], device=device))
    assert made.weighed(x) == 14
    made.set_weights(torch.tensor([7.0]))
    assert made.weighed(x) == 18
    assert x.tolist() == [1, 14, 9, 25]
    assert made.get_global("counter", torch.int32, device).item() == 18


def test_a_kernels_versions_are_those_that_it_was_compiled_for(device):
    made = cukiln.module("""
    __global__ void tell(int* out) { *out = __CUDA_ARCH__; }
    std::tuple<int, int> versions(at::Tensor out) {
      tell<<<1, 1>>>(out.data_ptr<int>());
      cudaFuncAttributes attributes;
      C10_CUDA_CHECK(cudaFuncGetAttributes(&attributes, tell));
      return {attributes.ptxVersion, attributes.binaryVersion};
    }""")
    out = torch.full((1,), -1, dtype=torch.int32, device=device)
    ptx, binary = made.versions(out)
    assert 10 * ptx == 10 * binary == out.item()


def test_properties_and_errors_are_cudas(device):
    made = cukiln.module(RUNTIME)
    name, processors, blocks, threads = made.properties(torch.ones(1, device=device))
    if torch.cuda.is_available():
        known = torch.cuda.get_device_properties(0)
        assert (name, processors) == (known.name, known.multi_processor_count)
    assert (processors > 0, blocks > 0, threads) == (True, True, 1024)
    invalid = "cudaErrorInvalidDevice"
    assert made.errors() == [invalid, "invalid device ordinal", invalid, "cudaSuccess"]
    assert made.least() == [1, 2, 1, 0.5]
