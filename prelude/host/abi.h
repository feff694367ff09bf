// All that a library of host code and cukiln know of each other: plain data, and one table of
// functions. The library links neither PyTorch nor CUDA, and no exception crosses the table.
#pragma once

// NOLINTBEGIN: this is C, as host code may be built with any standard library and any flags.
namespace cukiln::abi {

/// A later table only adds to its end. Any other change makes a new version.
constexpr long kVersion = 1;

/// 0 for success. Else it names an error that the running call holds.
using Failure = long;

/// Dtypes, layouts, memory formats and device types all go by PyTorch's codes.
struct Device {
  int type;
  int index;
};
constexpr int kCpu = 0;
constexpr int kCuda = 1;

/// A reference to one of PyTorch's tensors. What follows `noted` holds while `epoch` is the host's.
struct Tensor {
  long references;
  unsigned long epoch;
  /// The epoch in which `note_memory` last heard of it.
  unsigned long noted;
  /// Null until `note_memory` where it has no plain memory.
  void* data;
  const long* sizes;
  const long* strides;
  long rank;
  long elements;
  int dtype;
  int layout;
  Device device;
  bool is_contiguous;
};

enum class Kind : int {
  kNone,
  kBool,
  kInteger,
  kUnsigned,
  kReal,
  kComplex,
  kTensor,
  kDType,
  kDevice,
  kLayout,
  kMemoryFormat,
  kEllipsis,
  // `items` points to `count` chars, longs, doubles, bools or `Tensor*`.
  kText,
  kIntegers,
  kReals,
  kBools,
  kTensors,
  // `items` points to `count` values.
  kList,
  kTuple,
  kSlice,
  /// `items` is a Python object, of which host code can only keep hold.
  kObject,
  /// `items` points to an `Instance`.
  kInstance,
  /// As an operator's argument: the value that was last emitted.
  kEmitted,
  // Only a `Type` is one of these.
  kOptional,
  kScalar,
  kGenerator,
};

/// A class or an enum that a source binds.
struct Class {
  const char* (*mangled)();
  /// Python's class for it, once it is bound.
  void* object;
};

/// A C++ object in Python's hands. Emitting one hands `owner` over, for `release`.
struct Instance {
  /// Null for one that only cukiln's own Python gets.
  const Class* kind;
  void* address;
  void* owner;
  void (*release)(void* owner);
};

/// An argument or a result. It owns nothing.
struct Value {
  Kind kind;
  long count;
  union {
    long integer;
    double real;
    const void* items;
    Tensor* tensor;
    Device device;
  };
  double imaginary;
};

/// Which values a parameter or a result takes.
struct Type {
  Kind kind;
  /// An integer's bytes, or the length of a tuple or a list. A list of any length has -1.
  long size;
  /// One for each item of a tuple; one for a list or an optional.
  const Type* const* items;
  /// Of an instance.
  const Class* bound;
};

/// An `aten` overload, such as "aten::sum.dim_IntList", or one of cukiln's helpers.
struct Operator {
  const char* name;
  /// The names of its last arguments, which go by keyword, with a space between.
  const char* keywords;
  /// It may change the sizes or the memory of an argument.
  bool mutates;
  void* state;
};

struct Parameter {
  const char* name;
  /// Emits the default. Null where there is none.
  bool (*emit_default)(const void* context);
  const void* context;
  bool converts;
};

/// A function for Python. `invoke` emits its result, or calls `fail` and returns false. The name of
/// a member has its scope and a dot in front, and one that only cukiln calls starts with `@`.
struct Function {
  const char* name;
  const char* doc;
  long count;
  const Type* const* types;
  /// Null where they have no names.
  const Parameter* parameters;
  const Type* result;
  bool (*invoke)(void* context, const Value* arguments);
  void* context;
  /// Any `std::exception` is a `RuntimeError`, as under `torch::wrap_pybind_function`.
  bool is_wrapped;
};

/// The Python exception for a C++ one. `kHeld` is a `Failure` that has come back.
enum class Exception : int {
  kHeld,
  kRuntime,
  kValue,
  kType,
  kIndex,
  kKey,
  kNotImplemented,
  kOverflow,
  kMemory,
};

struct Layout {
  unsigned long size;
  unsigned long alignment;
};

/// One instance of a kernel's stub.
struct Kernel {
  const char* name;
  long source;
  /// Which of the source's definitions of that name it is, and how many those are.
  long overload;
  long overloads;
  /// The mangled name of a class in its body, which holds its template arguments.
  const char* (*mangled)();
  const void* (*address)();
  long count;
  const Layout* parameters;
  Kernel* next;
  void* state;
};

struct Launch {
  unsigned grid[3];
  unsigned block[3];
  unsigned long shared_bytes;
  void* stream;
  bool is_cooperative;
  bool overlaps;
  /// Zeros for none.
  unsigned cluster[3];
};

/// The host's twin of a `__device__` or `__constant__` variable.
struct Symbol {
  const char* name;
  long source;
  const volatile void* address;
  unsigned long size;
  /// It is a `__constant__` one.
  bool is_constant;
  Symbol* next;
};

enum class Memory : int { kDevice, kPinned, kManaged };

/// A function of one of NVIDIA's libraries.
struct Foreign {
  /// "cuda" or "cublas".
  const char* library;
  const char* name;
  void* state;
};

/// One call of it, which `invoke` makes.
struct ForeignCall {
  int (*invoke)(void* function, void* context);
  void* context;
  /// The arguments that point to a device's memory, and a bit for each that is written.
  const void* const* addresses;
  long count;
  unsigned long written;
  /// It does no more than those tell, so that a dry run may leave it out.
  bool is_described;
};

struct Host;

/// The calls of CUDA's runtime. Each returns a `cudaError_t`. Stream 0 is PyTorch's current one.
struct Runtime {
  int (*device_count)(Host*, int* count);
  int (*device)(Host*, int* index);
  int (*set_device)(Host*, int index);
  int (*device_attribute)(Host*, int* value, int attribute, int index);
  int (*device_name)(Host*, char* name, int room, int index);
  int (*memory_size)(Host*, unsigned long* free, unsigned long* total, int index);
  int (*limit)(Host*, unsigned long* value, int limit);
  int (*set_limit)(Host*, int limit, unsigned long value);
  int (*synchronize)(Host*);
  int (*allocate)(Host*, void** address, unsigned long bytes, Memory);
  int (*release)(Host*, void* address);
  int (*copy)(Host*, void* to, const void* from, unsigned long bytes, void* stream, bool waits);
  int (*fill)(Host*, void* to, int byte, unsigned long bytes, void* stream);
  int (*write_symbol)(Host*, const Symbol*, unsigned long offset, const void* from,
                      unsigned long bytes, void* stream);
  int (*read_symbol)(Host*, const Symbol*, unsigned long offset, void* to, unsigned long bytes,
                     void* stream);
  int (*symbol_address)(Host*, const Symbol*, void** address);
  int (*has_streams)(Host*);
  int (*stream_0)(Host*, void** stream);
  int (*current_stream)(Host*, void** stream, int index);
  int (*create_stream)(Host*, void** stream, unsigned flags);
  int (*destroy_stream)(Host*, void* stream);
  int (*wait_for_stream)(Host*, void* stream);
  int (*make_stream_wait)(Host*, void* stream, void* event);
  int (*create_event)(Host*, void** event, unsigned flags);
  int (*destroy_event)(Host*, void* event);
  int (*record_event)(Host*, void* event, void* stream);
  int (*wait_for_event)(Host*, void* event);
  int (*elapsed_time)(Host*, float* milliseconds, void* start, void* end);
  int (*kernel_attribute)(Host*, int* value, int attribute, Kernel*);
  int (*set_kernel_attribute)(Host*, Kernel*, int attribute, int value);
  int (*resident_blocks)(Host*, int* blocks, Kernel*, int threads, unsigned long shared_bytes);
  /// Returns what the function does. It runs in the context of the current GPU.
  int (*call_foreign)(Host*, Foreign*, const ForeignCall*);
};

struct Table {
  long version;
  const char* (*message_of)(Host*, Failure);
  void (*fail)(Host*, Exception, const char* message, Failure);

