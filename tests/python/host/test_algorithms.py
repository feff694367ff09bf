"""CUB's device-wide algorithms in host code. nvcc can build the same program."""

import functools
import inspect
import re

import numpy
import pytest
import torch

import cukiln
from cukiln.compat.cpp_extension import load_inline

pytestmark = [pytest.mark.slow, pytest.mark.no_cross_compile]

HEAD = """
#include <torch/extension.h>
#include <c10/cuda/CUDAStream.h>
using torch::Tensor;
using Tensors = std::vector<Tensor>;
template <class T> T* items(const Tensor& x) { return static_cast<T*>(x.data_ptr()); }
static Tensor poison(const Tensor& like, int64_t n) { return torch::full({n}, 77, like.options()); }
static Tensor poison(const Tensor& like) { return poison(like, like.numel()); }
"""
PROGRAM = """
#include <cub/cub.cuh>
// The storage is dirty and misaligned.
#define RUN(x, f, ...) { size_t bytes = 0; C10_CUDA_CHECK(cub::f(nullptr, bytes, __VA_ARGS__)); \\
  Tensor room = torch::full({int64_t(bytes) + 1}, 255, x.options().dtype(torch::kByte)); \\
  C10_CUDA_CHECK(cub::f(items<char>(room) + 1, bytes, __VA_ARGS__)); }
struct Line { unsigned slope, offset; };
struct Then { __device__ Line operator()(Line f, Line g) const {
  return {g.slope * f.slope, g.slope * f.offset + g.offset}; } };
struct Above { int limit; __device__ bool operator()(int x) const { return x > limit; } };

Tensors sums(Tensor x) {
  Tensor through = poison(x), before = x.clone();
  RUN(x, DeviceScan::InclusiveSum, items<uint32_t>(x), items<uint32_t>(through), x.numel());
  RUN(x, DeviceScan::ExclusiveSum, items<uint32_t>(before), x.numel(), at::cuda::getCurrentCUDAStream().stream());
  return {through, before};
}
Tensors byte_sums(Tensor x) {
  Tensor through = poison(x.to(torch::kInt)), total = poison(x.to(torch::kLong), 1);
  RUN(x, DeviceScan::InclusiveSum, items<uint8_t>(x), items<int>(through), x.numel());
  RUN(x, DeviceReduce::Sum, items<uint8_t>(x), items<int64_t>(total), x.numel());
  return {through, total};
}
Tensors compose(Tensor x) {
  Tensor out = poison(x);
  RUN(x, DeviceScan::ExclusiveScan, items<Line>(x), items<Line>(out), Then(), Line{3, 5}, x.size(0));
  return {out.view({-1, 2})};
}
Tensors extremes(Tensor x) {
  Tensor out = poison(x, 3), index = poison(x.to(torch::kLong), 1), pair = poison(x, 2);
  float *in = items<float>(x), *to = items<float>(out);
  RUN(x, DeviceReduce::Min, in, to, x.numel());
  RUN(x, DeviceReduce::Max, in, to + 1, x.numel());
  RUN(x, DeviceReduce::ArgMin, in, to + 2, items<int64_t>(index), x.numel());
  RUN(x, DeviceReduce::ArgMax, in, items<cub::KeyValuePair<int, float>>(pair), x.numel());
  return {out, index, pair.view(torch::kInt).slice(0, 0, 1), pair.slice(0, 1)};
}
Tensors selections(Tensor x, Tensor flags) {
  Tensor a = poison(x), b = x.clone(), c = poison(x), kept = poison(x, 3);
  int *in = items<int>(x), *counts = items<int>(kept), n = x.numel();
  RUN(x, DeviceSelect::Flagged, in, items<bool>(flags), items<int>(a), counts, n);
  RUN(x, DeviceSelect::If, items<int>(b), counts + 1, n, Above{1});
  RUN(x, DeviceSelect::Unique, in, items<int>(c), counts + 2, n);
  return {a, b.slice(0, 0, kept[1].item<int>()), c, kept};
}
Tensors runs(Tensor keys, Tensor values) {
  Tensor a = poison(keys), lengths = poison(keys), b = poison(keys), most = poison(values), found = poison(keys, 2);
  int *in = items<int>(keys), *counts = items<int>(found), n = keys.numel();
  RUN(keys, DeviceRunLengthEncode::Encode, in, items<int>(a), items<int>(lengths), counts, n);
  RUN(keys, DeviceReduce::ReduceByKey, in, items<int>(b), items<double>(values), items<double>(most), counts + 1,
      cuda::maximum<>{}, n);
  return {a, lengths, b, most, found};
}
Tensors sort_pairs(Tensor keys, Tensor values, int begin, int end) {
  Tensor a = poison(keys), b = poison(values), c = keys.clone(), d = values.clone(), e = poison(keys), f = poison(values);
  RUN(keys, DeviceRadixSort::SortPairs, items<uint64_t>(keys), items<uint64_t>(a), items<uint32_t>(values),
      items<uint32_t>(b), keys.numel(), begin, end);
  cub::DoubleBuffer<int64_t> both(items<int64_t>(c), items<int64_t>(e));
  cub::DoubleBuffer<int> both_values(items<int>(d), items<int>(f));
  RUN(keys, DeviceRadixSort::SortPairsDescending, both, both_values, keys.numel(), begin, end);
  return {a, b, both.selector ? e : c, both_values.selector ? f : d};
}
Tensors sort_floats(Tensor bits) {
  Tensor up = poison(bits), down = poison(bits);
  RUN(bits, DeviceRadixSort::SortKeys, items<float>(bits), items<float>(up), bits.numel());
  RUN(bits, DeviceRadixSort::SortKeysDescending, items<float>(bits), items<float>(down), bits.numel());
  return {up, down};
}
Tensors segments(Tensor keys, Tensor values, Tensor begins, Tensor ends) {
  int count = begins.numel(), *from = items<int>(begins), *to = items<int>(ends);
  Tensor a = poison(keys), b = poison(values), sums = poison(begins), least = poison(keys, count);
  RUN(keys, DeviceSegmentedRadixSort::SortPairs, items<short>(keys), items<short>(a), items<float3>(values),
      items<float3>(b), keys.numel(), count, from, to);
  RUN(keys, DeviceSegmentedReduce::Sum, items<short>(keys), items<int>(sums), count, from, to);
  RUN(keys, DeviceSegmentedReduce::Min, items<short>(keys), items<short>(least), count, from, to);
  return {a, b.view({-1, 3}), sums, least};
}
Tensors short_of_storage(Tensor x) {
  Tensor out = poison(x);
  size_t bytes = 0, few = 1;
  cub::DeviceScan::InclusiveSum(nullptr, bytes, items<uint32_t>(x), items<uint32_t>(out), 0);
  TORCH_CHECK(bytes > 0);
  TORCH_CHECK(cub::DeviceScan::InclusiveSum(x.data_ptr(), few, items<uint32_t>(x), items<uint32_t>(out),
                                            x.numel()) == cudaErrorInvalidValue);
  return {out};
}
"""
SIZES = (0, 1, 33, 1280, 2304, 3840, 3841, 140_001)


