#include <nanobind/stl/string.h>

#include "cukiln/error.h"
#include "host/dry_run.h"
#include "host/launch.h"
#include "host/runtime_calls.h"
#include "python/torch/host/dry_runs.h"
#include "python/torch/host/library.h"
#include "python/torch/state.h"
#include "runtime/checked_launch.h"
#include "runtime/debug.h"
#include "support/text.h"

namespace cukiln::python {

using abi::Failure;
using abi::Host;

struct Entries {
  static PythonLibrary& of(Host* host) { return static_cast<PythonLibrary&>(*host); }

  static const char* message_of(Host* host, Failure failure) {
    const char* message = "the process is ending";
    of(host).guard([&] { message = of(host).message_of(failure); });
    return message;
  }

  static void fail(Host* host, abi::Exception kind, const char* message, Failure failure) {
    of(host).guard([&] { of(host).thrown_ = {kind, message, failure}; });
  }

  static Failure refresh(Host* host, abi::Tensor* tensor) {
    return of(host).guard([&] { tensor_of(tensor).refresh(*host); });
  }

  static Failure note_memory(Host* host, abi::Tensor* handle) {
    return of(host).guard([&] {
      HostTensor& tensor = tensor_of(handle);
      if (tensor.epoch != host->epoch) tensor.refresh(*host);
      if (of(host).dry_run != nullptr) {
        give_blank_address(of(host), tensor);
      } else {
        of(host).memory().add_tensor(tensor.memory());
      }
      tensor.noted = host->epoch;
    });
  }

  static void drop(Host* host, abi::Tensor* tensor) {
    PythonLibrary& library = of(host);
    library.guard([&] {
      // A GPU's allocator leaves a freed tensor's bytes alone, and programs count on that.
      constexpr std::size_t kMostLingering = 16;
      const HostTensor* dropped = &tensor_of(tensor);
      const bool is_on_cpu = library.takes_cpu_for_cuda || dropped->device.type == abi::kCpu;
      if (dropped->noted != 0 && is_on_cpu && library.depth_ > 0) {
        if (library.lingering_.size() == kMostLingering) library.lingering_.pop_front();
        library.lingering_.push_back(dropped->object);
      }
      delete dropped;
    });
  }

  static void hold(Host* host, const void* object, int change) {
    const nb::handle held = static_cast<PyObject*>(const_cast<void*>(object));
    of(host).guard([&] { change > 0 ? held.inc_ref() : held.dec_ref(); });
  }

  static void note_write(PythonLibrary& library, abi::Tensor* handle, const char* writer) {
    if (handle == nullptr) return;
    HostTensor& tensor = tensor_of(handle);
    if (library.dry_run != nullptr) return library.dry_run->write(place_of(tensor).key);
    if (tensor.epoch != library.epoch) tensor.refresh(library);
    library.require_writable(reinterpret_cast<std::uintptr_t>(tensor.data), writer);
  }

  static void note_writes(PythonLibrary& library, HostOperator& found, const char* name,
                          std::span<const abi::Value> arguments) {
    for (const std::size_t index : found.written()) {
      const abi::Value& value = arguments[index];
      if (value.kind == abi::Kind::kTensor) note_write(library, value.tensor, name);
      for (long item = 0; value.kind == abi::Kind::kTensors && item < value.count; ++item)
        note_write(library, static_cast<abi::Tensor* const*>(value.items)[item], name);
    }
  }

  static void poison(PythonLibrary& library, abi::Tensor* handle) {
    HostTensor& tensor = tensor_of(handle);
    if (nb::cast<bool>(host_hooks().attr("poison")(tensor.object, detail::kUnwritten)))
      library.memory().add_fresh(tensor.memory());
  }

