#include "backend/cpu/checks/foreign_memory.h"

#include <algorithm>

#include "backend/cpu/checks/heap.h"

namespace cukiln::detail {

const Mapping* ForeignMemory::mapping_at(std::uintptr_t address) {
  std::call_once(listed_, [this] { mappings_ = readable_mappings(); });
  const auto found = std::ranges::upper_bound(mappings_, address, {}, &Mapping::end);
  return found != mappings_.end() && found->begin <= address ? &*found : nullptr;
}

void ForeignMemory::note(std::uintptr_t address) {
  const auto holds = [&](const Region& region) { return region.holds(address); };
  if (std::ranges::any_of(checks_.tensors, holds) || std::ranges::any_of(checks_.globals, holds) ||
      holds(checks_.tables) || holds(library_) || mapping_at(address) == nullptr ||
      heap_holds(address, 1)) {
    return;
  }
  const std::scoped_lock lock(mutex_);
  noted_.insert(address);
}

bool ForeignMemory::allows(std::uintptr_t address, std::size_t bytes, bool writes) {
  const Mapping* mapping = mapping_at(address);
  if (mapping == nullptr || bytes > mapping->end - address || (writes && !mapping->is_writable))
    return false;
  const auto leads_here = [&](std::uintptr_t noted) {
    const std::uintptr_t low = std::min(noted, address);
    const std::uintptr_t high = std::max(noted, address + bytes);
    return mapping_at(noted) == mapping &&
           std::ranges::none_of(checks_.tensors, [&](const Region& tensor) {
             return tensor.size != 0 && tensor.begin < high && low < tensor.end();
           });
  };
  const std::scoped_lock lock(mutex_);
  const auto above = noted_.upper_bound(address);
  return (above != noted_.begin() && leads_here(*std::prev(above))) ||
         (above != noted_.end() && leads_here(*above));
}

}  // namespace cukiln::detail
