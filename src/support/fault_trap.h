#pragma once

#include <functional>
#include <string>

#include "support/guarded_memory.h"

namespace cukiln::detail {

/// Keeps a processor's fault, such as a bad address, from ending the process while it is armed.
///
/// It belongs to the thread that made it. The first one installs handlers for those signals, which
/// pass a fault of any other code on to the handlers that were there before.
class FaultTrap {
 public:
  /// It runs on a stack of its own, and must not return.
  using Escape = void (*)(void* context);

  FaultTrap();
  ~FaultTrap();
  FaultTrap(const FaultTrap&) = delete;
  FaultTrap& operator=(const FaultTrap&) = delete;

  void arm(Escape escape, void* context);
  /// Returns what has happened since `arm`, or nothing.
  std::string disarm();

  /// Both, around `work`, which must not throw. A fault leaves it with no destructor run.
  std::string run(const std::function<void()>& work);

 private:
  friend struct FaultHandler;

  GuardedMemory stack_;
  bool uses_stack_ = false;
  Escape escape_ = nullptr;
  void* context_ = nullptr;
  int signal_ = 0;
  const void* address_ = nullptr;
  bool has_address_ = false;
};

}  // namespace cukiln::detail
