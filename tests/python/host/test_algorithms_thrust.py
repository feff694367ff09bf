"""Thrust in host code. nvcc can build the same program."""

import pytest
import torch

import cukiln
from host.test_algorithms import compare_with_nvcc, ours, padded, same, with_runs

pytestmark = [pytest.mark.slow, pytest.mark.no_cross_compile]

HEADERS = """binary_search copy count device_vector execution_policy extrema gather host_vector
inner_product iterator/constant_iterator iterator/counting_iterator iterator/discard_iterator
iterator/transform_iterator reduce scan scatter sequence sort transform_reduce unique"""
INCLUDES = "".join(f"#include <thrust/{name}.h>\n" for name in HEADERS.split())
PROGRAM = f"""{INCLUDES}
struct Times {{ int factor; __device__ int64_t operator()(int x) const {{ return int64_t(x) * factor; }} }};
struct Odd {{ __host__ __device__ bool operator()(int x) const {{ return x & 1; }} }};
struct Mark {{ int* out; __host__ __device__ void operator()(int i) {{ out[i] += i; }} }};
struct LastDigit {{ __host__ __device__ bool operator()(int a, int b) const {{ return a % 10 < b % 10; }} }};
struct SameHalf {{ __host__ __device__ bool operator()(int a, int b) const {{ return a / 2 == b / 2; }} }};
"""
PROGRAM += """
struct FromTorch {
  using value_type = char;
  char* allocate(std::ptrdiff_t n) {
    held.push_back(torch::full({n}, 255, options.dtype(torch::kByte)));
    return ++open, items<char>(held.back());
  }
  void deallocate(char*, size_t) { --open; }
  torch::TensorOptions options;
  Tensors held;
  int open = 0;
};
static Tensor numbers(std::vector<int64_t> values) { return torch::tensor(values); }

// Each template runs with a device's policy, and with none on the host's pointers.
template <class... P> Tensors elements_with(Tensor x, Tensor map, P... policy) {
  Tensor a = poison(x), b = poison(x), c = poison(x), d = poison(x);
  int *in = items<int>(x), *order = items<int>(map), n = x.numel();
  thrust::sequence(policy..., items<int>(a), items<int>(a) + n, 5, -2);
  thrust::transform(policy..., in, in + n, items<int>(a), items<int>(a), thrust::minus<int>());
  thrust::gather(policy..., order, order + n, in, items<int>(b));
  thrust::scatter(policy..., in, in + n, order, items<int>(c));
  thrust::fill_n(policy..., items<int>(d), n / 2, 9);
  return {a, b, c, d};
}
template <class... P> Tensors totals_with(Tensor x, P... policy) {
  int *in = items<int>(x), *end = in + x.numel();
  return {numbers({thrust::reduce(policy..., in, end, int64_t(1) << 40), thrust::count_if(policy..., in, end, Odd()),
                   thrust::inner_product(policy..., in, end, in, int64_t(3)),
                   thrust::max_element(policy..., in, end) - in})};
}
template <class... P> Tensors scans_with(Tensor x, P... policy) {
  Tensor a = poison(x.to(torch::kInt)), b = poison(a);
  uint8_t *in = items<uint8_t>(x), *end = in + x.numel();
  thrust::inclusive_scan(policy..., in, end, items<int>(a));
  thrust::exclusive_scan(policy..., in, end, items<int>(b), 4);
  return {a, b};
}
template <class... P> Tensors compactions_with(Tensor x, P... policy) {
  Tensor a = poison(x), b = x.clone(), c = poison(x), d = poison(x);
  int *in = items<int>(x), n = x.numel();
  int64_t odd = thrust::copy_if(policy..., in, in + n, items<int>(a), Odd()) - items<int>(a);
  int64_t kept = thrust::unique(policy..., items<int>(b), items<int>(b) + n) - items<int>(b);
  auto ends = thrust::reduce_by_key(policy..., in, in + n, thrust::make_constant_iterator(1), items<int>(c),
                                    items<int>(d), SameHalf());
  return {a, b.slice(0, 0, kept), c, d, numbers({odd, ends.second - items<int>(d)})};
}
template <class... P> Tensors sorts_with(Tensor x, Tensor index, P... policy) {
  Tensor a = x.clone(), b = index.clone(), c = x.clone(), d = index.clone(), low = poison(x), high = poison(x);
  int *in = items<int>(x), *down = items<int>(a), n = x.numel();
  thrust::stable_sort_by_key(policy..., down, down + n, items<int>(b), thrust::greater<int>());
  thrust::stable_sort_by_key(policy..., items<int>(c), items<int>(c) + n, items<int>(d), LastDigit());
  thrust::lower_bound(policy..., down, down + n, in, in + n, items<int>(low), thrust::greater<int>());
  thrust::upper_bound(policy..., down, down + n, in, in + n, items<int>(high), thrust::greater<int>());
  return {a, b, c, d, low, high};
}
#define EITHER(f, policy, ...) return on_host ? f(__VA_ARGS__) : f(__VA_ARGS__, policy)
#define STREAM at::cuda::getCurrentCUDAStream()
Tensors elements(bool on_host, Tensor x, Tensor map) { EITHER(elements_with, thrust::device, x, map); }
Tensors totals(bool on_host, Tensor x) { EITHER(totals_with, thrust::cuda::par.on(STREAM), x); }
Tensors scans(bool on_host, Tensor x) { EITHER(scans_with, thrust::cuda::par_nosync.on(STREAM), x); }
Tensors compactions(bool on_host, Tensor x) { EITHER(compactions_with, thrust::cuda::par, x); }
Tensors sorts(bool on_host, Tensor x, Tensor index) {
  FromTorch allocator{x.options()};
  Tensors out = on_host ? sorts_with(x, index) : sorts_with(x, index, thrust::cuda::par(allocator).on(STREAM));
  TORCH_CHECK(allocator.open == 0 && (on_host || x.numel() < 2 || !allocator.held.empty()));
  return out;
}

Tensors vectors(Tensor x) {
  thrust::device_ptr<int> in = thrust::device_pointer_cast(items<int>(x));
  thrust::device_vector<int> v(in, in + x.numel());
  v.resize(v.size() + 2);
  v.push_back(thrust::device_vector<int>(2, 6)[1]);
  v[0] = v.back();
  v[1] += 10;
  thrust::for_each(thrust::counting_iterator<int>(0), thrust::counting_iterator<int>(v.size()),
                   Mark{thrust::raw_pointer_cast(&v[0])});
  thrust::host_vector<int> h = v;
  thrust::device_vector<int64_t> wide = h;
  std::vector<int64_t> back(wide.size());
  thrust::copy(wide.begin(), wide.end(), back.begin());
  auto times = thrust::make_transform_iterator(v.begin(), Times{1 << 30});
  thrust::copy(times, times + v.size(), wide.begin());
  return {numbers(back), numbers({wide[2], *thrust::max_element(v.begin(), v.end())})};
}
"""
SIZES = (0, 1, 2, 1000, 8001)


