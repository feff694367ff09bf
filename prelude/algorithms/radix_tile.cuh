// One block moves one tile of keys and values to their places by one digit, in a stable way.
#pragma once

#include "radix_keys.cuh"
#include "tiles.cuh"

namespace cukiln::algorithms {

constexpr int kSortThreads = 384;
constexpr int kSortWarps = kSortThreads / 32;

/// The larger a tile, the longer the runs that it writes. Its limits are 45 KB of shared memory,
/// and 17 items in the registers that a thread has with two blocks on a multiprocessor.
template <class Bits, class Value>
struct SortShape {
  static constexpr int kBytes = Widest<char[7], Bits, Value>::kBytes;
  static_assert(kBytes <= 120, "cukiln cannot sort so wide a value");

  static constexpr int kItems = 120 / kBytes;
  static constexpr int kTile = kItems * kSortThreads;
};

/// The sum of `count` over the lower threads, for the first `kDigits`. All threads call it.
template <class Count>
__device__ Count sum_of_lower_digits(Count count) {
  __shared__ Count warp_sums[kSortWarps];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  Count sum = count;
#pragma unroll
  for (int step = 1; step < 32; step *= 2) {
    const Count lower = __shfl_up_sync(kAllLanes, sum, step);
    if (lane >= step) sum += lower;
  }
  if (lane == 31) warp_sums[warp] = sum;
  __syncthreads();
#pragma unroll
  for (int lower = 0; lower < kDigits / 32 - 1; ++lower) sum += lower < warp ? warp_sums[lower] : 0;
  return sum - count;
}

/// The lanes of the warp that have the same digit.
template <class Digit>
__device__ __forceinline__ unsigned lanes_with_digit(Digit digit) {
#ifdef CUKILN_CPU
  return __match_any_sync(kAllLanes, digit);
#else
  // A GPU's own match takes a turn for each different digit. Written in C++, a vote on each bit
  // takes twice these instructions.
  unsigned peers = kAllLanes;
#pragma unroll
  for (int bit = 0; bit < kDigitBits; ++bit) {
    unsigned alike;
    asm volatile(
        "{ .reg .pred is_set; setp.ne.u32 is_set, %1, 0;"
        "  vote.sync.ballot.b32 %0, is_set, 0xffffffff; @!is_set not.b32 %0, %0; }"
        : "=r"(alike)
        : "r"(digit & (1u << bit)));
    peers &= alike;
  }
  return peers;
#endif
}

/// Gives the warp's lanes the next places of their digits, in the order of the lanes.
template <class Count>
__device__ __forceinline__ Count take_place(Count* next_places, unsigned digit) {
  const unsigned peers = lanes_with_digit(digit);
  const int lane = threadIdx.x % 32, last_peer = 31 - __clz(peers);
  const Count lower_peers = __popc(peers & ((1u << lane) - 1));
  Count place = 0;
  if (lane == last_peer) place = atomicAdd(next_places + digit, lower_peers + 1);
  return __shfl_sync(kAllLanes, place, last_peer) + lower_peers;
}

/// Thread `d` stands for digit `d`. It calls `on_counted` with the tile's count of that digit as
/// early as can be, and as late as can be `find_start`, which says where those keys go. The counts
/// of a tile that is not full include its filling.
template <class Offset, class Order, class Bits, class Value, class Counted, class Find>
__device__ __forceinline__ void sort_tile(const Bits* keys_in, const Value* values_in, int size,
                                          Bits* keys_out, Value* values_out, Order order, int pass,
                                          Counted on_counted, Find find_start) {
  constexpr int kItems = SortShape<Bits, Value>::kItems, kTile = SortShape<Bits, Value>::kTile;
  union Room {
    unsigned counts[kSortWarps][kDigits];
    Bits keys[kTile];
    Value values[kTile];
  };
  __shared__ Room room;
  // From a place in the sorted tile to one in the output, for each digit.
  __shared__ Offset shifts[kDigits];
  const int rank = threadIdx.x, lane = rank % 32, warp = rank / 32;
  const int first = warp * 32 * kItems + lane;
  // From a vote, the compiler knows that the warp stays together.
  const bool warp_has_keys = __any_sync(kAllLanes, first < size);

  Bits keys[kItems];
#pragma unroll
  for (int k = 0; k < kItems; ++k)
    keys[k] = first + 32 * k < size ? keys_in[first + 32 * k] : order.last_key();
#pragma unroll
  for (int k = 0; k < kDigits / 32; ++k) room.counts[warp][32 * k + lane] = 0;
  __syncwarp();
  if (warp_has_keys) {
#pragma unroll
    for (int k = 0; k < kItems; ++k)
      atomicAdd(&room.counts[warp][order.digit_of(keys[k], pass)], 1u);
  }
  __syncthreads();

  // Each warp's count of a digit becomes the place in the sorted tile of its first such key.
  unsigned count = 0;
  if (rank < kDigits) {
#pragma unroll
    for (int each = 0; each < kSortWarps; ++each) count += room.counts[each][rank];
    on_counted(count);
  }
  const unsigned digit_place = sum_of_lower_digits(count);
  if (rank < kDigits) {
    unsigned place = digit_place;
#pragma unroll
    for (int each = 0; each < kSortWarps; ++each) {
      const unsigned in_warp = room.counts[each][rank];
      room.counts[each][rank] = place;
      place += in_warp;
    }
  }
  __syncthreads();

  unsigned places[kItems] = {};
  if (warp_has_keys) {
#pragma unroll
    for (int k = 0; k < kItems; ++k)
      places[k] = take_place(room.counts[warp], order.digit_of(keys[k], pass));
  }
  __syncthreads();
  if (warp_has_keys) {
#pragma unroll
    for (int k = 0; k < kItems; ++k) room.keys[places[k]] = keys[k];
  }

  // The values are on their way while the block waits for earlier tiles.
  Value values[kItems] = {};
  if constexpr (!kIsAbsent<Value>) {
#pragma unroll
    for (int k = 0; k < kItems; ++k) {
      if (first + 32 * k < size) values[k] = values_in[first + 32 * k];
    }
  }
  if (rank < kDigits) shifts[rank] = find_start(count) - digit_place;
  __syncthreads();

  Offset targets[kItems];
#pragma unroll
  for (int k = 0, at = rank; k < kItems; ++k, at += kSortThreads) {
    const Bits key = room.keys[at < size ? at : 0];
    targets[k] = shifts[order.digit_of(key, pass)] + at;
    if (at < size) keys_out[targets[k]] = key;
  }
  if constexpr (!kIsAbsent<Value>) {
    __syncthreads();
    if (warp_has_keys) {
#pragma unroll
      for (int k = 0; k < kItems; ++k) room.values[places[k]] = values[k];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0, at = rank; k < kItems; ++k, at += kSortThreads) {
      if (at < size) values_out[targets[k]] = room.values[at];
    }
  }
}

}  // namespace cukiln::algorithms
