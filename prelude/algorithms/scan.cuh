// A scan in one pass, by decoupled look-back. The operator need not commute or have an identity,
// and sees no value but the input's.
#pragma once

#include "operands.cuh"
#include "tiles.cuh"

namespace cukiln::algorithms {

template <int Bytes>
struct ScanShape {
  static_assert(Bytes <= 160, "cukiln cannot scan so wide a type");

  // Odd, so that a warp's threads read their runs from different banks.
  static constexpr int kItems = Bytes <= 4 ? 15 : (80 / Bytes - 1 > 0 ? 80 / Bytes - 1 : 0) | 1;
  static constexpr int kTile = kItems * kTileThreads;
};

/// One warp gathers the total of all earlier tiles, 32 at a time. Lane 0 gets it.
template <class T, class Op>
__device__ T total_before_tile(TileTotals<T> totals, long tile, Op& op) {
  const int lane = threadIdx.x;
  T before{};
  for (long nearest = tile - 1;; nearest -= 32) {
    T total{};
    const bool is_running = nearest < lane || totals.await(nearest - lane, total) == kRunningTotal;
    const unsigned running = __ballot_sync(kAllLanes, is_running);
    const int farthest = running != 0 ? __ffs(running) - 1 : 31;
    for (int step = 1; step <= farthest; step *= 2) {
      T earlier = value_in_lane(total, lane + step);
      if (lane + step <= farthest) total = op(earlier, total);
    }
    if (lane == 0) before = nearest == tile - 1 ? total : T(op(total, before));
    if (running != 0) return before;
  }
}

/// The first warp's part: it leaves the earlier tiles' total in `before`, and tells later tiles.
/// With `Fenced`, what earlier tiles have read may then be overwritten.
template <bool Fenced, class T, class Cells, class Op>
__device__ void link_tile(TileTotals<T> totals, long tile, Cells& warp_totals, Op& op, T& before) {
  const bool tells = threadIdx.x == 0 && tile + 1 < gridDim.x;
  T total{};
  if (tells) {
    total = warp_totals[0];
    for (int warp = 1; warp < kTileThreads / 32; ++warp) total = op(total, warp_totals[warp]);
    if (Fenced) __threadfence();
    totals.announce(tile, tile == 0 ? kRunningTotal : kOwnTotal, total);
  }
  if (tile == 0) return;
  T earlier = total_before_tile(totals, tile, op);
  if (Fenced) {
    __threadfence();
    __syncwarp();
    __threadfence();
  }
  if (threadIdx.x == 0) before = earlier;
  if (tells) totals.announce(tile, kRunningTotal, op(earlier, total));
}

/// Scans one tile of `read_item(index, k)`, and calls `write_item(index, k, before, through)` with
/// the totals without and with each item; index 0 has no `before`. Both calls for an index come
/// from one thread, as its `k`th.
template <class T, int Bytes, bool Fenced, class Op, class Read, class Write>
__device__ __forceinline__ void scan_tile(long count, StateWord* words, Op op, Read read_item,
                                          Write write_item) {
  static_assert(sizeof(T) <= Bytes, "the operator gives too wide a type; mark it __host__ too");
  constexpr int kItems = ScanShape<Bytes>::kItems, kTile = ScanShape<Bytes>::kTile;
  __shared__ SharedCells<T, 1 + kTile> cells;
  __shared__ SharedCells<T, kTileThreads / 32> warp_totals;
  const int rank = threadIdx.x, lane = rank % 32, warp = rank / 32;
  const long tile = draw_tile(words), first = tile * kTile;
  const int size = count - first < kTile ? int(count - first) : kTile;

  T items[kItems]{};
#pragma unroll
  for (int k = 0, at = rank; k < kItems; ++k, at += kTileThreads) {
    if (at < size) items[k] = read_item(first + at, k);
  }
#pragma unroll
  for (int k = 0; k < kItems; ++k) cells[1 + k * kTileThreads + rank] = items[k];
  __syncthreads();

  // From here a thread has neighbouring items.
  const int own = size - rank * kItems;
#pragma unroll
  for (int k = 0; k < kItems; ++k) items[k] = cells[1 + rank * kItems + k];
  T total = items[0];
#pragma unroll
  for (int k = 1; k < kItems; ++k) {
    if (k < own) total = op(total, items[k]);
  }
#pragma unroll
  for (int step = 1; step < 32; step *= 2) {
    T earlier = value_in_lane(total, lane - step);
    if (lane >= step && own > 0) total = op(earlier, total);
  }
  if (lane == 31) warp_totals[warp] = total;
  total = value_in_lane(total, lane - 1);
  __syncthreads();
  if (warp == 0) link_tile<Fenced>(TileTotals<T>{words}, tile, warp_totals, op, cells[0]);
  __syncthreads();

  if (own > 0) {
    if (lane > 0) items[0] = op(total, items[0]);
    for (int earlier = warp; earlier-- > 0;) items[0] = op(warp_totals[earlier], items[0]);
    if (tile > 0) items[0] = op(cells[0], items[0]);
#pragma unroll
    for (int k = 0; k < kItems; ++k) {
      if (k > 0 && k < own) items[k] = op(items[k - 1], items[k]);
      cells[1 + rank * kItems + k] = items[k];
    }
  }
  __syncthreads();
#pragma unroll
  for (int k = 0, at = rank; k < kItems; ++k, at += kTileThreads) {
    if (at < size) write_item(first + at, k, cells[at], cells[at + 1]);
  }
}

/// The scan is exclusive if it has an `init`.
template <class Choice, int Bytes, class In, class Out, class Op, class Init>
__global__ void __launch_bounds__(kTileThreads)
    scan_items(In in, Out out, long count, Op op, Init init, StateWord* words) {
  using T = TotalOf<Choice, Op, Init, ValueOf<In>>;
  const auto read_item = [&](long index, int k) {
    T item = in[index];
    if constexpr (!kIsAbsent<Init>) {
      T start = init;
      if (k == 0 && index == 0) item = op(start, item);
    }
    return item;
  };
  const auto write_item = [&](long index, int, const T& before, const T& through) {
    if constexpr (kIsAbsent<Init>) {
      out[index] = through;
    } else {
      out[index] = index == 0 ? T(init) : before;
    }
  };
  scan_tile<T, Bytes, false>(count, words, op, read_item, write_item);
}

#ifndef __CUDA_ARCH__
template <class Choice, class In, class Out, class Op, class Init>
cudaError_t launch_scan(Workspace space, In in, Out out, long count, Op op, Init init) {
  constexpr int kBytes = Widest<TotalOf<Choice, Op, Init, ValueOf<In>>, ValueOf<In>, Init>::kBytes;
  const long tiles = Workspace::parts(count, ScanShape<kBytes>::kTile);
  return launch_on_tiles<kBytes>(space, count, tiles, [&](unsigned grid, StateWord* words) {
    scan_items<Choice, kBytes><<<grid, kTileThreads, 0, space.stream>>>(
        as_input(in), as_output(out), count, op, init, words);
  });
}
#endif

}  // namespace cukiln::algorithms
