#include "python/torch/host/library.h"

#include <nanobind/stl/string.h>

#include "backend/cuda/toolkit.h"
#include "cukiln/error.h"
#include "host/dry_run.h"
#include "python/exchange.h"
#include "python/interruptible.h"
#include "python/torch/host/instances.h"
#include "stored/host_binary.h"
#include "torch/stable_abi.h"

namespace cukiln::python {
namespace {

PyObject* class_of(abi::Exception kind) {
  switch (kind) {
    case abi::Exception::kValue: return PyExc_ValueError;
    case abi::Exception::kType: return PyExc_TypeError;
    case abi::Exception::kIndex: return PyExc_IndexError;
    case abi::Exception::kKey: return PyExc_KeyError;
    case abi::Exception::kNotImplemented: return PyExc_NotImplementedError;
    case abi::Exception::kOverflow: return PyExc_OverflowError;
    case abi::Exception::kMemory: return PyExc_MemoryError;
    default: return PyExc_RuntimeError;
  }
}

int current_gpu() {
  std::int32_t index = 0;
  detail::StableAbi::check(detail::stable_abi().current_device(&index));
  return index;
}

void require_bound_in(const abi::Type& type) {
  if (type.bound != nullptr) require_bound(*type.bound);
  for (const abi::Type* const* item = type.items; item != nullptr && *item != nullptr; ++item)
    require_bound_in(**item);
}

/// Where there is no GPU, NVRTC still finds a kernel's mistakes, if it is installed.
std::optional<detail::Target> target_to_check() {
  if (!detail::is_cpu_taken_for_cuda() && nb::cast<bool>(host_hooks().attr("has_gpu")()))
    return detail::cuda_backend().target(Device::cuda(current_gpu()));
  if (!detail::cuda::installed_nvrtc_version()) return std::nullopt;
  return detail::cuda_target(detail::typical_target().arch);
}

}  // namespace

PythonLibrary::PythonLibrary(std::shared_ptr<const detail::HostCode> code,
                             const PythonLibrary* original)
    : HostLibrary(std::move(code), host_table(original != nullptr)), is_dry_(original != nullptr) {
  if (original != nullptr) takes_cpu_for_cuda = original->takes_cpu_for_cuda;
  has_gpu_ = !takes_cpu_for_cuda && nb::cast<bool>(host_hooks().attr("has_gpu")());
}

PythonLibrary::~PythonLibrary() {
  // Its static tensors are dropped through the table.
  unload();
}

std::shared_ptr<PythonLibrary> PythonLibrary::started(std::shared_ptr<const detail::HostCode> code,
                                                      const PythonLibrary* original) {
  std::shared_ptr<PythonLibrary> library(new PythonLibrary(std::move(code), original),
                                         [](const PythonLibrary* unused) {
                                           if (!unused->stays_loaded() && !unused->is_broken)
                                             delete unused;
                                         });
  Call call(*library);
  bool worked = false;
  library->wait([&] { worked = library->start(); });
  call.finish(worked, false);
  for (const auto& [name, overloads] : library->functions) {
    for (const HostOverload& each : overloads) {
      require_bound_in(*each.function.result);
      for (std::size_t index = 0; index < each.names.size(); ++index)
        require_bound_in(*each.function.types[index]);
    }
  }
  return library;
}

std::shared_ptr<PythonLibrary> PythonLibrary::load(
    const std::shared_ptr<detail::ModuleState>& module, const detail::HostSettings& settings,
    bool checks_kernels) {
  if (auto code = detail::find_host_binary(module, settings))
    return started(std::move(code), nullptr);
  const std::optional<detail::Target> target = checks_kernels ? target_to_check() : std::nullopt;
  std::shared_ptr<PythonLibrary> library =
      started(interruptibly([&] { return make_host_code(module, settings, target); }), nullptr);
  if (target) interruptibly([&] { library->check_templates(*target); });
  return library;
}

std::shared_ptr<PythonLibrary> PythonLibrary::dry_copy() const { return started(code(), this); }

int PythonLibrary::current_gpu() const { return python::current_gpu(); }

void PythonLibrary::set_gpu(int index) { host_hooks().attr("set_gpu")(index); }
void* PythonLibrary::current_stream(int gpu) const { return python::current_stream(gpu); }
int PythonLibrary::cpu_threads() const { return detail::stable_abi().cpu_threads(); }

void PythonLibrary::wait(const std::function<void()>& work) {
  const nb::gil_scoped_release others_run;
  work();
}

void PythonLibrary::compile(const std::function<void()>& work) { interruptibly(work); }

bool PythonLibrary::enter(void (*work)(void* context), void* context) {
  if (Py_IsInitialized() == 0) return false;
  const PyGILState_STATE state = PyGILState_Ensure();
  work(context);
  PyGILState_Release(state);
  return true;
}

std::string PythonLibrary::describe_exception() const {
  try {
    throw;
  } catch (const nb::python_error& error) {
    return nb::cast<std::string>(host_hooks().attr("message_of")(error.value()));
  } catch (const std::exception& error) {
    return error.what();
  }
}

nb::object PythonLibrary::pop() {
  nb::object last = std::move(results_.at(results_.size() - 1));
  results_.pop_back();
  return last;
}

PythonLibrary::Call::Call(PythonLibrary& library) : library_(library) {
  if (!library.mutex_.try_lock()) library.wait([&] { library.mutex_.lock(); });
  ++library.depth_;
  ++library.epoch;
  results_ = library.results_.size();
}

PythonLibrary::Call::~Call() {
  library_.results_.resize(results_);
  library_.fresh_results_.clear();
  if (--library_.depth_ == 0) {
    library_.end_call();
    library_.lingering_.clear();
  }
  library_.mutex_.unlock();
}

void PythonLibrary::Call::finish(bool worked, bool is_wrapped) {
  library_.raise_deferred();
  if (worked) return;
  const Thrown& thrown = library_.thrown_;
  if (const std::exception_ptr held = library_.exception_of(thrown.failure))
    std::rethrow_exception(held);
  const nb::object message = nb::steal(PyUnicode_DecodeUTF8(
      thrown.message.data(), static_cast<Py_ssize_t>(thrown.message.size()), "replace"));
  if (thrown.kind == abi::Exception::kIndex)
    is_wrapped &= !nb::cast<bool>(host_hooks().attr("keeps_index_errors")());
  PyErr_SetObject(is_wrapped && thrown.failure == 0 ? PyExc_RuntimeError : class_of(thrown.kind),
                  message.ptr());
  throw nb::python_error();
}

nb::object PythonLibrary::Call::invoke(const abi::Function& function, const abi::Value* arguments,
                                       const ValueReader& reader) {
  library_.has_subclass_ |= reader.has_subclass();
  reader.for_tensors([&](const HostTensor& tensor) {
    library_.note_device(library_.has_gpu_ && tensor.device.type == abi::kCuda
                             ? Device::cuda(tensor.device.index)
                             : Device::cpu());
  });
  bool worked = false;
  const auto work = [&] { worked = function.invoke(function.context, arguments); };
  const auto run = [&] {
    if (library_.dry_run == nullptr || library_.depth_ > 1) return work();
    library_.is_broken = !library_.dry_run->run(work);
  };
  if (library_.has_threads()) {
    // They need the GIL for whatever they ask of cukiln, while this thread waits for them.
    library_.wait(run);
  } else {
    run();
  }
  finish(worked, function.is_wrapped);
  for (const nb::object& tensor : library_.fresh_results_) {
    if (library_.depth_ == 1) host_hooks().attr("require_written")(tensor, detail::kUnwritten);
  }
  return library_.pop();
}

nb::object PythonLibrary::Call::default_of(const abi::Parameter& parameter) {
  finish(parameter.emit_default(parameter.context), false);
  return library_.pop();
}

}  // namespace cukiln::python
