#include <algorithm>

#include "cukiln/error.h"
#include "host/runtime_calls.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

using namespace cuda_status;
using Bytes = std::vector<std::byte>;

int check(const abi::Symbol* symbol, std::size_t offset, std::size_t bytes) {
  if (symbol == nullptr) return kInvalidSymbol;
  return offset <= symbol->size && bytes <= symbol->size - offset ? kSuccess : kInvalidValue;
}

std::string key_of(const HostLibrary& library, const abi::Symbol& symbol) {
  return global_key(library.module().bundle(),
                    {.name = symbol.name, .source = static_cast<std::size_t>(symbol.source)});
}

/// Its twin on the host holds the value that the source gives it.
Bytes value_on(HostLibrary& library, const abi::Symbol& symbol, Device device) {
  std::optional<Bytes> value =
      library.module().globals().changed_value(key_of(library, symbol), device);
  const auto* twin = static_cast<const std::byte*>(const_cast<const void*>(symbol.address));
  return value && value->size() == symbol.size ? std::move(*value)
                                               : Bytes(twin, twin + symbol.size);
}

/// Returns nothing where no loaded kernel has the variable yet.
std::optional<int> write_in_order(HostLibrary& library, const abi::Symbol& symbol,
                                  std::size_t offset, const void* from, std::size_t bytes,
                                  void* stream) {
  std::optional<int> status;
  for (const Global& place : library.module().globals().places_to_write(
           key_of(library, symbol), Device::cuda(library.current_gpu()))) {
    if (status.value_or(kSuccess) != kSuccess) break;
    status = place.size != symbol.size
                 ? kInvalidValue
                 : copy_memory(library, static_cast<std::byte*>(place.address) + offset, from,
                               bytes, stream, false);
  }
  return status;
}

/// From the host's memory it sets the CPU's copy too, as nothing tells yet where the kernels that
/// read it will run.
int write_symbol(HostLibrary& library, const abi::Symbol* symbol, std::size_t offset,
                 const void* from, std::size_t bytes, void* stream) {
  if (const int status = check(symbol, offset, bytes)) return status;
  if (library.usual_device().type == DeviceType::kCuda && is_reached_by_gpu(library, from)) {
    if (const auto status = write_in_order(library, *symbol, offset, from, bytes, stream))
      return *status;
  }
  Bytes part(bytes);
  if (const int status = copy_memory(library, part.data(), from, bytes, stream, true))
    return status;
  std::vector<Device> devices = {Device::cpu()};
  if (library.has_gpu()) devices.push_back(Device::cuda(library.current_gpu()));
  library.wait([&] {
    for (const Device device : devices) {
      Bytes value = bytes == symbol->size ? part : value_on(library, *symbol, device);
      std::ranges::copy(part, value.begin() + static_cast<std::ptrdiff_t>(offset));
      library.module().globals().set(key_of(library, *symbol), value, device);
    }
  });
  return kSuccess;
}

int read_symbol(HostLibrary& library, const abi::Symbol* symbol, std::size_t offset, void* to,
                std::size_t bytes, void* stream) {
  if (const int status = check(symbol, offset, bytes)) return status;
  const Device device = library.last_launched().value_or(library.usual_device());
  Bytes value;
  library.wait([&] { value = value_on(library, *symbol, device); });
  return copy_memory(library, to, value.data() + offset, bytes, stream, true);
}

int symbol_address(HostLibrary& library, const abi::Symbol* symbol, void** address) {
  if (symbol == nullptr) return kInvalidSymbol;
  const std::string key = key_of(library, *symbol);
  const Device device = library.usual_device();
  ModuleState& module = library.module();
  const auto source = static_cast<std::size_t>(symbol->source);
  const Instance holder{.name = symbol->name, .is_global = true, .source = source};
  if (symbol->is_constant) {
    throw LaunchError(explain(concat("host code cannot take the address of '", symbol->name, '\''),
                              "a __device__ variable",
                              "a __constant__, of which each kernel has a copy",
                              "write it with cudaMemcpyToSymbol, or set CUKILN_NVCC=always"));
  }
  if (module.globals().home_of(key, device) == nullptr)
    library.compile([&] { module.program(holder, device); });
  *address = module.globals().home_of(key, device);
  const auto bytes = static_cast<std::int64_t>(symbol->size);
  library.memory().add_tensor({*address, DType::kUInt8, device, {&bytes, 1}});
  return *address != nullptr ? kSuccess : kInvalidSymbol;
}

}  // namespace

void add_symbol_calls(abi::Runtime& calls) {
  calls.write_symbol = runtime_entry<write_symbol>;
  calls.symbol_address = runtime_entry<symbol_address>;
  calls.read_symbol = runtime_entry<read_symbol>;
}

}  // namespace cukiln::detail
