#include "stored/recorded_launch.h"

#include <atomic>
#include <map>
#include <mutex>
#include <random>
#include <unordered_map>

#include "runtime/kernel_state.h"
#include "signature/layout.h"
#include "stored/binaries.h"
#include "stored/documents.h"
#include "stored/envelope.h"
#include "stored/prune.h"
#include "support/sha256.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

struct Registry {
  std::mutex mutex;
  std::unordered_map<std::string_view, const RecordedLaunch*> launches;
  /// Launches with the same module document share one module, so that it compiles once.
  std::map<std::string, Module> modules;
  /// Modules that were recorded with state. Holding them keeps their addresses apart.
  std::map<std::shared_ptr<ModuleState>, std::string> identities;

  /// The last launch found for each pair of digits that ends a checksum. It takes no lock to read.
  std::array<std::atomic<const RecordedLaunch*>, 1024> recent{};

  /// The checksum was verified once. A look at the start finds most damage to a later copy.
  static bool matches(const RecordedLaunch* known, std::string_view recipe) {
    constexpr std::size_t kCompared = 256;
    return known != nullptr &&
           (recipe.size() == known->recipe.size() || recipe.size() == kIdentityLength) &&
           known->recipe.starts_with(recipe.substr(0, kCompared));
  }

  const RecordedLaunch* find(std::string_view recipe) {
    if (recipe.size() < kIdentityLength) return nullptr;
    const auto digit = [&](std::size_t at) { return static_cast<unsigned char>(recipe[at]) % 32U; };
    auto& slot = recent[32 * digit(kIdentityLength - 2) + digit(kIdentityLength - 1)];
    if (const RecordedLaunch* last = slot.load(std::memory_order_acquire); matches(last, recipe))
      return last;
    const std::scoped_lock lock(mutex);
    const auto found = launches.find(identity_of(recipe));
    if (found == launches.end() || !matches(found->second, recipe)) return nullptr;
    slot.store(found->second, std::memory_order_release);
    return found->second;
  }

  const RecordedLaunch& add(RecordedLaunch launch) {
    const std::scoped_lock lock(mutex);
    if (const auto found = launches.find(identity_of(launch.recipe)); found != launches.end())
      return *found->second;
    const auto* kept = new RecordedLaunch(std::move(launch));
    launches[identity_of(kept->recipe)] = kept;
    return *kept;
  }

  Module module_for(const std::string& document) {
    const std::string key = sha256(document);
    const std::scoped_lock lock(mutex);
    auto found = modules.find(key);
    if (found == modules.end()) found = modules.emplace(key, read_module(document)).first;
    return found->second;
  }

  std::string identity_for(const std::shared_ptr<ModuleState>& module) {
    const std::scoped_lock lock(mutex);
    std::string& identity = identities[module];
    if (identity.empty()) {
      std::random_device random;
      identity = concat(std::hex, random(), random(), random());
    }
    return identity;
  }
};

Registry& registry() {
  static auto& instance = *new Registry;
  return instance;
}

bool holds_bytes(const TensorView& tensor) {
  return tensor.dtype == DType::kUInt8 && is_contiguous(tensor);
}

std::string bytes_in(const TensorView& tensor) {
  std::string bytes(byte_count(tensor), '\0');
  backend_for(tensor.device.type).copy(tensor.device, bytes.data(), tensor.data, bytes.size());
  return bytes;
}

/// The recipe that a node names by its `identity` alone, from the tensor that carries it.
std::string carried_recipe(std::string_view identity, const TensorView* carrier) {
  if (carrier == nullptr || !holds_bytes(*carrier) || byte_count(*carrier) <= kIdentityLength ||
      byte_count(*carrier) > kMaxRecipeBytes) {
    refuse_damaged("a checksum, and no tensor that holds the rest");
  }
  std::string recipe = bytes_in(*carrier);
  if (!recipe.starts_with(identity)) refuse_damaged("one that does not match its checksum");
  return recipe;
}

const RecordedLaunch& with_plan(const RecordedLaunch& launch, LaunchPlan plan, int version) {
  RecipeParts parts = unseal(launch.recipe);
  parts.launch = write_launch(plan);
  parts.version = std::max(parts.version, version);
  return registry().add({seal(parts), launch.kernel, std::move(plan), launch.lacks_binaries});
}

}  // namespace

void RecordedLaunch::take_binaries(std::span<const TensorView> reads) const {
  if (!plan.binaries || !lacks_binaries || !lacks_binaries->load(std::memory_order_acquire)) return;
  const auto& [read, checksum] = *plan.binaries;
  if (read >= reads.size() || !holds_bytes(reads[read]))
    refuse_damaged_binary("a node without its binaries");
  add_binaries(*kernel.state().module(), Archive::owning(bytes_in(reads[read]), checksum));
  lacks_binaries->store(false, std::memory_order_release);
}

const RecordedLaunch& record_launch(const Kernel& kernel, LaunchPlan plan, bool has_state) {
  const KernelState& state = kernel.state();
  std::string arguments;
  for (const auto& given : state.template_arguments().given())
    arguments += given.value_or("") + ' ';
  const Bundle pruned = prune(state.module()->bundle(), kernel.name(), arguments);
  const std::string identity = has_state ? registry().identity_for(state.module()) : "";
  RecipeParts parts{.module = write_module(pruned, {}, identity), .launch = write_launch(plan)};
  parts.kernel = write_kernel(kernel, parts.version);
  return registry().add({seal(parts), kernel, std::move(plan)});
}

const RecordedLaunch& with_views(const RecordedLaunch& launch, std::span<const WrittenView> views) {
  LaunchPlan plan = launch.plan;
  // A view that the plan has already is one of its slot, and so comes after these.
  plan.views.insert(plan.views.begin(), views.begin(), views.end());
  return with_plan(launch, std::move(plan), 2);
}

const RecordedLaunch& with_binaries(const RecordedLaunch& launch, Carrier carrier) {
  LaunchPlan plan = launch.plan;
  plan.binaries = std::move(carrier);
  // A reader that ignores them compiles the source.
  return with_plan(launch, std::move(plan), 1);
}

const RecordedLaunch& find_launch(std::string_view recipe, const TensorView* last_read) {
  if (const RecordedLaunch* known = registry().find(recipe)) return *known;
  if (recipe.size() == kIdentityLength) return find_launch(carried_recipe(recipe, last_read));
  const RecipeParts parts = unseal(recipe);
  return registry().add({std::string(recipe),
                         read_kernel(registry().module_for(parts.module), parts.kernel),
                         read_launch(parts.launch), std::make_shared<std::atomic<bool>>(true)});
}

}  // namespace cukiln::detail
