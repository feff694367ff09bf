#include "runtime/global_store.h"

#include "cukiln/error.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

void write(const std::string& name, Device device, const Global& place,
           std::span<const std::byte> value) {
  if (value.size() != place.size) {
    throw ArgumentError(
        explain(concat("the global '", name, "' has another size on ", to_string(device)),
                concat(place.size, " bytes"), concat(value.size(), " bytes"),
                "set it for each device by itself"));
  }
  backend_for(device.type).copy(device, place.address, value.data(), value.size());
}

std::vector<std::byte> read(Device device, const Global& place) {
  Backend& backend = backend_for(device.type);
  backend.synchronize(device);
  std::vector<std::byte> value(place.size);
  backend.copy(device, value.data(), place.address, place.size);
  return value;
}

}  // namespace

GlobalStore::Copies& GlobalStore::copies_on(const std::string& name, Device device) {
  Variable& variable = variables_[name];
  const auto found = std::ranges::find(variable.devices, device, &Copies::device);
  if (found != variable.devices.end()) return *found;
  return variable.devices.emplace_back(Copies{.device = device, .value = variable.value});
}

void GlobalStore::attach(Program& program, std::span<const GlobalUse> uses, Device device) {
  const std::scoped_lock lock(mutex_);
  // Nothing is noted until all copies have worked: after a failure the program is unloaded.
  std::vector<const GlobalUse*> added;
  for (const GlobalUse& use : uses) {
    const Global own = program.global(use.storage);
    // The linker found that no code uses it.
    if (own.address == nullptr) continue;
    const Copies& copies = copies_on(use.name, device);
    const bool keeps_own = (use.slots.empty() && !use.is_copied) || copies.places.empty();
    const Global place = keeps_own ? own : copies.places[0];
    if (use.is_copied && !keeps_own) program.borrow(own, place);
    if (keeps_own) added.push_back(&use);
    if (keeps_own && copies.is_stale) {
      write(use.name, device, place, read(device, copies.places[0]));
    } else if (keeps_own && copies.value) {
      write(use.name, device, place, *copies.value);
    }
    for (const std::size_t index : use.slots) {
      const Global slot = program.global(index);
      if (slot.address != nullptr)
        write(use.name, device, slot, std::as_bytes(std::span(&place.address, 1)));
    }
  }
  for (const GlobalUse* use : added)
    copies_on(use->name, device).places.push_back(program.global(use->storage));
}

void GlobalStore::set(const std::string& name, std::span<const std::byte> value,
                      std::optional<Device> device) {
  const std::scoped_lock lock(mutex_);
  Variable& variable = variables_[name];
  if (variable.frozen) {
    throw Error(explain(concat("cannot set the global '", name, "'"),
                        "a global that no graph reads",
                        "one that a traced, compiled or exported launch uses, whose saved model "
                        "would miss the value",
                        "pass the value as a tensor argument"));
  }
  if (device) {
    copies_on(name, *device);
  } else {
    variable.value.emplace(value.begin(), value.end());
  }
  for (Copies& copies : variable.devices) {
    if (device && copies.device != *device) continue;
    // Launches that are under way, on any stream, must see the old value.
    if (!copies.places.empty()) backend_for(copies.device.type).synchronize(copies.device);
    for (const Global& place : copies.places) write(name, copies.device, place, value);
    copies.value.emplace(value.begin(), value.end());
    copies.is_stale = false;
  }
}

std::vector<Global> GlobalStore::places_to_write(const std::string& name, Device device) {
  const std::scoped_lock lock(mutex_);
  Copies& copies = copies_on(name, device);
  if (variables_[name].frozen) return {};
  copies.is_stale = !copies.places.empty();
  return copies.places;
}

std::vector<std::byte> GlobalStore::get(const std::string& name, Device device) {
  const std::scoped_lock lock(mutex_);
  return read(device, copies_on(name, device).places.at(0));
}

std::optional<std::vector<std::byte>> GlobalStore::changed_value(const std::string& name,
                                                                 Device device) {
  {
    const std::scoped_lock lock(mutex_);
    if (const Copies& copies = copies_on(name, device); copies.places.empty()) return copies.value;
  }
  return get(name, device);
}

std::vector<Global> GlobalStore::places(Device device) {
  const std::scoped_lock lock(mutex_);
  std::vector<Global> all;
  for (const auto& [name, variable] : variables_) {
    const auto copies = std::ranges::find(variable.devices, device, &Copies::device);
    if (copies != variable.devices.end())
      all.insert(all.end(), copies->places.begin(), copies->places.end());
  }
  return all;
}

void* GlobalStore::home_of(const std::string& name, Device device) {
  const std::scoped_lock lock(mutex_);
  const std::vector<Global>& places = copies_on(name, device).places;
  return places.empty() ? nullptr : places[0].address;
}

std::vector<GlobalValue> GlobalStore::values() {
  const std::scoped_lock lock(mutex_);
  std::vector<GlobalValue> all;
  for (const auto& [name, variable] : variables_) {
    if (variable.value) all.push_back({name, std::nullopt, *variable.value});
    for (const Copies& copies : variable.devices) {
      if (copies.is_stale) {
        all.push_back({name, copies.device, read(copies.device, copies.places[0])});
      } else if (copies.value && copies.value != variable.value) {
        all.push_back({name, copies.device, *copies.value});
      }
    }
  }
  return all;
}

std::optional<std::string> GlobalStore::freeze(std::span<const GlobalUse> uses) {
  const std::scoped_lock lock(mutex_);
  for (const GlobalUse& use : uses) {
    const Variable& variable = variables_[use.name];
    const auto is_set = [](const Copies& copies) { return copies.value || copies.is_stale; };
    if (variable.value || std::ranges::any_of(variable.devices, is_set)) return use.name;
  }
  for (const GlobalUse& use : uses) variables_[use.name].frozen = true;
  return std::nullopt;
}

}  // namespace cukiln::detail
