// DeviceRadixSort and DeviceSegmentedRadixSort.
#pragma once

#include "radix_sort.cuh"

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms {

// Each sort comes for keys and for pairs, in two directions, and with two kinds of buffers. The
// class that uses these macros gives the parameters between `count` and `begin_bit`, and the call.
// clang-format off
#define CUKILN_SORT(name, descends, types, keys, values, ...)                                     \
  template <CUKILN_SORT_LIST types CUKILN_SORT_TYPES>                                             \
  static cudaError_t name(void* storage, size_t& bytes, __VA_ARGS__, long count,                  \
                          CUKILN_SORT_PARAMETERS int begin_bit = 0, int end_bit = 8 * sizeof(Key), \
                          cudaStream_t stream = nullptr) {                                        \
    return radix_sort_of({storage, bytes, stream}, keys, values, count, descends, begin_bit,      \
                         end_bit).CUKILN_SORT_CALL;                                               \
  }
#define CUKILN_SORT_LIST(...) __VA_ARGS__
#define CUKILN_SORTS(SortKeys, SortPairs, descends)                                               \
  CUKILN_SORT(SortKeys, descends, (class Key), Route<Key>(in, out), Route<Absent>(),              \
              const Key* in, Key* out)                                                            \
  CUKILN_SORT(SortKeys, descends, (class Key), Route<Key>(both), Route<Absent>(),                 \
              DoubleBuffer<Key>& both)                                                            \
  CUKILN_SORT(SortPairs, descends, (class Key, class Value), Route<Key>(in, out),                 \
              Route<Value>(values_in, values_out),                                                \
              const Key* in, Key* out, const Value* values_in, Value* values_out)                 \
  CUKILN_SORT(SortPairs, descends, (class Key, class Value), Route<Key>(both),                    \
              Route<Value>(both_values), DoubleBuffer<Key>& both, DoubleBuffer<Value>& both_values)

struct CubRadixSort {
#define CUKILN_SORT_TYPES
#define CUKILN_SORT_PARAMETERS
#define CUKILN_SORT_CALL whole()
  CUKILN_SORTS(SortKeys, SortPairs, false)
  CUKILN_SORTS(SortKeysDescending, SortPairsDescending, true)
#undef CUKILN_SORT_TYPES
#undef CUKILN_SORT_PARAMETERS
#undef CUKILN_SORT_CALL
};

struct CubSegmentedRadixSort {
#define CUKILN_SORT_TYPES , class Begins, class Ends
#define CUKILN_SORT_PARAMETERS long segments, Begins begins, Ends ends,
#define CUKILN_SORT_CALL in_segments(segments, begins, ends)
  CUKILN_SORTS(SortKeys, SortPairs, false)
  CUKILN_SORTS(SortKeysDescending, SortPairsDescending, true)
#undef CUKILN_SORT_TYPES
#undef CUKILN_SORT_PARAMETERS
#undef CUKILN_SORT_CALL
};
// clang-format on

#undef CUKILN_SORTS
#undef CUKILN_SORT_LIST
#undef CUKILN_SORT

}  // namespace cukiln::algorithms
#endif
