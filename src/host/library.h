#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "host/abi.h"
#include "host/known_memory.h"
#include "host/stub.h"
#include "host/text/host_text.h"
#include "support/elf.h"
#include "support/memory_library.h"

namespace cukiln::detail {

class DryRun;

/// What `CUKILN_CPU_AS_CUDA` says now.
bool is_cpu_taken_for_cuda();

/// A module's host code, built. It may be loaded more than once.
struct HostCode {
  /// Its kernels' module: the one that it was built from, or a child that has the algorithms too.
  std::shared_ptr<ModuleState> module;
  std::shared_ptr<ModuleState> origin;
  HostSettings settings;
  /// Without its units.
  HostText text;
  std::string bytes;
  Initializers initializers;
};

/// With `checked`, the kernels that are no templates are compiled for that target meanwhile.
std::shared_ptr<const HostCode> make_host_code(const std::shared_ptr<ModuleState>& module,
                                               const HostSettings& settings,
                                               const std::optional<Target>& checked);

/// A module's host code, loaded, and the state of the call that is running in it.
///
/// HostText -> HostCode -> HostLibrary -> Stub (a kernel's instance) -> Program (a
/// device). This half launches kernels and answers CUDA's runtime calls. A subclass has the
/// tensors: it gives the table, runs one call at a time, and has the lock under which each entry of
/// the table runs.
class HostLibrary : public abi::Host {
 public:
  HostLibrary(std::shared_ptr<const HostCode> code, const abi::Table& entries);
  virtual ~HostLibrary() = default;
  HostLibrary(const HostLibrary&) = delete;
  HostLibrary& operator=(const HostLibrary&) = delete;

  /// Whether PyTorch has a GPU, and host code is to use it.
  virtual bool has_gpu() const = 0;
  virtual int current_gpu() const = 0;
  virtual void set_gpu(int index) = 0;
  virtual void* current_stream(int gpu) const = 0;
  virtual int cpu_threads() const = 0;

  /// Both run `work` without the lock: one that waits, and one that may compile for seconds.
  virtual void wait(const std::function<void()>& work) = 0;
  virtual void compile(const std::function<void()>& work) = 0;

  /// Takes the lock on any thread, for `work`. Returns false if the process is ending.
  virtual bool enter(void (*work)(void* context), void* context) = 0;

  /// Runs an entry of the table: under the lock, and with no exception.
  template <typename Work>
  abi::Failure guard(Work work) noexcept {
    abi::Failure failure = 0;
    auto caught = [&] {
      try {
        work();
      } catch (...) {
        failure = hold_exception();
      }
    };
    const bool ran =
        enter([](void* context) { (*static_cast<decltype(caught)*>(context))(); }, &caught);
    return ran ? failure : -1;
  }

  const char* message_of(abi::Failure failure) const;
  /// Null for one of an earlier call.
  std::exception_ptr exception_of(abi::Failure failure) const;

  /// Has the call raise it when it ends, as host code has no way to hear of it.
  void defer(abi::Failure failure);

  const std::shared_ptr<const HostCode>& code() const { return code_; }
  ModuleState& module() const { return *code_->module; }
  KnownMemory& memory() { return memory_; }
  Stub& stub_of(abi::Kernel& kernel);

  /// Where work goes that has no address to tell: the device of the last launch or of the call's
  /// tensors, else the current GPU if there is one.
  Device usual_device() const;

  /// What stream 0 stands for: the one that was current when the call began. Under nvcc, a guard
  /// that host code sets does not move the launches that name no stream either. Beside objects that
  /// nvcc built it is CUDA's own, which theirs go to.
  void* stream_0(int gpu) const {
    if (!code_->settings.linked.empty()) return nullptr;
    return gpu < std::ssize(streams_0_) ? streams_0_[static_cast<std::size_t>(gpu)]
                                        : current_stream(gpu);
  }
  /// Host code is about to make another stream the current one.
  void pin_stream_0();

  void note_device(Device device) {
    if (!device_ || device.type == DeviceType::kCuda) device_ = device;
  }
  void note_launch(Device device) {
    device_ = last_launched_ = device;
    has_launched_ = true;
  }
  const std::optional<Device>& last_launched() const { return last_launched_; }

  bool has_threads() const { return code_->text.has_threads; }
  /// A thread of its own may be in it at any time, or CUDA's runtime may know of it.
  bool stays_loaded() const { return has_threads() || !code_->settings.linked.empty(); }

  /// Throws if the running call is a graph's, which counts on `writer` not to write there.
  void require_writable(std::uintptr_t address, std::string_view writer) const;

  /// The memory of the tensors that such a graph takes the call only to read.
  std::vector<Region> read_only;
  /// Null unless this is a copy that only makes dry runs, and is making one.
  DryRun* dry_run = nullptr;

  /// What `cudaDeviceSetLimit` asked for on the CPU. 0 leaves it to the backend.
  std::int64_t max_child_launches = 0;

 protected:
  /// Runs its initialisers and its bindings. Returns false if they threw.
  bool start();

  /// Compiles one instance of each template that the started library has a stub for.
  void check_templates(const Target& target);

  /// The subclass calls it while its half of the table still works.
  void unload();

  /// In a `catch`: what host code is to read of the exception.
  virtual std::string describe_exception() const = 0;

  void raise_deferred() {
    if (deferred_) std::rethrow_exception(std::exchange(deferred_, nullptr));
  }

  void end_call();

  bool has_launched() const { return has_launched_; }

 private:
  abi::Failure hold_exception();

  std::shared_ptr<const HostCode> code_;
  std::deque<Stub> stubs_;
  KnownMemory memory_;
  std::deque<std::pair<std::exception_ptr, std::string>> failures_;
  /// How many failures earlier calls held.
  abi::Failure past_failures_ = 0;
  std::exception_ptr deferred_;
  std::optional<Device> device_;
  std::optional<Device> last_launched_;
  std::vector<void*> streams_0_;
  bool has_launched_ = false;
  std::unique_ptr<MemoryLibrary> loaded_;
  abi::Start* start_;
};

inline HostLibrary& library_of(abi::Host* host) { return static_cast<HostLibrary&>(*host); }

}  // namespace cukiln::detail
