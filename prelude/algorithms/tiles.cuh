// How the blocks of one launch share out tiles of the input, and pass totals to each other.
#pragma once

#include "storage.cuh"
#include "types.cuh"

namespace cukiln::algorithms {

constexpr unsigned kAllLanes = 0xffffffff;
constexpr int kTileThreads = 256;

using StateWord = unsigned long long;

/// Shared memory for values whose type may have constructors.
template <class T, int Count>
struct SharedCells {
  __device__ T& operator[](int index) { return reinterpret_cast<T*>(bytes)[index]; }

  alignas(T) char bytes[Count * sizeof(T)];
};

/// `value` as the lane `source % 32` has it.
template <class T>
__device__ T value_in_lane(T value, int source) {
  unsigned pieces[(sizeof(T) + 3) / 4] = {};
  memcpy(pieces, &value, sizeof(T));
#pragma unroll
  for (unsigned& piece : pieces) piece = __shfl_sync(kAllLanes, piece, source & 31);
  memcpy(&value, pieces, sizeof(T));
  return value;
}

/// A block works on the tile that it draws, not on that of its index. All earlier tiles then belong
/// to blocks that have started, and it is safe to wait for them.
template <class Word>
__device__ long draw_tile(Word* tickets) {
  __shared__ unsigned drawn;
  if (threadIdx.x == 0) drawn = gridDim.x == 1 ? 0 : unsigned(atomicAdd(tickets, Word(1)));
  __syncthreads();
  return drawn;
}

enum TileStatus : unsigned { kNothingYet, kOwnTotal, kRunningTotal };

/// A total for each tile, after the word of the tickets. Each word holds four bytes of a total
/// beside its status. Words that agree in status thus make a whole value, with no fence.
template <class T>
struct TileTotals {
  static constexpr int kWords = (sizeof(T) + 3) / 4;

  __device__ void announce(long tile, TileStatus status, const T& total) const {
    unsigned pieces[kWords] = {};
    memcpy(pieces, &total, sizeof(T));
    volatile StateWord* const slot = words + 1 + tile * kWords;
#pragma unroll
    for (int k = 0; k < kWords; ++k) slot[k] = StateWord(status) << 32 | pieces[k];
  }

  __device__ TileStatus await(long tile, T& total) const {
    const volatile StateWord* const slot = words + 1 + tile * kWords;
    unsigned pieces[kWords], in_all, in_any;
    do {
      in_all = ~0u, in_any = 0;
#pragma unroll
      for (int k = 0; k < kWords; ++k) {
        const StateWord word = slot[k];
        pieces[k] = unsigned(word);
        in_all &= unsigned(word >> 32), in_any |= unsigned(word >> 32);
      }
    } while (in_all != in_any || in_all == kNothingYet);
    memcpy(&total, pieces, sizeof(T));
    return TileStatus(in_all);
  }

  StateWord* words;
};

#ifndef __CUDA_ARCH__
/// Calls `launch` with a grid of `tiles`, and clear words for their totals of up to `Bytes`.
template <int Bytes, class Launch>
cudaError_t launch_on_tiles(Workspace space, long count, long tiles, Launch launch) {
  const size_t needed = (1 + tiles * ((Bytes + 3) / 4)) * sizeof(StateWord);
  return space.use(count, needed, [&](char* room) {
    if (tiles > INT_MAX) return cudaErrorInvalidValue;
    const cudaError_t error =
        tiles > 1 ? cudaMemsetAsync(room, 0, needed, space.stream) : cudaSuccess;
    if (error == cudaSuccess && tiles > 0)
      launch(unsigned(tiles), reinterpret_cast<StateWord*>(room));
    return error;
  });
}
#endif

}  // namespace cukiln::algorithms
