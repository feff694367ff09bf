#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "runtime/build.h"
#include "runtime/global_store.h"
#include "translate/bundle.h"
#include "translate/contents.h"

namespace cukiln::detail {

/// What all copies of a `Module`, and its kernels, share.
///
/// Bundle -> ModuleState -> KernelState (one kernel's settings and variants).
/// It owns the bundle, each `Build` and `Program`, and the globals. They go with its last kernel.
class ModuleState {
 public:
  explicit ModuleState(Bundle bundle, ModuleState* parent = nullptr);
  ~ModuleState();
  ModuleState(const ModuleState&) = delete;
  ModuleState& operator=(const ModuleState&) = delete;

  const Bundle& bundle() const { return bundle_; }
  const Contents& contents() const { return contents_; }
  const std::vector<std::string>& kernel_names() const { return contents_.kernel_names(); }

  /// These two take a name with or without its namespaces, and throw `ArgumentError` for no match.
  const KernelDeclaration& find_kernel(std::string_view name) const {
    return contents_.find_kernel(name);
  }
  const GlobalDeclaration& find_global(std::string_view name) const {
    return contents_.find_global(name);
  }

  /// Each is made once, even where threads ask together, and lives as long as the module.
  const Build& build(const Instance& instance, const Target& target);
  Program& program(const Instance& instance, Device device);

  /// The instances that were built so far.
  std::vector<Instance> instances();

  GlobalStore& globals() { return parent_ != nullptr ? parent_->globals() : globals_; }

  /// This module with more `#define` lines. It lives as long as this one, and shares its globals.
  ModuleState& with(const std::string& directives);
  /// The same for any `change` of its bundle, which is made once for each `key`.
  ModuleState& with(const std::string& key, const std::function<void(Bundle&)>& change);
  bool has_parent() const { return parent_ != nullptr; }

 private:
  template <typename T>
  struct Once {
    std::mutex mutex;
    std::unique_ptr<T> value;
  };

  template <typename Key, typename T>
  Once<T>& entry(std::map<Key, Once<T>>& map, const Key& key);

  const Bundle bundle_;
  const Contents contents_;
  std::mutex mutex_;
  std::map<std::pair<Instance, std::string>, Once<Build>> builds_;
  std::map<std::tuple<Instance, DeviceType, int>, Once<Program>> programs_;
  GlobalStore globals_;
  ModuleState* parent_;
  std::map<std::string, Once<ModuleState>> children_;
};

}  // namespace cukiln::detail
