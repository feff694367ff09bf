#pragma once

#include <deque>
#include <map>
#include <string>

#include "host/abi.h"
#include "runtime/kernel_state.h"

namespace cukiln::detail {

/// What a stub stands for. The template arguments come from a mangled name, as compilers leave some
/// out of `__PRETTY_FUNCTION__`. Throws `CompileError` for one that device code cannot name.
Instance instance_of(const abi::Kernel& kernel);

/// One instance of a kernel that host code launches, and its variant for each device.
class Stub {
 public:
  explicit Stub(const abi::Kernel& kernel)
      : kernel_(kernel), instance_(instance_of(kernel)), name_(to_string(instance_)) {}

  const std::string& name() const { return name_; }
  const Instance& instance() const { return instance_; }
  std::span<const abi::Layout> layouts() const {
    return {kernel_.parameters, static_cast<std::size_t>(kernel_.count)};
  }

  const Variant* find(Device device) const;

  /// Compiles and loads it. Throws unless both compilers have laid its parameters out alike.
  Variant prepare(ModuleState& module, Device device) const;
  const Variant& add(Variant variant) { return variants_.emplace_back(std::move(variant)); }

  /// What `uses_at` has given for each kind of device and set of places.
  std::map<std::pair<DeviceType, std::vector<Place>>, std::vector<Use>> uses;

 private:
  const abi::Kernel& kernel_;
  Instance instance_;
  std::string name_;
  std::deque<Variant> variants_;
};

}  // namespace cukiln::detail
