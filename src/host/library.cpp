#include "host/library.h"

#include <map>

#include "cukiln/error.h"
#include "host/build.h"
#include "host/side_by_side.h"
#include "host/text/algorithms.h"
#include "support/environment.h"
#include "support/text.h"

namespace cukiln::detail {

bool is_cpu_taken_for_cuda() { return environment("CUKILN_CPU_AS_CUDA").value_or("0") != "0"; }

std::shared_ptr<const HostCode> make_host_code(const std::shared_ptr<ModuleState>& module,
                                               const HostSettings& settings,
                                               const std::optional<Target>& checked) {
  HostCode code{.module = module, .origin = module, .settings = settings};
  if (uses_algorithms(module->bundle()))
    code.module = {module, &module->with("algorithms", add_algorithms)};
  code.text = translate_host(code.module->bundle(), settings);
  std::vector<const Bundle*> bundles = {&code.module->bundle()};
  if (settings.plain) bundles.push_back(&*settings.plain);
  side_by_side(1 + (checked ? code.text.kernels.size() : 0), [&](std::size_t index) {
    if (index == 0) {
      code.bytes = build_host(code.text, settings, bundles);
    } else if (checked) {
      code.module->build(code.text.kernels[index - 1], *checked);
    }
  });
  code.text.units.clear();
  code.initializers = take_initializers(code.bytes);
  return std::make_shared<const HostCode>(std::move(code));
}

HostLibrary::HostLibrary(std::shared_ptr<const HostCode> code, const abi::Table& entries)
    : abi::Host{.table = &entries, .epoch = 1, .takes_cpu_for_cuda = is_cpu_taken_for_cuda()},
      code_(std::move(code)),
      loaded_(std::make_unique<MemoryLibrary>(code_->bytes)),
      start_(reinterpret_cast<abi::Start*>(loaded_->find("cukiln_start"))) {
  if (start_ == nullptr)
    throw CompileError("the host code has no entry point; does a flag hide it?");
}

bool HostLibrary::start() {
  return start_(this, code_->initializers.offset, code_->initializers.count);
}

void HostLibrary::require_writable(std::uintptr_t address, std::string_view writer) const {
  if (std::ranges::none_of(read_only, [&](const Region& each) { return each.holds(address); }))
    return;
  throw Error(explain(
      concat(writer, " would write a tensor that the graph holds to be unchanged"),
      "the writes that the host function made for the example's arguments", "another, for these",
      "compile or export with fixed shapes, or call the function outside the graph"));
}

void HostLibrary::check_templates(const Target& target) {
  std::map<Instance, Instance> chosen;
  for (const abi::Kernel* kernel = kernels; kernel != nullptr; kernel = kernel->next) {
    const Instance instance = instance_of(*kernel);
    if (instance.template_arguments.empty()) continue;
    // Of a dispatch over dtypes, that is the one that most often runs.
    const auto floats = [](const Instance& each) {
      return std::ranges::count(each.template_arguments, "float");
    };
    Instance& best =
        chosen
            .try_emplace(
                {.name = instance.name, .source = instance.source, .overload = instance.overload},
                instance)
            .first->second;
    if (floats(instance) > floats(best)) best = instance;
  }
  side_by_side(chosen.size(), [&](std::size_t index) {
    module().build(std::next(chosen.begin(), static_cast<std::ptrdiff_t>(index))->second, target);
  });
}

void HostLibrary::unload() {
  if (stays_loaded()) std::ignore = loaded_.release();
  loaded_.reset();
}

Stub& HostLibrary::stub_of(abi::Kernel& kernel) {
  if (kernel.state == nullptr) kernel.state = &stubs_.emplace_back(kernel);
  return *static_cast<Stub*>(kernel.state);
}

Device HostLibrary::usual_device() const {
  if (device_ && device_->type == DeviceType::kCpu) return *device_;
  return has_gpu() ? Device::cuda(current_gpu()) : Device::cpu();
}

void HostLibrary::pin_stream_0() {
  while (std::ssize(streams_0_) < gpu_count())
    streams_0_.push_back(current_stream(static_cast<int>(streams_0_.size())));
}

abi::Failure HostLibrary::hold_exception() {
  failures_.emplace_back(std::current_exception(), describe_exception());
  return past_failures_ + static_cast<abi::Failure>(failures_.size());
}

std::exception_ptr HostLibrary::exception_of(abi::Failure failure) const {
  const auto index = static_cast<std::size_t>(failure - past_failures_ - 1);
  return index < failures_.size() ? failures_[index].first : nullptr;
}

const char* HostLibrary::message_of(abi::Failure failure) const {
  return exception_of(failure)
             ? failures_[static_cast<std::size_t>(failure - past_failures_ - 1)].second.c_str()
             : "the process is ending";
}

void HostLibrary::defer(abi::Failure failure) {
  guard([&] {
    if (!deferred_) deferred_ = exception_of(failure);
  });
}

void HostLibrary::end_call() {
  memory_.forget_tensors();
  past_failures_ += static_cast<abi::Failure>(failures_.size());
  if (!failures_.empty()) failures_.clear();
  device_.reset();
  streams_0_.clear();
  has_launched_ = false;
  deferred_ = nullptr;
}

}  // namespace cukiln::detail
