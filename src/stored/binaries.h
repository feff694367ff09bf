#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/module_state.h"
#include "stored/archive.h"

namespace cukiln::detail {

/// An archive's builds, and the choice among them for a device.
class Binaries final : public Prebuilt {
 public:
  explicit Binaries(Archive archive);

  /// That for the device's own architecture. A wheel's, and any where there is no NVRTC, may also
  /// be an earlier GPU's: its machine code within one major version, and else its PTX.
  std::optional<Build> find_build(std::string_view scope, const Instance& instance,
                                  const Target& target) const override;

  std::optional<std::string_view> find_entry(std::string_view name) const override {
    return archive_.find(name);
  }
  const std::vector<std::string>& architectures() const override { return architectures_; }

 private:
  Archive archive_;
  std::vector<std::string> architectures_;
  /// Those of GPUs, the latest first.
  std::vector<Target> gpus_;
  bool is_wheel_ = false;
};

/// The entries for all that `module` and its children have built for any of `targets`.
ArchiveEntries entries_for(ModuleState& module, std::span<const Target> targets, bool is_wheel);

inline void add_binaries(ModuleState& module, Archive archive) {
  module.add_prebuilt(std::make_shared<const Binaries>(std::move(archive)));
}

}  // namespace cukiln::detail
