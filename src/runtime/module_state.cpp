#include "runtime/module_state.h"

#include <algorithm>

namespace cukiln::detail {

ModuleState::ModuleState(Bundle bundle, ModuleState* parent)
    : bundle_(std::move(bundle)), contents_(bundle_), parent_(parent) {}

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

const Build& ModuleState::build(const Instance& instance, const Target& target) {
  Once<Build>& once = entry(builds_, {instance, target.arch});
  const std::scoped_lock lock(once.mutex);
  if (!once.value) {
    auto made = std::make_unique<Build>(make_build(bundle_, instance, target));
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
  return with(directives, [&](Bundle& bundle) { bundle.directives += directives; });
}

ModuleState& ModuleState::with(const std::string& key, const std::function<void(Bundle&)>& change) {
  Once<ModuleState>& once = entry(children_, key);
  const std::scoped_lock lock(once.mutex);
  if (!once.value) {
    Bundle bundle = bundle_;
    change(bundle);
    once.value = std::make_unique<ModuleState>(std::move(bundle), this);
  }
  return *once.value;
}

std::vector<Instance> ModuleState::instances() {
  const std::scoped_lock lock(mutex_);
  std::vector<Instance> built;
  for (const auto& [key, once] : builds_) {
    if (once.value && !key.first.is_checked && !key.first.question &&
        (built.empty() || built.back() != key.first))
      built.push_back(key.first);
  }
  return built;
}

}  // namespace cukiln::detail
