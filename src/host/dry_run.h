#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "cukiln/kernel.h"
#include "host/library.h"
#include "support/blank_memory.h"
#include "support/fault_trap.h"

namespace cukiln::detail {

/// A launch from host code as a graph's node: a kernel with a form, and that form's values.
struct PackedLaunch {
  Kernel kernel;
  LaunchConfig config;
  /// A parameter's bytes, or an address that goes into the last of those.
  std::vector<std::variant<std::string, std::uintptr_t>> values;
};

/// One call of a host function that launches nothing, to learn what it would do.
///
/// It runs in a second copy of the library, so that the first one's variables stay as they are.
/// Each storage gets blank addresses, by which a launch tells what it is given. One runs at a time.
class DryRun {
 public:
  /// What tells a storage from the others. Those of `cudaMalloc` have `kNoTensor`.
  using Key = std::uintptr_t;
  static constexpr Key kNoTensor = 0;

  /// Only a launch that is given one of these is compiled, to see what it writes. With none, all
  /// are.
  std::optional<std::set<Key>> examined;
  /// How many operators, launches and copies it may make.
  std::size_t most_steps = SIZE_MAX;
  /// If set, it gets each launch, fill and copy.
  std::function<void(const PackedLaunch&)> flatten;

  /// Why no graph can hold the call, and why none can hold its launches one by one.
  std::string refusal;
  std::string obstacle;
  /// It must run in its turn, even if nothing uses its results.
  bool has_effect = false;
  std::size_t steps = 0;
  /// The kernels that were examined.
  std::vector<std::pair<Kernel, Device>> kernels;

  /// Runs host code. Returns false if that has faulted, which leaves its library of no more use.
  bool run(const std::function<void()>& work);

  std::uintptr_t address_of(Key key, std::size_t bytes, Device device);

  /// Throws once the call is known to be of no use.
  void step();
  [[noreturn]] void refuse(const std::string& why);
  void hinder(const std::string& why) {
    if (obstacle.empty()) obstacle = why;
  }

  /// Returns the device of that blank address, or nothing for other memory.
  std::optional<Device> use(const void* address, bool writes);
  void write(Key key) { written_.insert(key); }
  /// These bytes go to a device, where a kernel may write through any address in them.
  void hand_over(const void* bytes, std::size_t count);

  void launch(HostLibrary& library, abi::Kernel& kernel, const abi::Launch& launch,
              void** arguments);
  /// With no `from`, a fill.
  void flatten_bytes(void* to, const void* from, int byte, std::size_t count) const;

  /// After the call: those whose addresses it took, and those that it may have written.
  std::set<Key> taken() const;
  std::set<Key> finish();

 private:
  struct Storage {
    Key key = kNoTensor;
    std::size_t bytes = 0;
    Device device;
    bool is_used = false;
  };

  Storage* storage_at(std::uintptr_t address);

  FaultTrap trap_;
  BlankMemory blank_;
  std::map<std::uintptr_t, Storage> storages_;
  std::set<Key> written_;
};

}  // namespace cukiln::detail
