// DeviceScan, DeviceSelect and DeviceRunLengthEncode.
#pragma once

#include "compaction.cuh"
#include "functors.cuh"

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms {

struct CubScan {
  template <class In, class Out, class Op>
  static cudaError_t InclusiveScan(void* storage, size_t& bytes, In in, Out out, Op op, long count,
                                   cudaStream_t stream = nullptr) {
    return launch_scan<AsResult>({storage, bytes, stream}, in, out, count, op, Absent{});
  }
  template <class Data, class Op>
  static cudaError_t InclusiveScan(void* storage, size_t& bytes, Data data, Op op, long count,
                                   cudaStream_t stream = nullptr) {
    return launch_scan<AsResult>({storage, bytes, stream}, data, data, count, op, Absent{});
  }

  template <class In, class Out, class Op, class Init>
  static cudaError_t ExclusiveScan(void* storage, size_t& bytes, In in, Out out, Op op, Init init,
                                   long count, cudaStream_t stream = nullptr) {
    return launch_scan<AsResult>({storage, bytes, stream}, in, out, count, op, init);
  }
  template <class Data, class Op, class Init>
  static cudaError_t ExclusiveScan(void* storage, size_t& bytes, Data data, Op op, Init init,
                                   long count, cudaStream_t stream = nullptr) {
    return launch_scan<AsResult>({storage, bytes, stream}, data, data, count, op, init);
  }

  template <class In, class Out>
  static cudaError_t InclusiveSum(void* storage, size_t& bytes, In in, Out out, long count,
                                  cudaStream_t stream = nullptr) {
    return InclusiveScan(storage, bytes, in, out, functors::plus<>(), count, stream);
  }
  template <class Data>
  static cudaError_t InclusiveSum(void* storage, size_t& bytes, Data data, long count,
                                  cudaStream_t stream = nullptr) {
    return InclusiveSum(storage, bytes, data, data, count, stream);
  }

  template <class In, class Out>
  static cudaError_t ExclusiveSum(void* storage, size_t& bytes, In in, Out out, long count,
                                  cudaStream_t stream = nullptr) {
    return ExclusiveScan(storage, bytes, in, out, functors::plus<>(), ValueOf<In>(), count, stream);
  }
  template <class Data>
  static cudaError_t ExclusiveSum(void* storage, size_t& bytes, Data data, long count,
                                  cudaStream_t stream = nullptr) {
    return ExclusiveSum(storage, bytes, data, data, count, stream);
  }
};

struct CubSelect {
  template <class In, class Flags, class Out, class Kept>
  static cudaError_t Flagged(void* storage, size_t& bytes, In in, Flags flags, Out out, Kept kept,
                             long count, cudaStream_t stream = nullptr) {
    return launch_select({storage, bytes, stream}, in, as_input(flags), Unchanged(), count, out,
                         kept);
  }
  template <class Data, class Flags, class Kept>
  static cudaError_t Flagged(void* storage, size_t& bytes, Data data, Flags flags, Kept kept,
                             long count, cudaStream_t stream = nullptr) {
    return Flagged(storage, bytes, data, flags, data, kept, count, stream);
  }

  template <class In, class Out, class Kept, class Test>
  static cudaError_t If(void* storage, size_t& bytes, In in, Out out, Kept kept, long count,
                        Test test, cudaStream_t stream = nullptr) {
    return launch_select({storage, bytes, stream}, in, as_input(in), test, count, out, kept);
  }
  template <class Data, class Kept, class Test>
  static cudaError_t If(void* storage, size_t& bytes, Data data, Kept kept, long count, Test test,
                        cudaStream_t stream = nullptr) {
    return If(storage, bytes, data, data, kept, count, test, stream);
  }

  template <class In, class Out, class Kept>
  static cudaError_t Unique(void* storage, size_t& bytes, In in, Out out, Kept kept, long count,
                            cudaStream_t stream = nullptr) {
    return launch_select({storage, bytes, stream}, in, Absent{}, functors::equal_to<>(), count, out,
                         kept);
  }
};

struct CubRunLengthEncode {
  template <class In, class Out, class Lengths, class Runs>
  static cudaError_t Encode(void* storage, size_t& bytes, In in, Out out, Lengths lengths,
                            Runs runs, long count, cudaStream_t stream = nullptr) {
    return launch_reduce_runs<AsResult>(
        {storage, bytes, stream}, in, ConstantIterator<ValueOf<Lengths>>(1), functors::equal_to<>(),
        functors::plus<>(), count, out, lengths, runs);
  }
};

}  // namespace cukiln::algorithms
#endif
