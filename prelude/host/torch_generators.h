// PyTorch's CUDA generators, and the Philox state that kernels take from them.
// when: CUDAGeneratorImpl getDefaultCUDAGenerator createCUDAGenerator PhiloxCudaState
#pragma once

#include <mutex>

#include "torch_tensor.h"

namespace at {

/// As prelude/common/torch_philox.cuh has it for kernels.
struct PhiloxCudaState {
  PhiloxCudaState() = default;
  PhiloxCudaState(uint64_t seed, uint64_t offset) : seed_{seed}, offset_{offset} {}

  union Payload {
    uint64_t val;
    int64_t* ptr;
  };
  Payload seed_{};
  Payload offset_{};
  uint64_t offset_intragraph_ = 0;
  bool captured_ = false;
};

/// Its address is that of Python's generator, so it lives as long as any `Generator` of it.
struct CUDAGeneratorImpl {
  CUDAGeneratorImpl() = delete;

  PhiloxCudaState philox_cuda_state(uint64_t increment) {
    const auto [seed, offset, is_captured] = advance(increment, true);
    PhiloxCudaState state(seed, offset);
    state.captured_ = is_captured;
    return state;
  }
  std::pair<uint64_t, uint64_t> philox_engine_inputs(uint64_t increment) {
    const auto [seed, offset, is_captured] = advance(increment, false);
    return {seed, offset};
  }
  uint64_t current_seed() const { CUKILN_CALL(uint64_t, "initial_seed", "", false, generator()); }

  /// A call into a module holds a lock anyway.
  static inline std::mutex mutex_;

 private:
  using State = std::tuple<uint64_t, uint64_t, bool>;

  cukiln::abi::Value generator() const {
    return cukiln::host::items(cukiln::abi::Kind::kObject, this, 0);
  }
  State advance(uint64_t increment, bool may_capture) {
    using cukiln::host::value_of;
    CUKILN_CALL(State, "advance_philox", "", false, generator(), value_of(increment),
                value_of(may_capture));
  }
};

template <class>
auto& Generator::mutex() const {
  return CUDAGeneratorImpl::mutex_;
}

template <class T>
T* check_generator(const optional<Generator>& given) {
  static_assert(std::is_same_v<T, CUDAGeneratorImpl>, "cukiln has no other generator");
  TORCH_CHECK(given && given->defined(), "Expected Generator but received nullopt");
  return given->template get<T>();
}

template <class T>
T* get_generator_or_default(const optional<Generator>& given, const Generator& usual) {
  return check_generator<T>(given && given->defined() ? *given : usual);
}

namespace cuda::detail {

inline const Generator& getDefaultCUDAGenerator(DeviceIndex index = -1) {
  static cukiln::abi::Operator op{"default_generator", "", false};
  static thread_local Generator* const known = new Generator[129];
  return known[index + 1] = cukiln::host::call<Generator>(op, {cukiln::host::value_of(int(index))});
}

}  // namespace cuda::detail
}  // namespace at
