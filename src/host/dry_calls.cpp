#include <cstring>

#include "host/dry_run.h"
#include "host/runtime_calls.h"
#include "support/text.h"

// A graph runs all that it holds on one stream, in the order in which host code asked for it. So
// streams and events are nothing here.

namespace cukiln::detail {
namespace {

using namespace cuda_status;

constexpr const char* kCopiesToHost = "copies a tensor's values to the host";

template <int Status, typename... Arguments>
int answer(abi::Host* /*host*/, Arguments... /*arguments*/) {
  return Status;
}

template <typename... Arguments>
int give_null(abi::Host* /*host*/, void** handle, Arguments... /*arguments*/) {
  *handle = nullptr;
  return kSuccess;
}

/// Between two dry runs, as when the library is unloaded, nothing is done.
template <auto Call, typename... Arguments>
int dry_entry(abi::Host* host, Arguments... arguments) {
  return library_of(host).dry_run != nullptr ? runtime_entry<Call>(host, arguments...) : kSuccess;
}

int allocate(HostLibrary& library, void** address, std::size_t bytes, abi::Memory /*kind*/) {
  DryRun& run = *library.dry_run;
  run.hinder("allocates with CUDA's runtime");
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it is one.
  *address =
      reinterpret_cast<void*>(run.address_of(DryRun::kNoTensor, bytes, library.usual_device()));
  return kSuccess;
}

int copy(HostLibrary& library, void* to, const void* from, std::size_t bytes, void* /*stream*/,
         bool /*waits*/) {
  if (bytes == 0) return kSuccess;
  if (to == nullptr || from == nullptr) return kInvalidValue;
  DryRun& run = *library.dry_run;
  const std::optional<Device> target = run.use(to, true);
  const std::optional<Device> source = run.use(from, false);
  if (!target && source) {
    // Host code goes on until its next operator or launch.
    std::memset(to, 0, bytes);
    run.refuse(kCopiesToHost);
  }
  run.step();
  if (!target) {
    std::memmove(to, from, bytes);
  } else if (source == target) {
    run.flatten_bytes(to, from, 0, bytes);
  } else {
    run.hinder("copies with CUDA's runtime from the host, or from another device");
    if (!source) run.hand_over(from, bytes);
  }
  return kSuccess;
}

int fill(HostLibrary& library, void* to, int byte, std::size_t bytes, void* /*stream*/) {
  if (bytes == 0) return kSuccess;
  if (to == nullptr) return kInvalidValue;
  library.dry_run->step();
  if (library.dry_run->use(to, true)) {
    library.dry_run->flatten_bytes(to, nullptr, byte, bytes);
  } else {
    std::memset(to, byte, bytes);
  }
  return kSuccess;
}

int note_symbol(DryRun& run, const abi::Symbol* symbol) {
  if (symbol == nullptr) return kInvalidSymbol;
  run.has_effect = true;
  run.hinder(concat("uses the variable '", symbol->name, '\''));
  return kSuccess;
}

int write_symbol(HostLibrary& library, const abi::Symbol* symbol, std::size_t /*offset*/,
                 const void* from, std::size_t bytes, void* /*stream*/) {
  if (!library.dry_run->use(from, false)) library.dry_run->hand_over(from, bytes);
  return note_symbol(*library.dry_run, symbol);
}

int read_symbol(HostLibrary& library, const abi::Symbol* symbol, std::size_t /*offset*/, void* to,
                std::size_t bytes, void* /*stream*/) {
  if (library.dry_run->use(to, true)) return note_symbol(*library.dry_run, symbol);
  std::memset(to, 0, bytes);
  library.dry_run->refuse("copies a kernel's variable to the host");
}

int symbol_address(HostLibrary& library, const abi::Symbol* symbol, void** address) {
  if (const int status = note_symbol(*library.dry_run, symbol)) return status;
  return allocate(library, address, symbol->size, abi::Memory::kDevice);
}

int elapsed_time(HostLibrary& library, float* milliseconds, void* /*start*/, void* /*end*/) {
  *milliseconds = 0;
  library.dry_run->refuse("times its kernels");
}

int set_limit(HostLibrary& library, int which, std::size_t value) {
  if (which == static_cast<int>(cuda::Limit::kPendingLaunches)) {
    library.max_child_launches = static_cast<std::int64_t>(value);
  } else {
    library.dry_run->hinder("sets a limit of the device");
  }
  return kSuccess;
}

int call_foreign(HostLibrary& library, abi::Foreign* function, const abi::ForeignCall* call) {
  DryRun& run = *library.dry_run;
  if (!call->is_described) run.refuse(concat("needs the driver's ", function->name));
  run.step();
  run.hinder(concat("calls ", function->name));
  for (long index = 0; index < call->count; ++index) {
    const bool writes = (call->written >> index & 1) != 0;
    if (!run.use(call->addresses[index], writes) && writes && call->addresses[index] != nullptr)
      run.refuse(kCopiesToHost);
  }
  return kSuccess;
}

}  // namespace

const abi::Runtime& dry_calls() {
  static const abi::Runtime all = [] {
    abi::Runtime calls = runtime_calls();
    calls.allocate = dry_entry<allocate>;
    calls.copy = dry_entry<copy>;
    calls.fill = dry_entry<fill>;
    calls.write_symbol = dry_entry<write_symbol>;
    calls.read_symbol = dry_entry<read_symbol>;
    calls.symbol_address = dry_entry<symbol_address>;
    calls.elapsed_time = dry_entry<elapsed_time>;
    calls.set_limit = dry_entry<set_limit>;
    calls.call_foreign = dry_entry<call_foreign>;
    calls.has_streams = answer<kNoDevice>;
    calls.stream_0 = give_null;
    calls.current_stream = give_null;
    calls.create_stream = give_null;
    calls.create_event = give_null;
    calls.set_device = answer<kSuccess>;
    calls.synchronize = answer<kSuccess>;
    calls.set_kernel_attribute = answer<kSuccess>;
    calls.release = calls.destroy_stream = calls.wait_for_stream = calls.destroy_event =
        calls.wait_for_event = answer<kSuccess>;
    calls.make_stream_wait = calls.record_event = answer<kSuccess>;
    return calls;
  }();
  return all;
}

}  // namespace cukiln::detail
