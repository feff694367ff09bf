// Where one of Thrust's algorithms runs, and where it gets temporary storage.
#pragma once

#include "operands.cuh"
#include "steps.cuh"
#include "storage.cuh"

#ifndef __CUDA_ARCH__
namespace cukiln::algorithms {

struct DeviceAllocator {
  using value_type = char;

  char* allocate(size_t bytes) {
    char* address = nullptr;
    C10_CUDA_CHECK(cudaMalloc(&address, bytes));
    return address;
  }
  void deallocate(char* address, size_t) { cudaFree(address); }
};

struct AnyPolicy {};

/// With `kAnywhere` the caller gave no policy, and the iterators decide.
template <int Where = kAnywhere, class Allocator = DeviceAllocator>
struct Policy : AnyPolicy {
  template <class... Iterators>
  static constexpr bool on_device() {
    constexpr int kPlaces = (Operand<Iterators>::kPlace | ...);
    static_assert(Where == kOnDevice || (kPlaces | Where) != (kOnHost | kOnDevice),
                  "only a copy goes between the host's memory and a device's");
    return Where == kOnDevice || (kPlaces | Where) != kOnHost;
  }

  Policy on(cudaStream_t other) const { return {{}, allocator, other, waits}; }

  /// Refers to an allocator that has a name, and keeps any other.
  template <class Other>
  Policy<Where, Other> operator()(Other&& other) const {
    return {{}, static_cast<Other&&>(other), stream, waits};
  }

  void wait() const { C10_CUDA_CHECK(cudaStreamSynchronize(stream)); }
  void finish() const {
    if (waits) wait();
  }

  Allocator allocator;
  cudaStream_t stream = nullptr;
  bool waits = true;
};

/// Device memory for the length of an algorithm.
template <class Allocator>
class Scratch {
 public:
  template <int Where, class Held>
  Scratch(Policy<Where, Held>& policy, size_t bytes)
      : allocator_(policy.allocator),
        count_(Workspace::parts(bytes, sizeof(typename Allocator::value_type))),
        address_(allocator_.allocate(count_)) {}
  Scratch(const Scratch&) = delete;
  ~Scratch() { allocator_.deallocate(address_, count_); }

  template <class T>
  T* at(size_t offset = 0) const {
    return reinterpret_cast<T*>(reinterpret_cast<char*>(as_input(address_)) + offset);
  }

 private:
  Allocator& allocator_;
  size_t count_;
  decltype(std::declval<Allocator&>().allocate(1)) address_;
};

template <int Where, class Held>
Scratch(Policy<Where, Held>&, size_t) -> Scratch<std::remove_reference_t<Held>>;

template <class P>
void copy_bytes(P& policy, void* to, const void* from, size_t bytes) {
  if (bytes > 0) C10_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, policy.stream));
}

/// Makes both of CUB's calls of `launch(workspace)`.
template <class P, class Launch>
void run_with_scratch(P& policy, Launch launch) {
  size_t bytes = 0;
  C10_CUDA_CHECK(launch(Workspace{nullptr, bytes, policy.stream}));
  const Scratch scratch(policy, bytes);
  C10_CUDA_CHECK(launch(Workspace{scratch.template at<char>(), bytes, policy.stream}));
  policy.finish();
}

/// The same for `launch(workspace, address)`, which leaves a result at that address.
template <class T, class P, class Launch>
T run_for_result(P& policy, T result, Launch launch) {
  size_t bytes = 0;
  C10_CUDA_CHECK(launch(Workspace{nullptr, bytes, policy.stream}, static_cast<T*>(nullptr)));
  const Scratch scratch(policy, sizeof(T) + bytes);
  T* const address = scratch.template at<T>();
  C10_CUDA_CHECK(launch(Workspace{address + 1, bytes, policy.stream}, address));
  copy_bytes(policy, (void*)&result, address, sizeof(T));
  policy.wait();
  return result;
}

template <class Step, class... Arguments>
void launch_steps(cudaStream_t stream, long count, Arguments... arguments) {
  constexpr long kThreads = 256, kMostBlocks = 1 << 16;
  if (count <= 0) return;
  const long blocks = Workspace::parts(count, kThreads);
  step_at_each_index<Step>
      <<<unsigned(blocks < kMostBlocks ? blocks : kMostBlocks), kThreads, 0, stream>>>(
          count, arguments...);
}

template <class Step, bool OnDevice, class P, class... Arguments>
void run_steps(P& policy, long count, Arguments... arguments) {
  if constexpr (OnDevice) {
    launch_steps<Step>(policy.stream, count, arguments...);
    policy.finish();
  } else {
    for (long index = 0; index < count; ++index) Step::at_index(index, arguments...);
  }
}

template <bool OnDevice, class Iterator>
auto input_on(Iterator iterator) {
  if constexpr (OnDevice) {
    return as_input(iterator);
  } else {
    return iterator;
  }
}

template <bool OnDevice, class Iterator>
auto output_on(Iterator iterator) {
  if constexpr (OnDevice) {
    return as_output(iterator);
  } else {
    return iterator;
  }
}

template <class P, class... Iterators>
constexpr bool kRunsOnDevice = P::template on_device<Iterators...>();

}  // namespace cukiln::algorithms
#endif
