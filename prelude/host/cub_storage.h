// How much shared memory CUB's collectives take, which host code asks in order to launch with that.
// Only the layouts are here. Where one is not known, its `TempStorage` is an incomplete type.
// when: BlockLoad BlockStore BlockExchange BlockReduce BlockScan BlockRakingLayout WarpReduce
// when: WarpScan Uninitialized BLOCK_LOAD_* BLOCK_STORE_* BLOCK_REDUCE_* BLOCK_SCAN_* Log2 PowerOfTwo
#pragma once

#include "cuda_language.h"

#if __CUDACC_VER_MAJOR__ == 12 || __CUDACC_VER_MAJOR__ == 13

namespace cukiln::host::storage {

struct Unknown;
struct None {};

constexpr int warps_of(int threads) { return (threads + 31) / 32; }
constexpr bool is_power_of_two(int number) { return (number & (number - 1)) == 0; }

/// No constructor runs, and an alignment beyond 16 bytes is lost.
template <class T>
struct alignas(alignof(T) < 16 ? alignof(T) : 16) Raw {
  char bytes[sizeof(T)];
};

template <class T, int Threads, int Items>
struct alignas(16) Exchange {
  T tile[Threads * Items + (Items > 4 && is_power_of_two(Items) ? Threads * Items / 32 : 0)];
};

/// A load's algorithms and a store's have the same codes: three that are direct, and three that
/// transpose, the last with one warp at a time.
template <class T, int Threads, int Items, int Algorithm>
using Transfer =
    Raw<std::conditional_t<(Algorithm < 3), None,
                           Exchange<T, (Algorithm == 5 && Threads > 32 ? 32 : Threads), Items>>>;

/// A store that transposes keeps its count of items too.
template <class Tile>
struct Counted {
  Tile tile;
  int count;
};

/// A warp needs no memory where it can shuffle.
template <int Lanes, class Layout = None>
using IfShuffled = std::conditional_t<is_power_of_two(Lanes), Raw<Layout>, Unknown>;

template <class T, int Warps>
struct WarpSums {
  None warps[Warps];
  T totals[Warps], before;
};

template <class T, int Warps>
struct alignas(32) WarpScans {
  T totals[Warps];
  None warps[Warps];
  T before;
};

template <class T, int Threads>
struct alignas(16) Rake {
  static constexpr int kRun = warps_of(Threads), kLanes = (Threads + kRun - 1) / kRun;
  T runs[kLanes * (kRun + (kRun % 2 == 0 && kRun > 2))];
};

template <class T, int Threads>
struct RakedScan {
  None warp;
  Raw<Rake<T, Threads>> rake;
  T total;
};

}  // namespace cukiln::host::storage

namespace cub {

// clang-format off
enum BlockLoadAlgorithm { BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE, BLOCK_LOAD_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED };
enum BlockStoreAlgorithm { BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE, BLOCK_STORE_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED };
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
// clang-format on

template <class T>
using Uninitialized = cukiln::host::storage::Raw<T>;

template <int N>
struct PowerOfTwo {
  enum { VALUE = cukiln::host::storage::is_power_of_two(N) };
};
template <int N>
struct Log2 {
  enum { VALUE = N > 1 ? 32 - __builtin_clz(N - 1) : 0 };
};

template <class T, int X, int Items, BlockLoadAlgorithm How = BLOCK_LOAD_DIRECT, int Y = 1,
          int Z = 1>
struct BlockLoad {
  using TempStorage = cukiln::host::storage::Transfer<T, X * Y * Z, Items, How>;
};

template <class T, int X, int Items, BlockStoreAlgorithm How = BLOCK_STORE_DIRECT, int Y = 1,
          int Z = 1>
struct BlockStore {
  using cukiln_tile = cukiln::host::storage::Transfer<T, X * Y * Z, Items, How>;
  using TempStorage =
      std::conditional_t<(How < 3), cukiln_tile,
                         Uninitialized<cukiln::host::storage::Counted<cukiln_tile>>>;
};

template <class T, int X, int Items, bool IsSliced = false, int Y = 1, int Z = 1>
struct BlockExchange {
  using TempStorage = cukiln::host::storage::Transfer<T, X * Y * Z, Items, IsSliced ? 5 : 3>;
};

template <class T, int Lanes = 32>
struct WarpReduce {
  using TempStorage = cukiln::host::storage::IfShuffled<Lanes>;
};

template <class T, int Lanes = 32>
struct WarpScan {
  using TempStorage = cukiln::host::storage::IfShuffled<Lanes>;
};

template <class T, int Threads>
struct BlockRakingLayout {
  enum {
    SEGMENT_LENGTH = cukiln::host::storage::Rake<T, Threads>::kRun,
    RAKING_THREADS = cukiln::host::storage::Rake<T, Threads>::kLanes,
    UNGUARDED = Threads % RAKING_THREADS == 0,
  };
  using TempStorage = Uninitialized<cukiln::host::storage::Rake<T, Threads>>;
};

template <class T, int X, BlockReduceAlgorithm How = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1,
          int Z = 1>
class BlockReduce {
  static constexpr int kThreads = X * Y * Z;
  using Layout = cukiln::host::storage::WarpSums<T, cukiln::host::storage::warps_of(kThreads)>;

 public:
  using TempStorage =
      std::conditional_t<How == BLOCK_REDUCE_WARP_REDUCTIONS,
                         cukiln::host::storage::IfShuffled<(kThreads < 32 ? kThreads : 32), Layout>,
                         cukiln::host::storage::Unknown>;
};

template <class T, int X, BlockScanAlgorithm How = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1>
class BlockScan {
  static constexpr int kThreads = X * Y * Z;
  using Raked = cukiln::host::storage::IfShuffled<cukiln::host::storage::Rake<T, kThreads>::kLanes,
                                                  cukiln::host::storage::RakedScan<T, kThreads>>;

 public:
  using TempStorage =
      std::conditional_t<How == BLOCK_SCAN_WARP_SCANS && kThreads % 32 == 0,
                         Uninitialized<cukiln::host::storage::WarpScans<T, (kThreads + 31) / 32>>,
                         Raked>;
};

}  // namespace cub

#endif