@functools.cache
def ours(source, device_type):
    with pytest.MonkeyPatch.context() as patch:
        # Else, beside a GPU, what host code allocates would be there.
        patch.setenv("CUKILN_CPU_AS_CUDA", str(int(device_type == "cpu")))
        module = cukiln.module(HEAD + source)
        assert module.functions
    return module


def for_nvcc(source):
    names = re.findall(r"^Tensors (\w+)\(", source, re.MULTILINE)
    bindings = "".join(f'm.def("{name}", &{name});' for name in names)
    return f"{HEAD}{source}\nPYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {{ {bindings} }}"


def compare_with_nvcc(name, source, tests, folder, monkeypatch):
    """Runs the tests on nvcc's build, and checks each of its results against ours."""
    monkeypatch.setenv("CUKILN_NVCC", "always")
    theirs = load_inline(name, "", for_nvcc(source), build_directory=folder)

    class Both:
        def __getattr__(self, function):
            def call(*arguments):
                results = getattr(theirs, function)(*arguments)
                same(getattr(ours(source, "cuda"), function)(*arguments), *results)
                return results

            return call

    for test in tests.values():
        if inspect.isfunction(test) and "program" in inspect.signature(test).parameters:
            test(Both(), torch.device("cuda", 0))


def same(results, *expected):
    for number, (got, wanted) in enumerate(zip(results, expected, strict=True)):
        assert torch.equal(got.cpu(), torch.as_tensor(wanted).to("cpu", got.dtype)), number


def padded(x, n):
    return torch.cat([x, x.new_full((n - len(x),), 77)])


