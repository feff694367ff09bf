// Calls a function of NVIDIA's driver or of cuBLAS, which the library does not link.
#pragma once

#include "cuda_errors.h"

namespace cukiln::host {

/// With `IsDescribed`, each pointer is to data, and is written unless that is const.
template <bool IsDescribed, class... Parameters>
int call_foreign(abi::Foreign& function, Parameters... arguments) {
  const void* addresses[sizeof...(Parameters) + 1];
  auto invoke = [&](void* found) {
    return reinterpret_cast<int (*)(Parameters...)>(found)(arguments...);
  };
  abi::ForeignCall call{
      [](void* found, void* context) { return (*static_cast<decltype(invoke)*>(context))(found); },
      &invoke,
      addresses,
      0,
      0,
      IsDescribed};
  const auto note = [&](auto argument) {
    using Target = std::remove_pointer_t<decltype(argument)>;
    if constexpr (IsDescribed && std::is_pointer_v<decltype(argument)>) {
      if (!std::is_const_v<Target>) call.written |= 1UL << call.count;
      addresses[call.count++] = argument;
    }
  };
  (note(arguments), ...);
  return table().runtime->call_foreign(host, &function, &call);
}

inline bool has_gpu() { return table().runtime->has_streams(host) == cudaSuccess; }

/// The stream that a launch on `stream` goes to.
inline cudaStream_t real_stream(cudaStream_t stream) {
  if (stream == nullptr) table().runtime->stream_0(host, reinterpret_cast<void**>(&stream));
  return stream;
}

}  // namespace cukiln::host

// The driver's error codes are the runtime's too.
#define CUKILN_DRIVER(name, ...)                                            \
  [&] {                                                                     \
    static ::cukiln::abi::Foreign cukiln_function{"cuda", #name};           \
    return ::cukiln::host::noted(                                           \
        ::cukiln::host::call_foreign<false>(cukiln_function, __VA_ARGS__)); \
  }()
