"""A list of tensors, for a table of pointers or an array in a struct."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

import cukiln
from samples import poisoned

mod = cukiln.module("""
template <class T> __global__ void twice(T** outs, const T* const* ins, int n) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) outs[blockIdx.x][i] = 2 * ins[blockIdx.x][i];
}
struct Batch { float* outs[4]; const float* ins[4]; int sizes[4]; };
__global__ void batch(Batch b) { for (int i = 0; i < b.sizes[blockIdx.x]; ++i) b.outs[blockIdx.x][i] = -b.ins[blockIdx.x][i]; }
struct Item { float* x; const float** terms; int count; };
__global__ void items(const Item* all) {
    const Item& item = all[blockIdx.x];
    for (int i = 0; i < item.count; ++i) *item.x += *item.terms[i];
}
__global__ void advance(float** cursors) { *cursors[0]++ += 1; }
""")


def twice(ins):
    outs = [poisoned(*x.shape, dtype=x.dtype, device=x.device) for x in ins]
    mod.twice[len(ins), 4](outs, tuple(ins), ins[0].numel() if ins else 0)
    return outs


@pytest.mark.parametrize("dtype", [torch.float32, torch.int64])
def test_a_list_of_any_length_is_a_table(device, dtype):
    for count in (1, 3, 2500, 3):
        ins = list((9 * torch.randn(count, 8, device=device)).to(dtype))
        assert torch.equal(torch.stack(twice(ins)), 2 * torch.stack(ins))


def test_each_item_is_checked_and_written(device):
    outs, ins = ([torch.zeros(8, device=device) for _ in range(3)] for _ in "oi")
    mod.twice[3, 4](outs, ins, 8)
    assert [x._version for x in outs + ins] == [1] * 3 + [0] * 3
    ins[2] = ins[2].double()
    with pytest.raises(cukiln.ArgumentError, match=r"argument 2 'ins\[2\]' is `const float\*`"):
        mod.twice[3, 4](outs, ins, 8)


def test_an_empty_list_is_a_table_too(device):
    mod.twice.specialize(torch.float32).configure(device=device)[1, 1]([], [], 0)
    with pytest.raises(cukiln.ArgumentError, match="no tensor settles T"):
        mod.twice[1, 1]([], [], 0)


def test_a_list_fills_the_start_of_an_array(device):
    ins = [torch.randn(n, device=device) for n in (3, 5)]
    outs = [poisoned(n, device=device) for n in (3, 5)]
    mod.batch[4, 1]({"outs": outs, "ins": ins, "sizes": [3, 5]})
    torch.testing.assert_close(outs, [-x for x in ins])


def test_a_list_of_dicts_is_a_table_of_structs(device):
    xs, terms = torch.zeros(2, 1, device=device), torch.randn(5, 1, device=device)
    parts = (terms[:2], terms[2:])
    jobs = [{"x": x, "terms": list(t), "count": len(t)} for x, t in zip(xs, parts, strict=True)]
    for is_checked in (False, True):
        xs.zero_()
        if is_checked:
            with cukiln.debug():
                mod["items"][2, 1](jobs)
        else:
            mod["items"][2, 1](jobs)
        torch.testing.assert_close(xs, torch.stack([part.sum(0) for part in parts]))


def test_a_table_that_the_kernel_changes_is_new_for_each_launch(device):
    x = torch.zeros(3, device=device)
    for _ in range(3):
        mod.advance[1, 1]([x])
    assert x.tolist() == [3, 0, 0]


def test_debug_mode_knows_the_bounds_of_an_item_on_the_cpu():
    outs = [torch.zeros(8), torch.zeros(7)]
    with cukiln.debug(), pytest.raises(cukiln.LaunchError, match=r"end of argument 1 'outs\[1\]'"):
        mod.twice[2, 4](outs, [torch.zeros(8)] * 2, 8)


def test_debug_mode_knows_the_end_of_a_list_on_the_cpu():
    clear = cukiln.kernel("__global__ void clear(float** all) { *all[blockIdx.x] = 0; }")
    with cukiln.debug(), pytest.raises(cukiln.LaunchError, match="end of an argument's list"):
        clear[2, 1]([torch.ones(4)])


def test_a_list_past_the_limit_is_refused():
    with pytest.raises(cukiln.ArgumentError, match="at most 65536 tensors and numbers"):
        mod.advance[1, 1]([None] * 70000)


@pytest.mark.gpu
def test_tables_keep_apart_on_busy_streams_and_threads():
    shared = torch.cuda.Stream()

    def work(stream):
        with torch.cuda.stream(stream):
            ins = list(torch.randn(60, 8, device="cuda"))
            torch.cuda._sleep(20_000_000)
            outs = [out for at in range(0, 60, 3) for out in twice(ins[at : at + 3])]
            return torch.equal(torch.stack(outs), 2 * torch.stack(ins))

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, [shared, shared, torch.cuda.Stream(), None]))


@pytest.mark.gpu
def test_a_cuda_graph_keeps_its_tables():
    ins, x = [torch.randn(8, device="cuda") for _ in range(3)], torch.zeros(3, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        outs = twice(twice(ins))
        mod.advance[1, 1]([x])
    for _ in range(2):
        twice([torch.randn(8, device="cuda") for _ in range(3)])
        for each in ins:
            each.normal_()
        graph.replay()
        torch.testing.assert_close(outs, [4 * each for each in ins])
    assert x.tolist() == [2, 0, 0]
