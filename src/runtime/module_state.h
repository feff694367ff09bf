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
#include "runtime/prebuilt.h"
#include "support/lazy.h"
#include "translate/bundle.h"
#include "translate/contents.h"

namespace cukiln::detail {

/// What all copies of a `Module`, and its kernels, share.
///
/// Bundle -> ModuleState -> KernelState (one kernel's settings and variants).
/// It owns the bundle, each `Build` and `Program`, and the globals. They go with its last kernel.
class ModuleState {
 public:
  /// Throws `CompileError` for sources that cannot be read.
  explicit ModuleState(Bundle bundle);
  /// This one reads its sources only if something asks for them, which a prebuilt kernel does not.
  explicit ModuleState(std::function<Bundle()> make_bundle, ModuleState* parent = nullptr,
                       std::string scope = {});
  ~ModuleState();
  ModuleState(const ModuleState&) = delete;
  ModuleState& operator=(const ModuleState&) = delete;

  const Bundle& bundle() const { return bundle_.get(); }
  const Contents& contents() const { return contents_.get(); }
  const std::vector<std::string>& kernel_names() const { return contents().kernel_names(); }

  /// These two take a name with or without its namespaces, and throw `ArgumentError` for no match.
  const KernelDeclaration& find_kernel(std::string_view name) const {
    return contents().find_kernel(name);
  }
  const GlobalDeclaration& find_global(std::string_view name) const {
    return contents().find_global(name);
  }

  /// Each is made once, even where threads ask together, and lives as long as the module.
  const Build& build(const Instance& instance, const Target& target);
  Program& program(const Instance& instance, Device device);

  /// The instances that were built so far.
  std::vector<Instance> instances();

  /// All that was built so far, for any target. They live as long as the module.
  std::vector<std::pair<Instance, const Build*>> builds();

  /// It serves the module's children too.
  void add_prebuilt(std::shared_ptr<const Prebuilt> prebuilt);
  std::vector<std::shared_ptr<const Prebuilt>> prebuilt();

  GlobalStore& globals() { return parent_ != nullptr ? parent_->globals() : globals_; }

  /// This module with more `#define` lines. It lives as long as this one, and shares its globals.
  ModuleState& with(const std::string& directives);
  /// The same for any `change` of its bundle, which is made once for each `key`.
  ModuleState& with(const std::string& key, std::function<void(Bundle&)> change);
  /// This module, and all that `with` has made of it and of those.
  std::vector<ModuleState*> family();
  /// The keys that lead here from the first module. Empty for that one.
  const std::string& scope() const { return scope_; }
  bool has_parent() const { return parent_ != nullptr; }

 private:
  template <typename T>
  struct Once {
    std::mutex mutex;
    std::unique_ptr<T> value;
  };

  template <typename Key, typename T>
  Once<T>& entry(std::map<Key, Once<T>>& map, const Key& key);

  Build find_or_make(const Instance& instance, const Target& target);

  Lazy<Bundle> bundle_;
  Lazy<Contents> contents_{[this] { return Contents(bundle()); }};
  std::mutex mutex_;
  std::map<std::pair<Instance, std::string>, Once<Build>> builds_;
  std::map<std::tuple<Instance, DeviceType, int>, Once<Program>> programs_;
  GlobalStore globals_;
  ModuleState* parent_;
  std::string scope_;
  std::map<std::string, std::unique_ptr<ModuleState>> children_;
  std::vector<std::shared_ptr<const Prebuilt>> prebuilt_;
};

}  // namespace cukiln::detail
