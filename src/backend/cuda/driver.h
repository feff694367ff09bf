#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The part of CUDA's driver API that cukiln uses, declared here so that it builds with no toolkit.

namespace cukiln::detail::cuda {

using Result = int;
using ContextHandle = struct OpaqueContext*;
using ModuleHandle = struct OpaqueModule*;
using FunctionHandle = struct OpaqueFunction*;
using EventHandle = struct OpaqueEvent*;
using StreamHandle = void*;

constexpr Result kSuccess = 0;

enum class DeviceAttribute : int {  // The driver takes an int.
  kMultiprocessors = 16,
  kMajor = 75,
  kMinor = 76,
  kMaxSharedBytes = 97,
};

enum class FunctionAttribute : int {
  kMaxThreads = 0,
  kStaticSharedBytes = 1,
  kRegisters = 4,
  kPtxVersion = 5,
  kBinaryVersion = 6,
  kMaxDynamicSharedBytes = 8,
  kAllowLargeClusters = 14,
};

enum class PointerAttribute : int {
  kMemoryType = 2,
  kIsManaged = 8,
  kDevice = 9,
  kRangeStart = 11,
  kRangeSize = 12,
};

enum class Limit : int {
  kPendingLaunches = 4,
};

struct LaunchAttribute {
  static constexpr int kCooperative = 2;
  static constexpr int kCluster = 4;
  static constexpr int kOverlap = 6;

  int id = 0;
  alignas(8) std::array<unsigned, 16> value{};
};

struct ExtendedLaunch {
  std::array<unsigned, 3> grid;
  std::array<unsigned, 3> block;
  unsigned shared_bytes;
  StreamHandle stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

struct Driver {
  Result (*init)(unsigned flags);
  Result (*version)(int*);
  Result (*error_name)(Result, const char**);
  Result (*error_text)(Result, const char**);
  Result (*device_count)(int*);
  Result (*device)(int*, int index);
  Result (*device_name)(char*, int length, int device);
  Result (*device_attribute)(int*, DeviceAttribute, int device);
  Result (*retain_primary_context)(ContextHandle*, int device);
  Result (*current_context)(ContextHandle*);
  Result (*push_context)(ContextHandle);
  Result (*pop_context)(ContextHandle*);
  Result (*synchronize_context)();
  Result (*load_module)(ModuleHandle*, const void* image);
  Result (*unload_module)(ModuleHandle);
  Result (*function)(FunctionHandle*, ModuleHandle, const char* name);
  Result (*global)(void** address, std::size_t* size, ModuleHandle, const char* name);
  Result (*function_attribute)(int*, FunctionAttribute, FunctionHandle);
  Result (*set_function_attribute)(FunctionHandle, FunctionAttribute, int);
  Result (*resident_blocks)(int*, FunctionHandle, int threads, std::size_t shared_bytes);
  Result (*launch)(FunctionHandle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   unsigned shared_bytes, StreamHandle, void** arguments, void** extra);
  Result (*launch_extended)(const ExtendedLaunch*, FunctionHandle, void** arguments, void** extra);
  Result (*create_stream)(StreamHandle*, unsigned flags);
  Result (*synchronize_stream)(StreamHandle);
  Result (*create_event)(EventHandle*, unsigned flags);
  Result (*destroy_event)(EventHandle);
  Result (*record_event)(EventHandle, StreamHandle);
  Result (*elapsed_time)(float* milliseconds, EventHandle start, EventHandle end);
  Result (*capture_status)(StreamHandle, int*);
  Result (*exchange_capture_mode)(int*);
  Result (*allocate_pinned)(void**, std::size_t bytes, unsigned flags);
  Result (*pointer_attributes)(unsigned count, const PointerAttribute*, void** values, const void*);
  Result (*limit)(std::size_t*, Limit);
  Result (*set_limit)(Limit, std::size_t);
  Result (*copy)(void* to, const void* from, std::size_t bytes, StreamHandle);
};

/// The driver, opened and initialised on first use. Throws `LaunchError` that says what to install.
const Driver& driver();

/// "CUDA_ERROR_ILLEGAL_ADDRESS (an illegal memory access was encountered)", and what to do about
/// it.
std::string describe(Result result);

/// Throws a `LaunchError` that says what could not be done.
[[noreturn]] void fail(Result result, std::string_view action);

inline void check(Result result, std::string_view action) {
  if (result != kSuccess) fail(result, action);
}

}  // namespace cukiln::detail::cuda
