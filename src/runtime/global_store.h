#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backend/backend.h"
#include "translate/global_uses.h"

namespace cukiln::detail {

/// A value that the host gave a global: on one device, or on all.
struct GlobalValue {
  std::string name;
  std::optional<Device> device;
  std::vector<std::byte> bytes;
};

/// Keeps one value of each of a module's globals on each device, across all of its programs.
class GlobalStore {
 public:
  /// Joins a new program's copies to the others. The program must live as long as this does.
  void attach(Program& program, std::span<const GlobalUse> uses, Device device);

  /// With no device, on all: also on those where nothing is loaded yet.
  void set(const std::string& name, std::span<const std::byte> value, std::optional<Device> device);

  /// The copies on `device`, for a caller that writes all of them. A program that is loaded later
  /// then starts from what they hold.
  std::vector<Global> places_to_write(const std::string& name, Device device);

  /// A program that holds the global must be attached on `device`.
  std::vector<std::byte> get(const std::string& name, Device device);

  /// Its value on `device`, unless that is still the one that the source gives it.
  std::optional<std::vector<std::byte>> changed_value(const std::string& name, Device device);

  /// Where all of the globals are on `device`.
  std::vector<Global> places(Device device);

  /// Where kernels find a `__device__` variable on `device`. Null if no loaded one uses it.
  void* home_of(const std::string& name, Device device);

  /// What `set` was last called with, in an order in which it can be done again.
  std::vector<GlobalValue> values();

  /// Makes `set` refuse these globals from now on, as a graph holds a launch that reads them. If
  /// one was set already, it returns that one's name instead.
  std::optional<std::string> freeze(std::span<const GlobalUse> uses);

 private:
  struct Copies {
    Device device;
    /// A referenced global has one; a mirrored one, one for each program.
    std::vector<Global> places;
    std::optional<std::vector<std::byte>> value;
    /// They have been written since `value` was set.
    bool is_stale = false;
  };

  struct Variable {
    std::vector<Copies> devices;
    /// What a device starts with.
    std::optional<std::vector<std::byte>> value;
    bool frozen = false;
  };

  Copies& copies_on(const std::string& name, Device device);

  std::mutex mutex_;
  std::map<std::string, Variable> variables_;
};

}  // namespace cukiln::detail
