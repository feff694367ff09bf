// Host functions of each kind that a graph must follow, or must refuse.
#include <torch/extension.h>

using torch::Tensor;

#define EACH(i, n) \
  for (int64_t i = blockIdx.x * blockDim.x + threadIdx.x; i < (n); i += gridDim.x * blockDim.x)

static int blocks_for(int64_t n, int each = 32) { return static_cast<int>((n + each - 1) / each); }

template <class T>
__global__ void scale_kernel(T* out, const T* x, T by, int64_t n) {
  EACH(i, n) out[i] = x[i] * by;
}

Tensor scale(const Tensor& given, double by) {
  const Tensor x = given.contiguous();
  Tensor out = torch::empty_like(x);
  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "scale", [&] {
    scale_kernel<<<blocks_for(x.numel()), 32>>>(out.data_ptr<scalar_t>(), x.data_ptr<scalar_t>(),
                                                scalar_t(by), x.numel());
  });
  return out;
}

// No pointer is const, so only the compiled code tells what is written.
struct Job {
  float* sums;
  int count;
  float* terms;
  int64_t step;
};

__global__ void add_kernel(Job job) { EACH(i, job.count) job.sums[i * job.step] += job.terms[i]; }

Tensor add_to(Tensor sums, Tensor terms) {
  TORCH_CHECK(sums.dim() == 1 && sums.numel() == terms.numel() && terms.is_contiguous());
  add_kernel<<<1, 1>>>(
      {sums.data_ptr<float>(), int(sums.numel()), terms.data_ptr<float>(), sums.stride(0)});
  return sums;
}

__global__ void pool_kernel(torch::PackedTensorAccessor32<float, 2> out,
                            torch::PackedTensorAccessor32<float, 2> x, int stride, float* tiles) {
  EACH(i, out.size(0) * out.size(1)) {
    const int row = i / out.size(1), column = i % out.size(1);
    out[row][column] = x[row][column * stride] + x[row][column * stride + 2];
    atomicAdd(tiles + i / 256, 1.0f);
  }
}

// A rounded quotient, that of a product, and a layout that is not the usual one.
std::tuple<Tensor, Tensor, int64_t, std::optional<Tensor>, std::string> pool(Tensor x, int stride) {
  const int64_t width = (x.size(1) - 3) / stride + 1;
  Tensor out = torch::empty({width, x.size(0)}, x.options()).t();
  Tensor tiles = torch::empty({blocks_for(x.numel(), 256)}, x.options());
  cudaMemsetAsync(tiles.data_ptr(), 0, tiles.nbytes());
  pool_kernel<<<2, 32>>>(out.packed_accessor32<float, 2>(), x.packed_accessor32<float, 2>(), stride,
                         tiles.data_ptr<float>());
  return {out, tiles, 2 * width, std::nullopt, "pooled"};
}

Tensor joined(const std::vector<Tensor>& parts) {
  int64_t count = 0;
  for (const Tensor& part : parts) count += part.numel();
  Tensor out = torch::empty({count}, parts[0].options());
  float* to = out.data_ptr<float>();
  for (const Tensor& part : parts) {
    cudaMemcpyAsync(to, part.data_ptr<float>(), part.nbytes(), cudaMemcpyDeviceToDevice);
    to += part.numel();
  }
  return out;
}

void clear_first(Tensor x) { x[0].zero_(); }

Tensor capped(Tensor x) { return scale(x.slice(0, 0, 64), 2); }

// Neither does for 77 what it does for any size that a trial is likely to have.
Tensor odd_size(Tensor x) { return scale(x.size(0) == 77 ? x.slice(0, 1) : x, 2); }
Tensor odd_write(Tensor x) {
  if (x.size(0) == 77) add_to(x, x.clone());
  return scale(x, 1);
}

Tensor by_item(Tensor x) { return scale(x.slice(0, 0, 1 + (x[0].item<float>() > 0)), 2); }
Tensor by_copy(Tensor x) {
  float first;
  cudaMemcpy(&first, x.data_ptr<float>(), sizeof first, cudaMemcpyDeviceToHost);
  return scale(x, first);
}
Tensor by_pointer(Tensor x) {
  const Tensor on_host = (x.abs() + 1).to(torch::kInt).cpu();
  return scale(x, 100 / *on_host.data_ptr<int>());
}
Tensor by_resize(Tensor x) { return scale(x.resize_({2}), 2); }
Tensor by_view(Tensor x) { return x.slice(0, 1); }

__global__ void table_kernel(float* const* table) { *table[threadIdx.x] += 1; }

void through_table(Tensor a, Tensor b) {
  float* const addresses[] = {a.data_ptr<float>(), b.data_ptr<float>()};
  Tensor table = torch::empty({2}, a.options().dtype(torch::kLong));
  cudaMemcpy(table.data_ptr(), addresses, sizeof addresses, cudaMemcpyHostToDevice);
  table_kernel<<<1, 2>>>(static_cast<float**>(table.data_ptr()));
}

Tensor noisy(Tensor x) { return scale(torch::rand_like(x), 1); }

struct Tripled : torch::autograd::Function<Tripled> {
  static Tensor forward(torch::autograd::AutogradContext* ctx, Tensor x) {
    ctx->save_for_backward({x});
    return scale(x * x, 3);
  }
  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* ctx,
                                                 torch::autograd::variable_list gradients) {
    return {scale(gradients[0] * ctx->get_saved_variables()[0], 6)};
  }
};

std::vector<Tensor> with_gradient(Tensor x, Tensor y) {
  return {Tripled::apply(x) * y, scale(y, 1)};
}
Tensor product(Tensor a, Tensor b) { return scale(torch::mm(a, b).to(torch::kFloat), 1); }

TORCH_LIBRARY(in_graphs, m) {
  // As in many extensions, the schema says nothing of the write.
  m.def("unmarked", [](Tensor& sums, Tensor& terms) { add_to(sums, terms); });
  m.def("keyed(Tensor x, float by) -> Tensor");
  m.impl("keyed", torch::kCPU, &scale).impl("keyed", torch::kCUDA, &scale);
}

#define BIND(name) m.def(#name, &name)
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
  m.def("scale", &scale, py::arg("x"), py::arg("by") = 2.0);
  BIND(add_to), BIND(pool), BIND(joined), BIND(clear_first), BIND(capped), BIND(odd_size),
      BIND(odd_write);
  BIND(by_item), BIND(by_copy), BIND(by_pointer), BIND(by_resize), BIND(by_view);
  BIND(through_table), BIND(noisy), BIND(with_gradient), BIND(product);
}
