#pragma once

#include <cstddef>
#include <cstdint>

namespace cukiln::detail {

/// Addresses that take no memory, and that tell when any thread has used one. They then hold zeros.
///
/// There is one such range in a process, so one of these lives at a time, under its maker's lock. A
/// `FaultTrap` must have been made, whose handler calls `mend`.
class BlankMemory {
 public:
  BlankMemory();
  ~BlankMemory();
  BlankMemory(const BlankMemory&) = delete;
  BlankMemory& operator=(const BlankMemory&) = delete;

  /// Aligned as an allocator's, and not next to another. Throws `std::bad_alloc`.
  std::uintptr_t take(std::size_t bytes);

  static bool was_touched();

  /// For a signal handler: returns whether the access at `address` can now go on.
  static bool mend(const void* address);
};

}  // namespace cukiln::detail
