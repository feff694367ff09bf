#pragma once

#include <map>
#include <mutex>

#include "host/library.h"
#include "python/torch/host/operators.h"

namespace cukiln::python {

/// One overload of a host function.
struct HostOverload {
  abi::Function function;
  std::string doc;
  /// One for each parameter. `function` no longer points to them.
  std::vector<abi::Parameter> parameters;
  std::vector<std::string> names;
};

/// Host code whose tensors are PyTorch's Python objects. Its lock is the GIL.
///
/// An extension that nvcc built holds the GIL from the start of a call to its end, and so need not
/// guard its static variables. PyTorch's functions let the GIL go, so here a mutex does that.
class PythonLibrary final : public detail::HostLibrary,
                            public std::enable_shared_from_this<PythonLibrary> {
 public:
  /// Builds it, unless the module carries it, and runs its bindings. With `checks_kernels`, a
  /// kernel that does not compile for the GPU fails now, and not at its first launch.
  static std::shared_ptr<PythonLibrary> load(const std::shared_ptr<detail::ModuleState>& module,
                                             const detail::HostSettings& settings,
                                             bool checks_kernels);

  /// Loads it once more, with variables of its own, for dry runs alone.
  std::shared_ptr<PythonLibrary> dry_copy() const;

  ~PythonLibrary() override;
  PythonLibrary(const PythonLibrary&) = delete;
  PythonLibrary& operator=(const PythonLibrary&) = delete;

  /// While one lives, its thread alone calls the library. One may be made inside another.
  class Call {
   public:
    explicit Call(PythonLibrary& library);
    ~Call();
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    nb::object invoke(const abi::Function& function, const abi::Value* arguments,
                      const ValueReader& reader);
    nb::object default_of(const abi::Parameter& parameter);

   private:
    friend class PythonLibrary;

    /// Raises what host code threw, or could not throw.
    void finish(bool worked, bool is_wrapped);

    PythonLibrary& library_;
    std::size_t results_;
  };

  std::vector<std::pair<std::string, std::vector<HostOverload>>> functions;
  /// What its bindings have declared, until Python takes that.
  nb::list declarations;

  /// Each tensor whose address the dry run has taken.
  struct Taken {
    nb::object tensor;
    detail::Region region;
  };
  std::vector<Taken> taken;
  /// Host code has faulted in it.
  bool is_broken = false;

  bool has_gpu() const override { return has_gpu_; }
  int current_gpu() const override;
  void set_gpu(int index) override;
  void* current_stream(int gpu) const override;
  int cpu_threads() const override;
  void wait(const std::function<void()>& work) override;
  void compile(const std::function<void()>& work) override;
  bool enter(void (*work)(void* context), void* context) override;

 private:
  /// The entries of the table.
  friend struct Entries;

  struct Thrown {
    abi::Exception kind = abi::Exception::kRuntime;
    std::string message;
    abi::Failure failure = 0;
  };

  PythonLibrary(std::shared_ptr<const detail::HostCode> code, const PythonLibrary* original);
  static std::shared_ptr<PythonLibrary> started(std::shared_ptr<const detail::HostCode> code,
                                                const PythonLibrary* original);

  std::string describe_exception() const override;
  nb::object pop();

  bool is_dry_ = false;
  bool has_gpu_ = false;
  bool has_subclass_ = false;
  std::recursive_mutex mutex_;
  int depth_ = 0;
  std::map<std::string, HostOperator> operators_;
  std::vector<nb::object> results_;
  /// CPU tensors that the running call has dropped, though it may have kept their addresses.
  std::deque<nb::object> lingering_;
  /// In debug mode, the emitted tensors that may have parts that were never written.
  std::vector<nb::object> fresh_results_;
  Thrown thrown_;
};

const abi::Table& host_table(bool is_dry);

}  // namespace cukiln::python