def with_runs(n):
    """Short runs, and one that spans tiles."""
    x = torch.randint(0, 3, (n,), dtype=torch.int32)
    x[n // 3 : n // 2] = 2
    return x


@pytest.fixture
def program(device):
    return ours(PROGRAM, device.type)


def test_sums_cross_tiles_and_wrap(program, device):
    for n in SIZES:
        x = torch.randint(-(2**31), 2**31, (n,), dtype=torch.int32)
        same(program.sums(x.to(device)), x.cumsum(0), x.cumsum(0) - x)


def test_bytes_are_summed_in_a_wider_type(program, device):
    for n in SIZES:
        x = torch.randint(0, 256, (n,), dtype=torch.uint8)
        same(program.byte_sums(x.to(device)), x.cumsum(0), [x.sum()])


def test_a_scan_keeps_the_order_of_its_operands(program, device):
    x = torch.randint(0, 2**31, (50_000, 2), dtype=torch.int32) | 1
    lines = [(3, 5)]
    for slope, offset in x.tolist():
        lines.append((slope * lines[-1][0] % 2**32, (slope * lines[-1][1] + offset) % 2**32))
    for n in (1, 769, len(x)):
        same(program.compose(x[:n].to(device)), lines[:n])


def test_extremes_are_the_first_of_their_equals(program, device):
    for n in (*SIZES[1:], 1_200_001):
        x = torch.randint(-500, 500, (n,)).float()
        values = [x.min(), x.max(), x.min()]
        same(program.extremes(x.to(device)), values, [x.argmin()], [x.argmax()], [x.max()])
    most = torch.finfo(torch.float32).max
    same(program.extremes(torch.ones(0, device=device)), [most, -most, 77], [77], [1], [-most])


def test_selections_keep_their_order_and_write_no_more(program, device):
    for n in SIZES:
        x, flags = with_runs(n), torch.rand(n) < 0.3
        a, b, c = x[flags], x[x > 1], x.unique_consecutive()
        results = program.selections(x.to(device), flags.to(device))
        same(results, padded(a, n), b, padded(c, n), [len(a), len(b), len(c)])


def test_runs_are_counted_and_reduced(program, device):
    for n in SIZES:
        x, values = with_runs(n), torch.randn(n).double()
        keys, run, lengths = x.unique_consecutive(return_inverse=True, return_counts=True)
        most = padded(values[:0], n).scatter_reduce(0, run, values, "amax", include_self=False)
        expected = padded(keys, n), padded(lengths, n), padded(keys, n), most, [len(keys)] * 2
        same(program.runs(x.to(device), values.to(device)), *expected)


def test_pairs_sort_stably_by_the_bits_asked_for(program, device):
    cases = [(0, 0, 64), (1, 0, 64), (481, 7, 7), (5760, 0, 64), (5761, 3, 22), (70_001, 0, 45)]
    for n, begin, end in [*cases, (40_000, 60, 64)]:
        keys = torch.randint(-(2**63), 2**63 - 1, (n,))
        keys[::3], keys[1::7], keys[2::11] = keys[:1].clone(), -1, -(2**63)
        bits, mask = keys.numpy().view(numpy.uint64), numpy.uint64(2 ** (end - begin) - 1)
        up, down = (
            torch.from_numpy((each >> numpy.uint64(begin) & mask).argsort(kind="stable"))
            for each in (bits, bits ^ numpy.uint64(2**63 - 1))
        )
        results = program.sort_pairs(keys.to(device), torch.arange(n).int().to(device), begin, end)
        same(results, keys[up], up, keys[down], down)


def test_floats_sort_with_equal_zeros_and_nans_by_their_sign(program, device):
    odd = torch.tensor([0.0, -0.0, torch.inf, -torch.inf, torch.nan, -torch.nan])
    x = torch.cat([torch.randn(9000), odd.repeat(100)])[torch.randperm(9600)]
    rank = torch.where(x.isnan(), torch.inf * (1 - 2 * x.signbit()), x.double().clamp(-1e9, 1e9))
    bits = x.view(torch.int32)
    expected = (bits[rank.argsort(stable=True, descending=down)] for down in (False, True))
    same(program.sort_floats(bits.to(device)), *expected)


def test_segments_may_be_empty_or_leave_gaps(program, device):
    keys, values = torch.randint(-999, 999, (9000,)).short(), torch.randn(9000, 3)
    bounds = [(500, 8400), (0, 1), (1, 1), (40, 400), (9, 9), (8400, 8999)]
    a, b = torch.full_like(keys, 77), torch.full_like(values, 77)
    for begin, end in bounds:
        order = keys[begin:end].argsort(stable=True) + begin
        a[begin:end], b[begin:end] = keys[order], values[order]
    parts = [keys[begin:end].tolist() for begin, end in bounds]
    begins, ends = torch.tensor(bounds).int().t().contiguous().to(device)
    results = program.segments(keys.to(device), values.to(device), begins, ends)
    same(results, a, b, [*map(sum, parts)], [min(part, default=32767) for part in parts])


def test_too_little_storage_is_an_error_and_writes_nothing(program, device):
    same(program.short_of_storage(torch.ones(9999, dtype=torch.int32, device=device)), [77] * 9999)


def test_the_wide_offsets_of_a_huge_sort_work(device):
    source = """Tensor sorted(Tensor x, Tensor room) {
      namespace own = cukiln::algorithms;
      Tensor out = poison(x);
      size_t bytes = room.numel();
      own::Route<int8_t> keys(items<int8_t>(x), items<int8_t>(out));
      C10_CUDA_CHECK(own::radix_sort_of({room.data_ptr(), bytes}, keys, own::Route<own::Absent>(),
                                        x.numel(), false, 0, 8).whole_with<unsigned long long>());
      return out;
    }
    using Sort = cub::DeviceRadixSort;"""
    x = torch.randint(-128, 128, (50_000,), dtype=torch.int8, device=device)
    module = ours("#include <cub/cub.cuh>\n" + source, device.type)
    same([module.sorted(x, x.repeat(4))], x.sort().values)


@pytest.mark.gpu
def test_cub_itself_gives_the_same(tmp_path, monkeypatch):
    compare_with_nvcc("real_cub", PROGRAM, globals(), tmp_path, monkeypatch)
