#include "runtime/module_state.h"

#include <algorithm>
#include <set>

#include "cukiln/error.h"
#include "support/log.h"
#include "support/text.h"

namespace cukiln::detail {

ModuleState::ModuleState(Bundle bundle)
    : ModuleState([given = std::move(bundle)]() mutable { return std::move(given); }) {
  contents();
}

ModuleState::ModuleState(std::function<Bundle()> make_bundle, ModuleState* parent,
                         std::string scope)
    : bundle_(std::move(make_bundle)), parent_(parent), scope_(std::move(scope)) {}

ModuleState::~ModuleState() {
  const auto captured = [](const auto& entry) {
    return entry.second.value && entry.second.value->captured();
  };
  if (std::ranges::none_of(programs_, captured)) return;
  // A CUDA graph may replay at any later time, and its kernel may use another program's globals.
  static auto& mutex = *new std::mutex;
  static auto& kept = *new std::vector<std::unique_ptr<Program>>;
  const std::scoped_lock lock(mutex);
  for (auto& [key, once] : programs_) kept.push_back(std::move(once.value));
}

template <typename Key, typename T>
ModuleState::Once<T>& ModuleState::entry(std::map<Key, Once<T>>& map, const Key& key) {
  const std::scoped_lock lock(mutex_);
  return map[key];
}

Build ModuleState::find_or_make(const Instance& instance, const Target& target) {
  std::set<std::string> carried;
  for (const std::shared_ptr<const Prebuilt>& each : prebuilt()) {
    if (std::optional<Build> found = each->find_build(scope_, instance, target)) {
      log(concat("found ", to_string(instance), " for ", found->target.arch, " prebuilt"));
      return std::move(*found);
    }
    carried.insert(each->architectures().begin(), each->architectures().end());
  }
  try {
    return make_build(bundle(), instance, target);
  } catch (const CompileError& error) {
    if (carried.empty()) throw;
    throw CompileError(concat(to_string(instance), instance.is_checked ? " with checks" : "",
                              " for ", target.arch,
                              " is not among the binaries that were built ahead (for ",
                              join(carried), "), and cannot be compiled here:\n", error.what()));
  }
}

const Build& ModuleState::build(const Instance& instance, const Target& target) {
  Once<Build>& once = entry(builds_, {instance, target.arch});
  const std::scoped_lock lock(once.mutex);
  if (!once.value) {
    auto made = std::make_unique<Build>(find_or_make(instance, target));
    const std::scoped_lock listing(mutex_);
    once.value = std::move(made);
  }
  return *once.value;
}

Program& ModuleState::program(const Instance& instance, Device device) {
  Once<Program>& once = entry(programs_, {instance, device.type, device.index});
  const std::scoped_lock lock(once.mutex);
  if (!once.value) {
    Backend& backend = backend_for(device.type);
    const Build& built = build(instance, backend.target(device));
    std::unique_ptr<Program> program = instance.is_checked
                                           ? backend.load_checked(built.compiled, device)
                                           : backend.load(built.compiled, device);
    globals().attach(*program, built.globals, device);
    once.value = std::move(program);
  }
  return *once.value;
}

ModuleState& ModuleState::with(const std::string& directives) {
  ModuleState& child = with(directives, [=](Bundle& bundle) { bundle.directives += directives; });
  child.contents();
  return child;
}

ModuleState& ModuleState::with(const std::string& key, std::function<void(Bundle&)> change) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<ModuleState>& child = children_[key];
  if (child) return *child;
  const auto changed = [this, change = std::move(change)] {
    Bundle copy = bundle();
    change(copy);
    return copy;
  };
  child = std::make_unique<ModuleState>(changed, this, scope_ + '/' + key);
  return *child;
}

std::vector<ModuleState*> ModuleState::family() {
  std::vector<ModuleState*> all = {this};
  for (std::size_t index = 0; index < all.size(); ++index) {
    ModuleState& each = *all[index];
    const std::scoped_lock lock(each.mutex_);
    for (const auto& [key, child] : each.children_) all.push_back(child.get());
  }
  return all;
}

void ModuleState::add_prebuilt(std::shared_ptr<const Prebuilt> prebuilt) {
  const std::scoped_lock lock(mutex_);
  prebuilt_.push_back(std::move(prebuilt));
}

std::vector<std::shared_ptr<const Prebuilt>> ModuleState::prebuilt() {
  if (parent_ != nullptr) return parent_->prebuilt();
  const std::scoped_lock lock(mutex_);
  return prebuilt_;
}

std::vector<std::pair<Instance, const Build*>> ModuleState::builds() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::pair<Instance, const Build*>> all;
  for (const auto& [key, once] : builds_) {
    if (once.value) all.emplace_back(key.first, once.value.get());
  }
  return all;
}

std::vector<Instance> ModuleState::instances() {
  std::vector<Instance> built;
  for (const auto& [instance, build] : builds()) {
    if (!instance.is_checked && !instance.question && (built.empty() || built.back() != instance))
      built.push_back(instance);
  }
  return built;
}

}  // namespace cukiln::detail
