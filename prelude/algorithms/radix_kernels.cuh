// The radix sort's kernels: one counts all digits, and then one pass for each digit reads and
// writes each item once.
#pragma once

#include "radix_tile.cuh"

namespace cukiln::algorithms {

constexpr int kCountThreads = 512;
constexpr int kCountItems = 8;

/// Adds to `counts[pass][digit]`.
template <class Order, class Bits, class Offset>
__global__ void __launch_bounds__(kCountThreads)
    count_digits(const Bits* keys, long count, Order order, Offset* counts) {
  __shared__ unsigned in_block[sizeof(Bits) * kDigits];
  const int passes = order.passes();
  for (int at = threadIdx.x; at < passes * kDigits; at += kCountThreads) in_block[at] = 0;
  __syncthreads();
  constexpr long kTile = kCountThreads * kCountItems;
  for (long first = blockIdx.x * kTile + threadIdx.x; first < count; first += gridDim.x * kTile) {
    const int left = count - first < kTile ? int(count - first) : int(kTile);
    Bits held[kCountItems];
#pragma unroll
    for (int k = 0; k < kCountItems; ++k)
      held[k] = k * kCountThreads < left ? keys[first + k * kCountThreads] : 0;
#pragma unroll 1
    for (int pass = 0; pass < passes; ++pass) {
#pragma unroll
      for (int k = 0; k < kCountItems; ++k) {
        if (k * kCountThreads < left)
          atomicAdd(&in_block[pass * kDigits + order.digit_of(held[k], pass)], 1u);
      }
    }
  }
  __syncthreads();
  for (int at = threadIdx.x; at < passes * kDigits; at += kCountThreads) {
    if (in_block[at] != 0) atomicAdd(counts + at, Offset(in_block[at]));
  }
}

/// What the tiles of a pass tell later ones about one digit. A word holds its own status, so it
/// needs no fence: first the tile's count, and then where the next tile's keys start.
template <class Offset>
struct DigitChain {
  static constexpr Offset kIsStart = Offset(1) << (8 * sizeof(Offset) - 1);
  static constexpr Offset kIsCount = kIsStart / 2;

  __device__ void announce(int tile, Offset word) const { words[long(tile) * kDigits] = word; }

  /// Tile 0 never announces a mere count, so the walk ends there at the latest.
  __device__ Offset start_of(int tile) const {
    // Several loads in flight hide the time that each takes.
    constexpr int kAtOnce = 4;
    Offset start = 0;
    bool is_found = false;
    while (!is_found) {
      Offset seen[kAtOnce];
#pragma unroll
      for (int k = 0; k < kAtOnce; ++k)
        seen[k] = words[long(tile > k ? tile - 1 - k : 0) * kDigits];
#pragma unroll
      for (int k = 0; k < kAtOnce; ++k) {
        if (is_found || seen[k] == 0) break;
        start += seen[k] & (kIsCount - 1);
        is_found = seen[k] >= kIsStart;
        --tile;
      }
    }
    return start;
  }

  volatile Offset* words;
};

/// `chains` is clear, and the pass clears `next_chains` for the next one, which saves a launch.
template <class Order, class Bits, class Value, class Offset>
__global__ void __launch_bounds__(kSortThreads, sizeof(Offset) == 4 ? 2 : 1)
    sort_by_digit(const Bits* keys_in, const Value* values_in, Bits* keys_out, Value* values_out,
                  long count, Order order, int pass, const Offset* counts, Offset* tickets,
                  Offset* chains, Offset* next_chains) {
  using Chain = DigitChain<Offset>;
  constexpr int kTile = SortShape<Bits, Value>::kTile;
  const int tile = int(draw_tile(tickets)), digit = threadIdx.x;
  const long first = long(tile) * kTile;
  const Chain chain{chains + digit};
  Offset start = 0;
  if (tile == 0) start = sum_of_lower_digits(digit < kDigits ? counts[digit] : 0);

  const auto on_counted = [&](unsigned own) {
    chain.announce(tile, tile == 0 ? Chain::kIsStart | (start + own) : Chain::kIsCount | own);
    next_chains[long(tile) * kDigits + digit] = 0;
  };
  const auto find_start = [&](unsigned own) {
    if (tile == 0) return start;
    const Offset found = chain.start_of(tile);
    chain.announce(tile, Chain::kIsStart | (found + own));
    return found;
  };
  sort_tile<Offset>(keys_in + first, kIsAbsent<Value> ? nullptr : values_in + first,
                    count - first < kTile ? int(count - first) : kTile, keys_out, values_out, order,
                    pass, on_counted, find_start);
}

/// A block takes a segment, and its tiles in turn.
template <class Order, class Bits, class Value, class Begins, class Ends>
__global__ void __launch_bounds__(kSortThreads)
    sort_segments_by_digit(const Bits* keys_in, const Value* values_in, Bits* keys_out,
                           Value* values_out, Begins begins, Ends ends, Order order, int pass) {
  constexpr int kTile = SortShape<Bits, Value>::kTile;
  __shared__ unsigned counts[kDigits];
  const long begin = begins[blockIdx.x], end = ends[blockIdx.x];
  if (end <= begin) return;
  const int digit = threadIdx.x;
  if (digit < kDigits) counts[digit] = 0;
  __syncthreads();
  for (long at = begin + threadIdx.x; at < end; at += kSortThreads)
    atomicAdd(&counts[order.digit_of(keys_in[at], pass)], 1u);
  __syncthreads();
  unsigned next = unsigned(begin) + sum_of_lower_digits(digit < kDigits ? counts[digit] : 0);

  for (long first = begin; first < end; first += kTile) {
    sort_tile<unsigned>(
        keys_in + first, kIsAbsent<Value> ? nullptr : values_in + first,
        end - first < kTile ? int(end - first) : kTile, keys_out, values_out, order, pass,
        [](unsigned) {}, [&](unsigned own) { return (next += own) - own; });
    __syncthreads();
  }
}

}  // namespace cukiln::algorithms
