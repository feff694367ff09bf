#pragma once

#include "backend/cuda/driver_extras.h"
#include "backend/cuda/gpu.h"
#include "host/library.h"

// CUDA's runtime, as host code calls it. On a GPU each call is the driver's, whose error codes are
// the runtime's too. With none, memory is the host's and all work is done when its call returns.

namespace cukiln::detail {

const abi::Runtime& runtime_calls();

/// Those of a dry run, which do nothing but tell it.
const abi::Runtime& dry_calls();

/// Each fills in its part of that table.
void add_device_calls(abi::Runtime& calls);
void add_foreign_calls(abi::Runtime& calls);
void add_memory_calls(abi::Runtime& calls);
void add_stream_calls(abi::Runtime& calls);
void add_symbol_calls(abi::Runtime& calls);

namespace cuda_status {
constexpr int kSuccess = 0;
constexpr int kInvalidValue = 1;
constexpr int kOutOfMemory = 2;
constexpr int kInvalidSymbol = 13;
constexpr int kInvalidFunction = 98;
constexpr int kNoDevice = 100;
constexpr int kInvalidDevice = 101;
constexpr int kUnsupportedLimit = 215;
constexpr int kInvalidHandle = 400;
constexpr int kUnknown = 999;
}  // namespace cuda_status

/// The table's entry for `Call`, whose first parameter is the library. What it throws is raised
/// when the host function ends, as a source need not look at the code that it returns.
template <auto Call, typename... Arguments>
int runtime_entry(abi::Host* host, Arguments... arguments) {
  HostLibrary& library = library_of(host);
  int status = cuda_status::kUnknown;
  if (const abi::Failure failure = library.guard([&] { status = Call(library, arguments...); }))
    library.defer(failure);
  return status;
}

/// Runs `work`, which returns a code and may wait, in the context of the current GPU.
template <typename Work>
int on_gpu(HostLibrary& library, Work work) {
  const cuda::Gpu::Scope scope(cuda::Gpu::at(library.current_gpu()));
  int status = 0;
  library.wait([&] { status = work(); });
  return status;
}

/// The same for `work` that takes a stream, of which 0 is PyTorch's current one.
template <typename Work>
int on_stream(HostLibrary& library, void* stream, Work work) {
  if (stream == nullptr) stream = library.stream_0(library.current_gpu());
  return on_gpu(library, [&] { return work(stream); });
}

/// Whether a GPU may be at work on it.
bool is_reached_by_gpu(HostLibrary& library, const void* address);

/// Copies between any two places, in the order of `stream`.
int copy_memory(HostLibrary& library, void* to, const void* from, std::size_t bytes, void* stream,
                bool waits);

}  // namespace cukiln::detail
