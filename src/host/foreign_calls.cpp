#include "cukiln/error.h"
#include "host/runtime_calls.h"
#include "support/shared_library.h"
#include "support/text.h"

namespace cukiln::detail {
namespace {

void* find(const abi::Foreign& function) {
  const std::string file = concat("lib", function.library, ".so");
  const std::optional<std::filesystem::path> path = loaded_library_path(file);
  const std::optional<SharedLibrary> library = SharedLibrary::loaded(path.value_or(file));
  if (void* found = library ? library->find<void>(function.name) : nullptr) return found;
  throw LaunchError(explain(concat("host code cannot call ", function.name),
                            concat("a ", file, " that has it, which PyTorch loads"),
                            library ? "one without it" : "none",
                            "install a newer PyTorch for CUDA"));
}

int call_foreign(HostLibrary& library, abi::Foreign* function, const abi::ForeignCall* call) {
  const auto refuse = [&](std::string_view got) {
    throw LaunchError(explain(concat(function->name, " runs on a GPU alone"), "a GPU's tensors",
                              got, "run this function there"));
  };
  if (!library.has_gpu()) refuse("no GPU");
  for (long index = 0; index < call->count; ++index) {
    if ((call->written >> index & 1) != 0)
      library.require_writable(reinterpret_cast<std::uintptr_t>(call->addresses[index]),
                               function->name);
  }
  if (call->count > 0 && library.usual_device().type == DeviceType::kCpu) refuse("the CPU's");
  return on_gpu(library, [&] {
    if (function->state == nullptr) function->state = find(*function);
    return call->invoke(function->state, call->context);
  });
}

}  // namespace

void add_foreign_calls(abi::Runtime& calls) { calls.call_foreign = runtime_entry<call_foreign>; }

}  // namespace cukiln::detail
