// Work on each index by itself. One step serves a kernel and a loop on the host.
#pragma once

#include "types.cuh"

namespace cukiln::algorithms {

template <class Step, class... Arguments>
__global__ void step_at_each_index(long count, Arguments... arguments) {
  for (long index = blockIdx.x * long(blockDim.x) + threadIdx.x; index < count;
       index += gridDim.x * long(blockDim.x)) {
    Step::at_index(index, arguments...);
  }
}

struct CopyStep {
  template <class In, class Out>
  __host__ __device__ static void at_index(long index, In& in, Out& out) {
    out[index] = in[index];
  }
};

struct SequenceStep {
  template <class Out, class T>
  __host__ __device__ static void at_index(long index, Out& out, T& start, T& stride) {
    out[index] = T(start + stride * T(index));
  }
};

struct CallStep {
  template <class In, class Function>
  __host__ __device__ static void at_index(long index, In& in, Function& function) {
    function(in[index]);
  }
};

struct TransformStep {
  template <class In, class Out, class Function>
  __host__ __device__ static void at_index(long index, In& in, Out& out, Function& function) {
    out[index] = function(in[index]);
  }
  template <class Left, class Right, class Out, class Function>
  __host__ __device__ static void at_index(long index, Left& left, Right& right, Out& out,
                                           Function& function) {
    out[index] = function(left[index], right[index]);
  }
};

struct GatherStep {
  template <class Map, class In, class Out>
  __host__ __device__ static void at_index(long index, Map& map, In& in, Out& out) {
    out[index] = in[map[index]];
  }
};

struct ScatterStep {
  template <class In, class Map, class Out>
  __host__ __device__ static void at_index(long index, In& in, Map& map, Out& out) {
    out[map[index]] = in[index];
  }
};

/// The first index from `low` to `high` that `is_early` does not hold for.
template <class Test>
__host__ __device__ long first_late_index(long low, long high, Test is_early) {
  while (low < high) {
    const long middle = low + (high - low) / 2;
    if (is_early(middle)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

template <bool IsUpper>
struct BoundStep {
  template <class Sorted, class In, class Out, class Before>
  __host__ __device__ static void at_index(long index, Sorted& sorted, long size, In& in, Out& out,
                                           Before& before) {
    ValueOf<In> wanted = in[index];
    out[index] = first_late_index(0, size, [&](long at) -> bool {
      if constexpr (IsUpper) {
        return !before(wanted, sorted[at]);
      } else {
        return before(sorted[at], wanted);
      }
    });
  }
};

/// Merges neighbouring sorted runs of `width`: each item counts those of the other run that go
/// first.
struct MergeStep {
  template <class Key, class Value, class Before>
  __host__ __device__ static void at_index(long index, Key* keys, Value* values, Key* keys_out,
                                           Value* values_out, long count, long width,
                                           Before& before) {
    const bool is_right = (index & width) != 0;
    const long own = index & -width, other = own ^ width;
    const long other_end = other + width < count ? other + width : count;
    Key key = keys[index];
    const long passed = first_late_index(other, other_end, [&](long at) -> bool {
      return is_right ? !before(key, keys[at]) : bool(before(keys[at], key));
    });
    const long target = (own & other) + (index - own) + (passed - other);
    keys_out[target] = key;
    if constexpr (!kIsAbsent<Value>) values_out[target] = values[index];
  }
};

}  // namespace cukiln::algorithms
