// Reductions. As in CUB the operator must commute, and one input always gives one result.
#pragma once

#include "operands.cuh"
#include "tiles.cuh"

namespace cukiln::algorithms {

/// Thread 0 gets the total of the items from `first` to `end`, of which there must be some.
template <class T, class Op, class Read>
__device__ T reduce_in_block(long first, long end, Op& op, Read read_item) {
  __shared__ SharedCells<T, kTileThreads / 32> warp_totals;
  const int rank = threadIdx.x, lane = rank % 32;
  const int busy = end - first < kTileThreads ? int(end - first) : kTileThreads;
  T total{};
  if (rank < busy) total = read_item(first + rank);
#pragma unroll 8
  for (long index = first + rank + kTileThreads; index < end; index += kTileThreads) {
    T item = read_item(index);
    total = op(total, item);
  }
  for (int step = 1; step < 32 && step < busy; step *= 2) {
    T later = value_in_lane(total, lane + step);
    if (lane % (2 * step) == 0 && rank + step < busy) total = op(total, later);
  }
  if (lane == 0) warp_totals[rank / 32] = total;
  __syncthreads();
  for (int warp = 1; rank == 0 && warp * 32 < busy; ++warp) total = op(total, warp_totals[warp]);
  __syncthreads();
  return total;
}

/// Each block reduces a share, and the last waits for the others. True in the thread with `total`.
template <int Bytes, class T, class Op, class Read>
__device__ bool reduce_in_grid(long count, StateWord* words, Op op, Read read_item, T& total) {
  static_assert(sizeof(T) <= Bytes, "the operator gives too wide a type; mark it __host__ too");
  const TileTotals<T> totals{words};
  const long tile = draw_tile(words), tiles = gridDim.x;
  // Shares start at whole cache lines.
  const long rows = count / kTileThreads, first = rows * tile / tiles * kTileThreads;
  const long end = tile + 1 < tiles ? rows * (tile + 1) / tiles * kTileThreads : count;
  total = reduce_in_block<T>(first, end, op, read_item);
  if (tile + 1 < tiles) {
    if (threadIdx.x == 0) totals.announce(tile, kOwnTotal, total);
    return false;
  }
  if (tile > 0) {
    T before = reduce_in_block<T>(0, tile, op, [&](long earlier) {
      T share{};
      totals.await(earlier, share);
      return share;
    });
    if (threadIdx.x == 0) total = op(before, total);
  }
  return threadIdx.x == 0;
}

template <int Bytes, class In, class Out, class Op, class Init>
__global__ void __launch_bounds__(kTileThreads)
    reduce_items(In in, Out out, long count, Op op, Init init, StateWord* words) {
  using T = ResultOf<Op, Init, ValueOf<In>>;
  T total{};
  if (count == 0) {
    if (threadIdx.x == 0) out[0] = init;
  } else if (reduce_in_grid<Bytes>(count, words, op, [&](long at) { return T(in[at]); }, total)) {
    out[0] = op(init, total);
  }
}

/// The first of the items that no other comes `before`. With no items, `none` at index 1.
template <int Bytes, class In, class Before, class None, class ValueOut, class IndexOut>
__global__ void __launch_bounds__(kTileThreads)
    find_extreme(In in, long count, Before before, None none, ValueOut value_out,
                 IndexOut index_out, StateWord* words) {
  if (count == 0) {
    if (threadIdx.x == 0) value_out[0] = none, index_out[0] = 1;
    return;
  }
  using Found = KeyValuePair<long, ValueOf<In>>;
  const auto better = [&](Found a, Found b) {
    return before(b.value, a.value) || (b.key < a.key && !before(a.value, b.value)) ? b : a;
  };
  Found found{};
  if (reduce_in_grid<Bytes>(
          count, words, better, [&](long at) { return Found(at, in[at]); }, found))
    value_out[0] = found.value, index_out[0] = found.key;
}

template <class In, class Out, class Begins, class Ends, class Op, class Init>
__global__ void __launch_bounds__(kTileThreads)
    reduce_segments(In in, Out out, Begins begins, Ends ends, Op op, Init init) {
  using T = ResultOf<Op, Init, ValueOf<In>>;
  const long first = begins[blockIdx.x], end = ends[blockIdx.x];
  if (end <= first) {
    if (threadIdx.x == 0) out[blockIdx.x] = init;
    return;
  }
  T total = reduce_in_block<T>(first, end, op, [&](long at) { return T(in[at]); });
  if (threadIdx.x == 0) out[blockIdx.x] = op(init, total);
}

#ifndef __CUDA_ARCH__
/// Programs ask for the storage of one reduction and use it for another, so most need the same.
template <class... Totals>
struct ReduceShape {
  static constexpr int kBytes = Widest<char[32], Totals...>::kBytes;

  static long tiles(long count) {
    constexpr long kMost = 1024, kLeastShare = 16 * kTileThreads;
    return count > kMost * kLeastShare ? kMost : count > kLeastShare ? count / kLeastShare : 1;
  }
};

template <class In, class Out, class Op, class Init>
cudaError_t launch_reduce(Workspace space, In in, Out out, long count, Op op, Init init) {
  using Shape = ReduceShape<ResultOf<Op, Init, ValueOf<In>>, ValueOf<In>, Init>;
  const auto launch = [&](unsigned grid, StateWord* words) {
    reduce_items<Shape::kBytes><<<grid, kTileThreads, 0, space.stream>>>(
        as_input(in), as_output(out), count, op, init, words);
  };
  return launch_on_tiles<Shape::kBytes>(space, count, Shape::tiles(count), launch);
}

template <class In, class Before, class None, class ValueOut, class IndexOut>
cudaError_t launch_find_extreme(Workspace space, In in, long count, Before before, None none,
                                ValueOut value_out, IndexOut index_out) {
  using Shape = ReduceShape<KeyValuePair<long, ValueOf<In>>>;
  const auto launch = [&](unsigned grid, StateWord* words) {
    find_extreme<Shape::kBytes><<<grid, kTileThreads, 0, space.stream>>>(
        as_input(in), count, before, none, as_output(value_out), as_output(index_out), words);
  };
  return launch_on_tiles<Shape::kBytes>(space, count, Shape::tiles(count), launch);
}

template <class In, class Out, class Begins, class Ends, class Op, class Init>
cudaError_t launch_reduce_segments(Workspace space, In in, Out out, long segments, Begins begins,
                                   Ends ends, Op op, Init init) {
  return space.use(segments, 0, [&](char*) {
    if (segments > INT_MAX) return cudaErrorInvalidValue;
    if (segments == 0) return cudaSuccess;
    reduce_segments<<<unsigned(segments), kTileThreads, 0, space.stream>>>(
        as_input(in), as_output(out), as_input(begins), as_input(ends), op, init);
    return cudaSuccess;
  });
}
#endif

}  // namespace cukiln::algorithms
