#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cukiln/launch_config.h"

// What the runtime and a backend tell each other in debug mode.

namespace cukiln::detail {

/// No memory lies below this address, so an access there went through a null pointer.
inline constexpr std::uintptr_t kNullPages = 64 << 10;

/// What each two bytes of fresh memory hold until they are written. Repeated, it is a NaN of every
/// width, and one that no arithmetic makes from numbers.
inline constexpr std::uint16_t kUnwritten = 0x7ffb;

/// A run of bytes that a kernel may use.
struct Region {
  std::uintptr_t begin = 0;
  std::size_t size = 0;
  bool is_writable = false;
  /// It was filled with `kUnwritten` when it was allocated.
  bool is_fresh = false;

  static Region at(const volatile void* address, std::size_t size, bool is_writable) {
    return {reinterpret_cast<std::uintptr_t>(address), size, is_writable};
  }

  std::uintptr_t end() const { return begin + size; }

  bool holds(std::uintptr_t address, std::size_t bytes = 1) const {
    return address - begin < size && bytes <= end() - address;
  }

  /// How far `address` is from the nearest of its bytes.
  std::uintptr_t distance_to(std::uintptr_t address) const {
    return address < begin ? begin - address : address < end() ? 0 : address - end() + 1;
  }
};

/// What a checked launch is held to.
struct Checks {
  /// For each parameter, its tensor from the lowest element to the highest; else nothing.
  std::vector<Region> tensors;
  /// The bytes of the arguments that are passed by value.
  std::vector<Region> values;
  /// The module's variables on the launch's device.
  std::vector<Region> globals;
  /// The addresses that stand for lists, and the structs that pointers lead to.
  Region tables;
  /// For a build with `Unit::places`: the index among `tensors` of each.
  std::optional<std::vector<std::size_t>> placed;
};

struct SourceLine {
  std::string file;
  int number = 0;
};

/// What one thread did.
struct Act {
  Dim3 thread;
  /// Its line, then the lines that called it, as far as they are known.
  std::vector<SourceLine> lines;
  bool writes = false;
};

/// The fault that ended a checked launch. The runtime makes it a `LaunchError`.
struct Finding {
  enum class Kind : std::uint8_t {
    /// An access to memory that the kernel was not given, or not for writing.
    kStray,
    /// An access outside a variable on a CPU thread's stack.
    kOverrun,
    kMisaligned,
    /// An index of a view or an accessor, whose data is at `address`.
    kIndex,
    /// `text` says what stopped the thread.
    kStop,
    /// `other` used the same memory, with nothing to order the two.
    kRace,
    /// The thread waits at a barrier, and `other` at another.
    kOtherBarrier,
    /// The thread waits at a barrier, and `other` went round it.
    kSkippedBarrier,
    /// A read of shared or fresh memory, of which no byte was ever written.
    kUnwrittenRead,
  };

  Kind kind = Kind::kStray;
  Dim3 block;
  Act act;
  Act other;
  std::uintptr_t address = 0;
  std::size_t bytes = 0;
  /// The parameter that the address came from, where the backend knows.
  std::optional<std::size_t> parameter;
  /// Where the access was meant for something other than a tensor: what that is, in `text`.
  std::optional<Region> array;
  std::string text;
  /// Of a `kIndex`. `rank` counts the indexed dimension and those after it.
  std::int64_t index = 0;
  std::int64_t size = 0;
  std::size_t rank = 0;
};

inline constexpr const char* kDynamicSharedMemory = "the dynamic shared memory";

/// "the __shared__ variable 'tile'", for that `keyword` and the variable's symbol.
std::string describe_variable(std::string_view keyword, std::string_view symbol);

}  // namespace cukiln::detail
