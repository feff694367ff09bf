// DeviceReduce and DeviceSegmentedReduce.
#pragma once

#include "compaction.cuh"
#include "functors.cuh"
#include "reduce.cuh"

#ifndef __CUDA_ARCH__
#include <limits>

namespace cukiln::algorithms {

/// Where a search starts. As in CUB these are finite, so the least of infinities is not one.
template <class In, class T = ValueOf<In>>
struct Extremes {
  static_assert(std::is_arithmetic_v<T>, "cukiln knows the limits of built-in numbers alone");
  static constexpr T kHighest = std::numeric_limits<T>::max();
  static constexpr T kLowest = std::numeric_limits<T>::lowest();
};

struct CubReduce {
  template <class In, class Out, class Op, class Init>
  static cudaError_t Reduce(void* storage, size_t& bytes, In in, Out out, long count, Op op,
                            Init init, cudaStream_t stream = nullptr) {
    return launch_reduce({storage, bytes, stream}, in, out, count, op, init);
  }
  template <class In, class Out>
  static cudaError_t Sum(void* storage, size_t& bytes, In in, Out out, long count,
                         cudaStream_t stream = nullptr) {
    return Reduce(storage, bytes, in, out, count, functors::plus<>(), ValueOf<Out>(), stream);
  }
  template <class In, class Out>
  static cudaError_t Min(void* storage, size_t& bytes, In in, Out out, long count,
                         cudaStream_t stream = nullptr) {
    return Reduce(storage, bytes, in, out, count, functors::minimum<>(), Extremes<In>::kHighest,
                  stream);
  }
  template <class In, class Out>
  static cudaError_t Max(void* storage, size_t& bytes, In in, Out out, long count,
                         cudaStream_t stream = nullptr) {
    return Reduce(storage, bytes, in, out, count, functors::maximum<>(), Extremes<In>::kLowest,
                  stream);
  }

  // CUB would compare in the output's type, so that must be the input's. For no items these two
  // write nothing, as CUB's do.
  template <class In, class Index>
  static cudaError_t ArgMin(void* storage, size_t& bytes, In in, ValueOf<In>* least, Index index,
                            long count, cudaStream_t stream = nullptr) {
    if (storage != nullptr && count == 0) return cudaSuccess;
    return launch_find_extreme({storage, bytes, stream}, in, count, functors::less<>(),
                               Extremes<In>::kHighest, least, index);
  }
  template <class In, class Index>
  static cudaError_t ArgMax(void* storage, size_t& bytes, In in, ValueOf<In>* most, Index index,
                            long count, cudaStream_t stream = nullptr) {
    if (storage != nullptr && count == 0) return cudaSuccess;
    return launch_find_extreme({storage, bytes, stream}, in, count, functors::greater<>(),
                               Extremes<In>::kLowest, most, index);
  }
  template <class In>
  static cudaError_t ArgMin(void* storage, size_t& bytes, In in,
                            KeyValuePair<int, ValueOf<In>>* out, int count,
                            cudaStream_t stream = nullptr) {
    return launch_find_extreme({storage, bytes, stream}, in, count, functors::less<>(),
                               Extremes<In>::kHighest, out ? &out->value : nullptr,
                               out ? &out->key : nullptr);
  }
  template <class In>
  static cudaError_t ArgMax(void* storage, size_t& bytes, In in,
                            KeyValuePair<int, ValueOf<In>>* out, int count,
                            cudaStream_t stream = nullptr) {
    return launch_find_extreme({storage, bytes, stream}, in, count, functors::greater<>(),
                               Extremes<In>::kLowest, out ? &out->value : nullptr,
                               out ? &out->key : nullptr);
  }

  template <class Keys, class KeysOut, class Values, class Totals, class Runs, class Op>
  static cudaError_t ReduceByKey(void* storage, size_t& bytes, Keys keys, KeysOut keys_out,
                                 Values values, Totals totals, Runs runs, Op op, long count,
                                 cudaStream_t stream = nullptr) {
    return launch_reduce_runs<AsResult>({storage, bytes, stream}, keys, values,
                                        functors::equal_to<>(), op, count, keys_out, totals, runs);
  }
};

struct CubSegmentedReduce {
  template <class In, class Out, class Begins, class Ends, class Op, class Init>
  static cudaError_t Reduce(void* storage, size_t& bytes, In in, Out out, long segments,
                            Begins begins, Ends ends, Op op, Init init,
                            cudaStream_t stream = nullptr) {
    return launch_reduce_segments({storage, bytes, stream}, in, out, segments, begins, ends, op,
                                  init);
  }
  template <class In, class Out, class Begins, class Ends>
  static cudaError_t Sum(void* storage, size_t& bytes, In in, Out out, long segments, Begins begins,
                         Ends ends, cudaStream_t stream = nullptr) {
    return Reduce(storage, bytes, in, out, segments, begins, ends, functors::plus<>(),
                  ValueOf<Out>(), stream);
  }
  template <class In, class Out, class Begins, class Ends>
  static cudaError_t Min(void* storage, size_t& bytes, In in, Out out, long segments, Begins begins,
                         Ends ends, cudaStream_t stream = nullptr) {
    return Reduce(storage, bytes, in, out, segments, begins, ends, functors::minimum<>(),
                  Extremes<In>::kHighest, stream);
  }
  template <class In, class Out, class Begins, class Ends>
  static cudaError_t Max(void* storage, size_t& bytes, In in, Out out, long segments, Begins begins,
                         Ends ends, cudaStream_t stream = nullptr) {
    return Reduce(storage, bytes, in, out, segments, begins, ends, functors::maximum<>(),
                  Extremes<In>::kLowest, stream);
  }
};

}  // namespace cukiln::algorithms
#endif
