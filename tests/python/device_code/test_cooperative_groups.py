import re

import pytest
import torch

import cukiln

HEADERS = """
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;
"""


def test_groups_rank_shuffle_vote_and_reduce(device):
    kernel = cukiln.kernel(
        HEADERS
        + """
    __device__ int sum_through(cg::thread_group group, int* s, int value) {
        int rank = group.thread_rank();
        s[rank] = value;
        group.sync();
        int sum = 0;
        for (int i = 0; i < group.size(); ++i) sum += s[i];
        group.sync();
        return sum;
    }
    struct Wide { double a; int b; };

    __global__ void groups(int* out, const int* x) {
        __shared__ int s[64];
        cg::thread_block block = cg::this_thread_block();
        auto warp = cg::tiled_partition<32>(block);
        cg::thread_block_tile<8> tile = cg::tiled_partition<8>(warp);
        int i = cg::this_grid().thread_rank(), value = x[i];
        int* row = out + 18 * i;
        *row++ = block.thread_rank();
        *row++ = warp.meta_group_rank() * 100 + tile.meta_group_rank() * 10 +
                 tile.meta_group_size();
        *row++ = sum_through(block, s, value);
        *row++ = sum_through(cg::tiled_partition(block, 4), s + block.thread_rank() / 4 * 4, value);
        *row++ = tile.shfl(Wide{1.0, value}, 3).b;
        *row++ = tile.shfl_down(value, 1);
        *row++ = tile.shfl_up(value, 2);
        *row++ = tile.shfl_xor(value, 5);
        *row++ = tile.ballot(value > 0);
        *row++ = tile.any(value > 80) * 2 + tile.all(value > -80);
        *row++ = cg::reduce(warp, value, cg::plus<int>());
        *row++ = cg::reduce(tile, value, cg::greater<int>());
        *row++ = cg::inclusive_scan(warp, value);
        *row++ = cg::exclusive_scan(tile, value);
        auto side = cg::binary_partition(warp, value > 0);
        *row++ = side.thread_rank();
        *row++ = cg::reduce(side, value, cg::plus<int>());
        *row++ = cg::labeled_partition(warp, value & 3).size();
        *row = 1;
        if (value > 0) {
            auto active = cg::coalesced_threads();
            *row = cg::inclusive_scan(active, 1) - active.thread_rank();
        }
        cg::sync(block);
    }"""
    )
    x = torch.randint(-99, 99, (6 * 64,), dtype=torch.int32)
    out = torch.full((6 * 64, 18), -1, dtype=torch.int32, device=device)
    kernel[(3, 2), (16, 4)](out, x.to(device))

    thread, rank = torch.arange(6 * 64) % 64, torch.arange(8)
    warps, tiles = x.view(-1, 32), x.view(-1, 8)
    same_side = (warps > 0)[..., None] == (warps > 0)[:, None]
    expected = [
        thread,
        thread // 32 * 100 + thread % 32 // 8 * 10 + 4,
        x.view(-1, 64).sum(1),
        x.view(-1, 4).sum(1),
        tiles[:, 3],
        tiles[:, (rank + 1).clamp(max=7)],
        tiles[:, torch.where(rank >= 2, rank - 2, rank)],
        tiles[:, rank ^ 5],
        ((tiles > 0) << rank).sum(1),
        (tiles > 80).any(1) * 2 + (tiles > -80).all(1),
        warps.sum(1),
        tiles.amax(1),
        warps.cumsum(1),
        tiles.cumsum(1) - tiles,
        same_side.tril(-1).sum(2),
        (same_side * warps[:, None]).sum(2),
        ((warps & 3)[..., None] == (warps & 3)[:, None]).sum(2),
        torch.ones(1),
    ]
    for column, values in enumerate(expected):
        per_thread = values.flatten().repeat_interleave(x.numel() // values.numel())
        assert out[:, column].tolist() == per_thread.tolist(), column


def test_a_grid_waits_for_all_of_its_blocks(device):
    kernel = cukiln.kernel(
        HEADERS
        + """
    __global__ void rotate(int* x, int turns) {
        __shared__ int kept[48];
        cg::grid_group grid = cg::this_grid();
        int i = grid.thread_rank();
        for (int turn = 0; turn < turns; ++turn) {
            kept[threadIdx.x] = x[(i + 100) % grid.size()];
            grid.sync();
            x[i] = kept[threadIdx.x];
            cg::sync(grid);
        }
    }"""
    )
    x = torch.randperm(20 * 48, dtype=torch.int32, device=device)
    expected = x.roll(-700)
    kernel[20, 48](x, 7)
    assert torch.equal(x, expected)


COLLECTIVES = """
__global__ void k(Element* x) {
    __shared__ cg::block_tile_memory<128> memory;
    auto block = cg::this_thread_block(memory);
    auto warp = cg::tiled_partition<32>(block);
    auto wide = cg::tiled_partition<64>(block);
    Element value = x[cg::this_grid().thread_rank()];
    x[1] = cg::reduce(warp, value, cg::plus<Element>());
    x[2] = cg::reduce(wide, value, cg::less<Element>());
    x[3] = cg::reduce(cg::binary_partition(warp, value < x[0]), value, cg::greater<Element>());
    x[4] = cg::exclusive_scan(cg::coalesced_threads(), value);
    x[5] = cg::inclusive_scan(warp, value);
    x[6] = warp.shfl_xor(value, 1);
    cg::invoke_one(warp, [&] { x[7] = value; });
    cg::this_grid().sync();
    MORE;
}"""


@pytest.mark.parametrize("dtype", ["int", "uint8_t", "int64_t", "float", "double", "__half"])
def test_groups_give_the_same_code_with_libcudacxx_and_without(dtype):
    light, whole = (
        cukiln.kernel(HEADERS + COLLECTIVES, defines={"Element": dtype, "MORE": more})
        .compile("sm_90")
        .ptx
        for more in ("", "(void)sizeof(cuda::std::true_type)")
    )
    assert ["_ZN4cuda3std" in each for each in (light, whole)] == [False, True]
    operations = [re.findall(r"(?m)^\t(?:@\S+ )?([a-z][\w.]+)", each) for each in (light, whole)]
    assert len(operations[0]) > 100
    assert sorted(operations[0]) == sorted(operations[1])
