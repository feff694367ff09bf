#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backend/linked_file.h"
#include "cukiln/device.h"
#include "cukiln/launch_config.h"
#include "signature/signature.h"
#include "source/draft.h"

namespace cukiln::detail {

struct Checks;

/// What code is compiled for. A backend gives it for a device; all GPUs of one architecture share
/// it.
struct Target {
  DeviceType type = DeviceType::kCpu;
  /// "sm_90", "cpu" for this processor, or `kPortableProcessor`.
  std::string arch;
  /// The value of `__CUDA_ARCH__`.
  int cuda_arch = 0;
  /// The value of `CUDA_VERSION`. The default is that of `prelude/cpu/base.cuh`.
  int cuda_version = 12080;
  /// Host code has no `__CUDA_ARCH__`, and that of a plain C++ source no `__CUDACC__` either.
  Side side = Side::kDevice;
  bool is_cuda = true;
  /// Those of the host compiler, for host code. They set such macros as `_OPENMP`.
  std::vector<std::string> host_flags;
};

/// All that a compiler needs to build one kernel.
///
/// Instance -> Unit -> Compiled -> Build (an architecture) -> Program (a device).
/// `translate` makes it. The cache's key is made from it, and it is dropped once the binary is
/// there.
struct Unit {
  Target target;
  /// The prelude, the user's source, and `struct cukiln_entry` with
  /// `static constexpr auto get()`, which returns the kernel's address.
  std::string text;
  /// The names of the kernel and of its source file, for messages. Among `others`, no kernel's.
  std::string kernel;
  std::string file;
  /// Qualified names of the variables that `Program::global` gives, in that order. One in quotes
  /// is a symbol as the binary spells it; it has no address if the compiler left it out.
  std::vector<std::string> globals;
  /// The identifiers in the code that the kernel reaches.
  Names names;
  /// The user's flags in NVRTC's long spelling: `--use_fast_math`, `--fmad=false`, `--ftz=true`.
  std::vector<std::string> flags;
  /// The C++ standard: 17 or 20.
  int standard = 17;
  /// What the kernel needs of its module's other sources. Each is compiled by itself, and has no
  /// entry. Their globals follow this unit's.
  std::vector<Unit> others;
  /// Binaries that may define what the sources only declare.
  std::span<const LinkedFile> linked;
  /// It is, or is part of, a program that has to be linked, if only with the device runtime.
  bool is_relocatable = false;
  /// It is built with debug mode's checks.
  bool is_checked = false;
  /// Where those find the tensors, if not simply in the parameters that take one.
  std::optional<std::vector<Place>> places;
  /// It includes the real libcu++, which stands in for the standard library too.
  bool is_full = false;
  /// Where the host compiler then finds NVIDIA's headers.
  std::vector<std::filesystem::path> library_folders;
};

/// What a compiler made of a unit. The disk cache stores all of it.
///
/// Unit -> Compiled -> Program.
/// It belongs to no device: a module's `Build` holds it, and a backend loads it on each.
struct Compiled {
  /// A cubin, or a shared library.
  std::string code;
  /// That of each unit, one after another, and how long each is. The CPU has none.
  std::string ptx;
  std::vector<std::uint64_t> ptx_sizes;
  std::string log;
  /// Names in `code` that the backend needs to load it.
  std::vector<std::string> symbols;
  /// The words of `cukiln::detail::SignatureOf<decltype(cukiln_entry::get())>`.
  std::vector<std::uint64_t> signature;
  int registers = 0;
  int shared_bytes = 0;
  /// The kernel waits for its whole grid, and so needs a cooperative launch.
  bool cooperative = false;
  /// It holds the GPU's device runtime, and these kernels, which may be launched through that.
  bool launches_children = false;
  std::vector<std::string> children;
};

/// A compiler's refusal of a unit. The runtime adds the user's lines and makes it a `CompileError`.
struct CompileFailure {
  std::string log;
};

/// One launch. The grid is not empty, and grid and block are within CUDA's limits for all GPUs.
struct Launch {
  std::string_view kernel;
  const LaunchConfig& config;
  bool cooperative;
  const std::optional<Dim3>& cluster;
  /// The address of each argument's value.
  void** arguments;
  /// 0 leaves it to the backend.
  std::int64_t max_child_launches = 0;
  /// For a checked program alone. It waits for its kernel, and throws a `Finding`.
  const Checks* checks = nullptr;
  /// It may start before the kernel in front of it has ended, on a device that can do that.
  bool overlap = false;
};

/// A variable in a loaded program.
struct Global {
  void* address = nullptr;
  std::size_t size = 0;
};

/// A compiled unit, loaded on one device with its own copy of the globals. Any thread may use it.
///
/// Compiled -> Program (a device) -> Variant (dtypes and settings).
/// Its module owns it. It takes packed arguments, and knows nothing of tensors.
class Program {
 public:
  virtual ~Program() = default;

