#include "backend/cpu/checks/areas.h"

#include <algorithm>

#include "backend/cpu/checks/unwritten.h"
#include "backend/cpu/program.h"
#include "backend/cpu/worker.h"

namespace cukiln::detail {

using Kind = Area::Kind;

void Areas::list(const Inspection& inspection, const Launch& launch, const cpu::Context& context) {
  areas_.clear();
  last_found_ = {};
  for (const Region& tensor : inspection.tensors) {
    const bool changes = std::ranges::any_of(inspection.tensors, [&](const Region& other) {
      return other.is_writable && other.begin < tensor.end() && tensor.begin < other.end();
    });
    areas_.push_back({tensor, changes ? Kind::kGlobal : Kind::kInput});
  }
  for (const Region& global : inspection.globals)
    areas_.push_back({global, Kind::kGlobal, "a global variable"});
  if (inspection.tables.size != 0)
    areas_.push_back({inspection.tables, Kind::kGlobal, "an argument's list or dict"});
  areas_.push_back({Region::at(context.dynamic_shared,
                               static_cast<std::size_t>(launch.config.shared_bytes), true),
                    Kind::kShared, kDynamicSharedMemory});
  const Image& image = inspection.image();
  const std::uintptr_t base = image.thread_base();
  for (const auto& [region, description] : image.thread_locals()) {
    areas_.push_back({{base + region.begin, region.size, true},
                      description.empty() ? Kind::kPrivate : Kind::kShared,
                      description});
  }
  areas_.push_back({Region::at(&context, sizeof(Worker), true)});
  if (image.program().launches_children()) {
    areas_.push_back({Region::at(launch.arguments, 2 * sizeof(void*), false)});
    areas_.push_back({Region::at(launch.arguments[1], sizeof(cpu::Children), false)});
  }
  for (const Region& variable : image.statics()) areas_.push_back({variable});
  areas_.push_back({image.whole()});
  share_out_written();
}

void Areas::share_out_written() {
  const auto needed = [](const Area& area) { return area.kind == Kind::kShared ? area.size : 0; };
  std::size_t total = 0;
  for (const Area& area : areas_) total += needed(area);
  written_.resize(total);
  std::span rest(written_);
  for (Area& area : areas_) {
    area.written = rest.first(needed(area));
    rest = rest.subspan(needed(area));
  }
}

const Area* Areas::search(std::uintptr_t address, std::size_t bytes, bool writes) const {
  const auto found = std::ranges::find_if(
      areas_, [&](const Area& area) { return allows(area, address, bytes, writes); });
  return found == areas_.end() ? nullptr : &*found;
}

void Areas::begin_block() const {
  for (const Area& area : areas_) {
    if (area.kind == Kind::kShared) reset_shared(area);
  }
}

void Areas::name_array(Finding& finding) const {
  const Area* nearest = nullptr;
  std::uintptr_t least = UINTPTR_MAX;
  for (const Area& area : areas_) {
    const std::uintptr_t distance = area.distance_to(finding.address);
    if (area.kind == Kind::kPrivate || distance >= least) continue;
    nearest = &area;
    least = distance;
  }
  if (nearest == nullptr || nearest->description.empty() || least > kMaxSharedBytes) return;
  finding.array = *nearest;
  finding.text = nearest->description;
}

}  // namespace cukiln::detail