  Failure (*refresh)(Host*, Tensor*);
  /// Its address is about to be handed out.
  Failure (*note_memory)(Host*, Tensor*);
  /// Its last reference is gone.
  void (*drop)(Host*, Tensor*);
  /// Adds to the references of a Python object.
  void (*hold)(Host*, const void* object, int change);
  /// Hands the result to `receive`, unless `type` is null.
  Failure (*call)(Host*, Operator*, const Value* arguments, long count, const Type* type,
                  void (*receive)(void* context, const Value*), void* context);

  /// Pushes a result. A list or a tuple with no `items` takes the last `count` that were pushed.
  Failure (*emit)(Host*, const Value*);
  Failure (*define)(Host*, const Function*);
  /// Pops a tuple that tells of an attribute, a scope or an operator of the module.
  Failure (*declare)(Host*);

  Failure (*launch)(Host*, Kernel*, const Launch*, void** arguments);
  const Runtime* runtime;
};

/// One loaded library's view of cukiln.
struct Host {
  const Table* table;
  /// It moves whenever a tensor's sizes or memory may have changed.
  unsigned long epoch;
  bool takes_cpu_for_cuda;
  /// The library fills this in as it starts.
  Kernel* kernels;
};

/// What the library exports as `cukiln_start`. The loader has run none of its initialisers, which
/// may need the table, and may throw: `count` of them lie `offset` bytes into it.
using Start = bool(Host*, unsigned long offset, unsigned long count);

}  // namespace cukiln::abi
// NOLINTEND
