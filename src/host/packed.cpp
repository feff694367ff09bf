#include "host/packed.h"

#include <array>
#include <numeric>

#include "cukiln/cukiln.h"
#include "host/uses.h"
#include "source/prelude.h"
#include "support/text.h"

namespace cukiln::detail {

Kernel kernel_for(const std::shared_ptr<ModuleState>& module, const Instance& instance) {
  std::vector<TemplateArgument> arguments;
  for (const std::string& text : instance.template_arguments) arguments.push_back({"", text});
  return Module(module)[module->contents().listed_name(instance)].specialize(arguments);
}

PackedLaunch pack(const Kernel& kernel, const LaunchConfig& config,
                  std::span<const abi::Layout> layouts, void** arguments,
                  std::span<const PackedAddress> addresses) {
  // Host code may have chosen this kernel for its wide loads.
  constexpr std::uintptr_t kWidest = 16;
  PackedLaunch packed{kernel, config};
  std::string form = "[";
  for (std::size_t index = 0; index < layouts.size(); ++index) {
    const std::size_t first = packed.values.size();
    packed.values.emplace_back(
        std::string(static_cast<const char*>(arguments[index]), layouts[index].size));
    form += concat("[<", kPackedNote, '>');
    for (const auto& [place, is_written] : addresses) {
      if (place.parameter != index) continue;
      const std::uintptr_t address = word_at(arguments, place);
      std::get<std::string>(packed.values[first])
          .replace(place.offset, sizeof address, sizeof address, 0);
      packed.values.emplace_back(address);
      form += concat('<', is_written ? kOutputNote : kInputNote, place.offset, ' ',
                     std::gcd(address, kWidest), '>');
    }
    form += ']';
  }
  packed.kernel = Kernel(kernel.state().with_form(form + ']'));
  return packed;
}

PackedLaunch pack_bytes(void* to, const void* from, int byte, std::size_t count) {
  constexpr std::int64_t kThreads = 256;
  constexpr abi::Layout kWord{sizeof(void*), alignof(void*)};
  static const auto& module = *new Module(prelude_file("graphs/bytes.cuh"));
  const bool copies = from != nullptr;
  const std::array layouts = {kWord, copies ? kWord : abi::Layout{sizeof byte, alignof(int)},
                              kWord};
  std::array<void*, 3> arguments = {static_cast<void*>(&to), &byte, &count};
  if (copies) arguments[1] = static_cast<void*>(&from);
  const std::array<PackedAddress, 2> addresses = {{{{0}, true}, {{1}, false}}};
  return pack(module[copies ? "copy_bytes" : "fill_bytes"],
              {.grid = cdiv(static_cast<std::int64_t>(count), 16 * kThreads), .block = kThreads},
              layouts, arguments.data(), std::span(addresses).first(copies ? 2 : 1));
}

}  // namespace cukiln::detail