@pytest.fixture
def program(device):
    return ours(PROGRAM, device.type)


def on_both_sides(function, device, arguments, *expected):
    same(function(True, *arguments), *expected)
    same(function(False, *(each.to(device) for each in arguments)), *expected)


def test_each_element_goes_where_it_should(program, device):
    for n in SIZES:
        x, order = torch.randint(-99, 99, (n,)).int(), torch.randperm(n)
        nines = padded(torch.full((n // 2,), 9), n)
        expected = x - 5 + 2 * torch.arange(n), x[order], x[order.argsort()], nines
        on_both_sides(program.elements, device, [x, order.int()], *expected)


def test_reductions_work_in_the_type_of_their_start(program, device):
    for n in (*SIZES, 30_000):
        x = torch.randint(-999, 999, (n,)) * 1001
        expected = [x.sum() + 2**40, (x & 1).sum(), (x * x).sum() + 3, x.argmax() if n else 0]
        on_both_sides(program.totals, device, [x.int()], expected)


def test_a_scan_works_in_the_type_of_its_start_or_else_of_its_input(program, device):
    for n in SIZES:
        x = torch.randint(0, 256, (n,), dtype=torch.uint8)
        on_both_sides(program.scans, device, [x], x.cumsum(0) % 256, x.cumsum(0) - x + 4)


def test_a_run_has_its_first_key_on_the_host_and_its_last_on_a_device(program, device):
    for n in SIZES:
        x = with_runs(n)
        odd, lengths = x[x == 1], (x // 2).unique_consecutive(return_counts=True)[1]
        ends = lengths.cumsum(0)
        for on_host, keys in ((True, x[ends - lengths]), (False, x[ends - 1])):
            results = program.compactions(on_host, x if on_host else x.to(device))
            runs = padded(keys, n), padded(lengths, n), [len(odd), len(keys)]
            same(results, padded(odd, n), x.unique_consecutive(), *runs)


def test_sorts_are_stable_with_any_comparison(program, device):
    for n in SIZES:
        x = torch.randint(0, 700, (n,)).int()
        down, by_digit = x.argsort(stable=True, descending=True), (x % 10).argsort(stable=True)
        bounds = (torch.searchsorted(-x[down], -x, right=right) for right in (False, True))
        expected = x[down], down, x[by_digit], by_digit, *bounds
        on_both_sides(program.sorts, device, [x, torch.arange(n).int()], *expected)


def test_vectors_grow_convert_and_lend_their_elements(program, device):
    x = torch.randint(0, 99, (500,)).int()
    v = torch.cat([x, torch.tensor([0, 0, 6])]) + torch.arange(503)
    v[0], v[1] = 6, v[1] + 10
    same(program.vectors(x.to(device)), v, [v[2] << 30, v.max()])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("thrust::transform(h.begin(), h.end(), d.begin(), thrust::negate<int>())", "only a copy"),
        ("thrust::sort(thrust::device, h.begin(), h.end())", "pointers alone|cannot pass"),
        ("thrust::reduce(times, times + 4)", "Unknown"),
    ],
)
def test_what_might_mean_something_else_does_not_compile(call, words):
    source = f"""{INCLUDES}
    struct Twice {{ __device__ float operator()(int x) const {{ return 2 * x; }} }};
    void f() {{
      std::vector<int> h(4);
      thrust::device_vector<int> d(4);
      auto times = thrust::make_transform_iterator(d.begin(), Twice());
      {call};
    }}"""
    with pytest.raises(cukiln.CompileError, match=words):
        ours(source, "cpu")


@pytest.mark.gpu
def test_thrust_itself_gives_the_same(tmp_path, monkeypatch):
    compare_with_nvcc("real_thrust", PROGRAM, globals(), tmp_path, monkeypatch)
