#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "backend/checks.h"
#include "host/abi.h"
#include "runtime/module_state.h"

// What a launch from host code does to the memory that its packed arguments point to.

namespace cukiln::detail {

inline std::uintptr_t word_at(void** arguments, const Place& place) {
  std::uintptr_t word = 0;
  std::memcpy(&word, static_cast<const std::byte*>(arguments[place.parameter]) + place.offset,
              sizeof word);
  return word;
}

/// Calls `action` with the place and the value of each word of the arguments that may be an
/// address.
template <typename Action>
void for_words(std::span<const abi::Layout> layouts, void** arguments, Action action) {
  for (Place place; place.parameter < layouts.size(); ++place.parameter) {
    const auto [size, alignment] = layouts[place.parameter];
    for (place.offset = 0; alignment >= sizeof(void*) && place.offset < size;
         place.offset += sizeof(void*)) {
      if (const std::uintptr_t word = word_at(arguments, place); word >= kNullPages)
        action(place, word);
    }
  }
}

/// For the address at each place. It is `kUnknown` only where the kernel may write there.
std::vector<Use> uses_at(ModuleState& module, const Instance& instance, const Target& target,
                         std::span<const Place> places);

}  // namespace cukiln::detail