  /// Throws `LaunchError`, before anything runs where that can be known.
  virtual void launch(const Launch& launch) = 0;

  /// Throws the `LaunchError` that `launch` would for its geometry. It needs no arguments.
  virtual void require_fits(const Launch& /*launch*/) {}

  /// How many of the launch's blocks a multiprocessor holds at once. It needs no arguments.
  virtual int occupancy(const Launch& /*launch*/) { return 1; }

  /// The variable `Unit::globals[index]`.
  virtual Global global(std::size_t index) const = 0;

  /// Has each launch copy `home` to `own`, one of its globals, before it runs, and back after.
  /// Only a backend that links binaries is asked to.
  virtual void borrow(const Global& /*own*/, const Global& /*home*/) {}

  /// The driver's handle of the kernel. Null on the CPU.
  virtual void* function() const { return nullptr; }

  /// Whether a CUDA graph holds one of its launches, so that it must stay loaded for good.
  virtual bool captured() const { return false; }
};

/// A way to compile and run kernels. Any thread may use it.
///
/// It takes each step that depends on the kind of device: Draft -> (adapt) -> Unit -> (compile) ->
/// Compiled -> (load) -> Program. There are two, CUDA's and the CPU's.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual Target target(Device device) = 0;

  /// Edits what this backend's compiler cannot take as the user wrote it, or would take in
  /// another sense than nvcc. `unit` has no text yet, and may get a later standard.
  virtual void adapt(Draft& draft, Unit& unit) = 0;

  /// What stands for the user's `#include` of a toolkit header, in code that mentions `names`.
  virtual std::string include_lines(std::string_view /*header*/, const Names& /*names*/) {
    return {};
  }

  /// Text that changes whenever `compile` could give another result for the same unit. It is part
  /// of the cache key, so it must not start or open the compiler.
  virtual std::string compiler_identity(const Unit& unit) = 0;

  /// What the compiler gets for `unit`, and then for each of its others.
  virtual std::vector<std::string> texts(const Unit& unit) = 0;

  /// Throws `CompileFailure` for a fault in the source, `CompileError` where a tool is missing.
  /// Any text that the compiler gets beyond `texts`, such as a second try, is added to `further`.
  virtual Compiled compile(const Unit& unit, std::vector<std::string>& further) = 0;

  virtual std::unique_ptr<Program> load(const Compiled& compiled, Device device) = 0;

  /// The same for a unit that `is_checked`.
  virtual std::unique_ptr<Program> load_checked(const Compiled& compiled, Device device) = 0;

  /// Whether a launch on `stream` would be recorded in a CUDA graph, and not run.
  virtual bool is_capturing(Device /*device*/, void* /*stream*/) { return false; }

  /// Copies between any two of host memory and `device`'s, and waits for the copy alone.
  virtual void copy(Device device, void* to, const void* from, std::size_t bytes) = 0;

  /// Waits for `stream` alone, and throws what the device reported. Other streams may be captured.
  virtual void wait(Device /*device*/, void* /*stream*/) {}

  /// The same for all streams. It breaks any thread's capture of a CUDA graph, so it is only for a
  /// wait that the user asks for.
  virtual void synchronize(Device device) = 0;
};

Backend& cpu_backend();
Backend& cuda_backend();

/// The target for an architecture such as "sm_90", which needs no GPU and no compiler.
Target cuda_target(std::string_view arch);

/// The latest CUDA whose code the driver loads, as `CUDA_VERSION` spells it.
int cuda_driver_version();

inline Backend& backend_for(DeviceType type) {
  return type == DeviceType::kCuda ? cuda_backend() : cpu_backend();
}

}  // namespace cukiln::detail
