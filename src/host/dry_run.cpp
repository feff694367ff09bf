#include "host/dry_run.h"

#include "backend/cuda/memory.h"
#include "cukiln/error.h"
#include "host/launch.h"
#include "host/packed.h"
#include "host/uses.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::string_view kTouches = "reads or writes a tensor's memory on the host";

}  // namespace

bool DryRun::run(const std::function<void()>& work) {
  const std::string fault = trap_.run(work);
  if (refusal.empty() && BlankMemory::was_touched()) refusal = kTouches;
  if (refusal.empty() && !fault.empty()) refusal = "faults on tensors that have no data";
  return fault.empty();
}

std::uintptr_t DryRun::address_of(Key key, std::size_t bytes, Device device) {
  for (const auto& [address, storage] : storages_) {
    if (key != kNoTensor && storage.key == key && storage.bytes == bytes) return address;
  }
  return storages_.try_emplace(blank_.take(bytes), Storage{key, bytes, device}).first->first;
}

DryRun::Storage* DryRun::storage_at(std::uintptr_t address) {
  const auto after = storages_.upper_bound(address);
  if (after == storages_.begin()) return nullptr;
  auto& [begin, storage] = *std::prev(after);
  return address - begin <= storage.bytes ? &storage : nullptr;
}

void DryRun::step() {
  if (BlankMemory::was_touched()) refuse(std::string(kTouches));
  if (!refusal.empty() || ++steps > most_steps) refuse("takes too many steps");
}

void DryRun::refuse(const std::string& why) {
  if (refusal.empty()) refusal = why;
  throw Error("the host code " + refusal);
}

std::optional<Device> DryRun::use(const void* address, bool writes) {
  Storage* storage = storage_at(reinterpret_cast<std::uintptr_t>(address));
  if (storage == nullptr) {
    if (cuda::locate(address)) refuse("uses a GPU's address that is of none of its tensors");
    return std::nullopt;
  }
  storage->is_used = true;
  if (writes) write(storage->key);
  return storage->device;
}

void DryRun::hand_over(const void* bytes, std::size_t count) {
  const abi::Layout layout{count - count % sizeof(void*), sizeof(void*)};
  void* start = const_cast<void*>(bytes);
  for_words({&layout, 1}, &start, [&](const Place& /*place*/, std::uintptr_t word) {
    if (const Storage* storage = storage_at(word)) write(storage->key);
  });
}

void DryRun::launch(HostLibrary& library, abi::Kernel& kernel, const abi::Launch& launch,
                    void** arguments) {
  step();
  Stub& stub = library.stub_of(kernel);
  const Geometry geometry = geometry_of(stub, launch);
  std::vector<Place> places;
  std::optional<Device> found;
  bool is_examined = !examined;
  for_words(stub.layouts(), arguments, [&](const Place& place, std::uintptr_t word) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the word may be one.
    const std::optional<Device> device = use(reinterpret_cast<const void*>(word), false);
    if (!device) return;
    if (found && found != device) hinder(concat("gives ", stub.name(), "() memory of two devices"));
    if (!found || found->type == DeviceType::kCpu) found = device;
    is_examined = is_examined || examined->contains(storage_at(word)->key);
    places.push_back(place);
  });
  const Device device = found.value_or(library.usual_device());
  library.note_launch(device);
  if (!is_examined) return;

  const std::vector<Use>& uses = uses_for(library, stub, device, places);
  std::vector<PackedAddress> addresses;
  for (std::size_t index = 0; index < places.size(); ++index) {
    addresses.push_back({places[index], uses[index] != Use::kNotWritten});
    if (addresses.back().is_written) write(storage_at(word_at(arguments, places[index]))->key);
  }
  if (std::ranges::none_of(addresses, &PackedAddress::is_written))
    hinder(concat("launches ", stub.name(), "(), which writes no tensor"));
  const Build& build = library.module().build(stub.instance(), target_for(device));
  for (const GlobalUse& global : build.globals) {
    if (global.sharing == GlobalDeclaration::Sharing::kReferenced)
      hinder(concat("launches a kernel that uses the variable '", global.name, '\''));
  }
  for (const Parameter& each : build.signature.parameters) {
    const std::uintptr_t word = each.takes_tensor() ? word_at(arguments, each.place) : 0;
    if (word != 0 && storage_at(word) == nullptr)
      hinder(concat("gives ", stub.name(), "() memory that is no tensor's"));
  }
  const Kernel plain = kernel_for(library.code()->module, stub.instance());
  kernels.emplace_back(plain, device);
  if (!flatten) return;
  const std::int64_t children = library.max_child_launches;
  const Kernel configured =
      plain.configure({.cooperative = launch.is_cooperative ? std::optional(true) : std::nullopt,
                       .cluster = geometry.cluster,
                       .max_child_launches = children > 0 ? std::optional(children) : std::nullopt,
                       .overlap = launch.overlaps ? std::optional(true) : std::nullopt});
  flatten(pack(configured, geometry.config, stub.layouts(), arguments, addresses));
}

void DryRun::flatten_bytes(void* to, const void* from, int byte, std::size_t count) const {
  if (flatten) flatten(pack_bytes(to, from, byte, count));
}

std::set<DryRun::Key> DryRun::taken() const {
  std::set<Key> keys;
  for (const auto& [address, storage] : storages_) keys.insert(storage.key);
  return keys;
}

std::set<DryRun::Key> DryRun::finish() {
  for (const auto& [address, storage] : storages_) {
    if (storage.is_used || storage.bytes == 0) continue;
    // It may have reached a kernel in a table, or in pieces.
    write(storage.key);
    hinder("takes the address of a tensor, and gives it to no kernel");
  }
  return written_;
}

}  // namespace cukiln::detail