  static Failure call(Host* host, abi::Operator* op, const abi::Value* arguments, long count,
                      const abi::Type* type, void (*receive)(void* context, const abi::Value*),
                      void* context) {
    PythonLibrary& library = of(host);
    return library.guard([&] {
      if (op->state == nullptr)
        op->state = &library.operators_
                         .try_emplace(detail::concat(op->name, ' ', op->keywords), *op, *host,
                                      library.is_dry_)
                         .first->second;
      HostOperator& found = *static_cast<HostOperator*>(op->state);
      const bool is_overridden =
          library.has_subclass_ || shortcuts() == nullptr || shortcuts()->has_function_mode();
      // Also where it fails, half done.
      if (op->mutates) ++host->epoch;
      if (found.sets_stream()) library.pin_stream_0();
      const std::span<const abi::Value> values(arguments, static_cast<std::size_t>(count));
      const bool is_emitted = count == 1 && values[0].kind == abi::Kind::kEmitted;
      if (is_emitted) library.fresh_results_.clear();
      if (library.dry_run != nullptr) library.dry_run->step();
      if (library.dry_run != nullptr || !library.read_only.empty())
        note_writes(library, found, op->name, values);
      const nb::object result = is_emitted ? found.call(library.pop(), is_overridden)
                                           : found.call(values, *host, is_overridden);
      if (type == nullptr) return;
      ValueReader reader(*host, ValueReader::From::kOperator);
      abi::Value value{};
      if (!reader.read(result, *type, true, value))
        throw Error(detail::concat(op->name, " returned no ", name_of(*type)));
      library.has_subclass_ |= reader.has_subclass();
      if (found.allocates() && detail::is_debugging() && !library.is_dry_)
        poison(library, value.tensor);
      receive(context, &value);
    });
  }

  static void note_if_fresh(PythonLibrary& library, HostTensor& tensor) {
    if (tensor.epoch != library.epoch) tensor.refresh(library);
    if (tensor.data == nullptr ||
        !library.memory().is_fresh(detail::region_of(tensor.memory(), true)))
      return;
    library.fresh_results_.push_back(tensor.object);
  }

  static Failure emit(Host* host, const abi::Value* value) {
    PythonLibrary& library = of(host);
    return library.guard([&] {
      const bool gathers = (value->kind == abi::Kind::kList || value->kind == abi::Kind::kTuple) &&
                           value->items == nullptr;
      if (!gathers) {
        // A function that launches nothing may well be there to allocate.
        if (value->kind == abi::Kind::kTensor && detail::is_debugging() && library.has_launched() &&
            !library.is_dry_)
          note_if_fresh(library, tensor_of(value->tensor));
        library.results_.push_back(object_of(*value, *host));
        return;
      }
      nb::list items;
      for (long index = 0; index < value->count; ++index) items.append(library.pop());
      items.reverse();
      library.results_.push_back(value->kind == abi::Kind::kTuple ? nb::object(nb::tuple(items))
                                                                  : items);
    });
  }

  static Failure define(Host* host, const abi::Function* function) {
    auto& functions = of(host).functions;
    return of(host).guard([&] {
      HostOverload overload{*function, function->doc};
      overload.parameters.resize(static_cast<std::size_t>(function->count),
                                 {.name = "", .converts = true});
      if (function->parameters != nullptr)
        std::copy_n(function->parameters, function->count, overload.parameters.begin());
      for (const abi::Parameter& parameter : overload.parameters)
        overload.names.emplace_back(parameter.name);
      auto named = std::ranges::find_if(
          functions, [&](const auto& each) { return each.first == function->name; });
      if (named == functions.end()) named = functions.insert(named, {function->name, {}});
      named->second.push_back(std::move(overload));
    });
  }

  static Failure declare(Host* host) {
    return of(host).guard([&] { of(host).declarations.append(of(host).pop()); });
  }

  static Failure launch(Host* host, abi::Kernel* kernel, const abi::Launch* launch,
                        void** arguments) {
    PythonLibrary& library = of(host);
    const Failure failure = library.guard([&] {
      if (library.dry_run != nullptr) library.dry_run->launch(library, *kernel, *launch, arguments);
      if (library.is_dry_) return;
      if (is_watched()) host_hooks().attr("require_no_graph")(kernel->name);
      detail::launch_for_host(library, *kernel, *launch, arguments);
    });
    if (failure == 0 || !library.has_threads()) return failure;
    // In a thread or an OpenMP region, an exception would end the process.
    library.defer(failure);
    return 0;
  }
};

const abi::Table& host_table(bool is_dry) {
  static const abi::Table table{
      .version = abi::kVersion,
      .message_of = Entries::message_of,
      .fail = Entries::fail,
      .refresh = Entries::refresh,
      .note_memory = Entries::note_memory,
      .drop = Entries::drop,
      .hold = Entries::hold,
      .call = Entries::call,
      .emit = Entries::emit,
      .define = Entries::define,
      .declare = Entries::declare,
      .launch = Entries::launch,
      .runtime = &detail::runtime_calls(),
  };
  static const abi::Table dry = [] {
    abi::Table copy = table;
    copy.runtime = &detail::dry_calls();
    return copy;
  }();
  return is_dry ? dry : table;
}

}  // namespace cukiln::python
