// The code of an extension that was built ahead. It hands the archive in its own file to cukiln.
// It looks up what it needs of Python's stable ABI, so that one file serves every Python.
// CUKILN_INIT, CUKILN_NAME, CUKILN_ARCHIVE and CUKILN_HAS_OPERATORS are defined in front of it.

// NOLINTBEGIN: this is C.
#include <dlfcn.h>
#include <unistd.h>

#include <sys/syscall.h>

asm(".pushsection .cukiln, \"a\"\n"
    "cukiln_begin: .incbin \"" CUKILN_ARCHIVE
    "\"\n"
    "cukiln_end: .popsection");

extern "C" __attribute__((visibility("hidden"))) const char cukiln_begin[], cukiln_end[];

namespace {

using Object = void*;

template <typename Function>
Function* python(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

/// With no `module`, it only registers the operators. Returns -1 with an exception set.
int restore(Object module) {
  const auto release = python<void(Object)>("Py_DecRef");
  Object stored = python<Object(const char*)>("PyImport_ImportModule")("cukiln._stored");
  if (stored == nullptr) return -1;
  Object result = python<Object(Object, const char*, const char*, ...)>("PyObject_CallMethod")(
      stored, "restore_extension", module != nullptr ? "kkO" : "kk",
      reinterpret_cast<unsigned long>(cukiln_begin), reinterpret_cast<unsigned long>(cukiln_end),
      module);
  release(stored);
  release(result);
  return result != nullptr ? 0 : -1;
}

struct Slot {
  int kind;
  int (*function)(Object);
};
constexpr int kExecute = 2;
Slot slots[] = {{kExecute, restore}, {}};

/// `PyModuleDef`.
struct {
  long references = 1;
  void* base[4] = {};
  const char* name = CUKILN_NAME;
  const char* doc = nullptr;
  long state_bytes = 0;
  void* methods = nullptr;
  Slot* steps = slots;
  void* collection[3] = {};
} definition;

bool is_imported = false;

#if CUKILN_HAS_OPERATORS

int restore_unless_imported(void*) { return is_imported ? 0 : restore(nullptr); }

/// `torch.ops.load_library` only opens the file. The main thread runs a pending call as soon as
/// that returns, and so outside the loader's lock, and raises its exception.
__attribute__((constructor)) void when_opened() {
  const auto take_gil = python<int()>("PyGILState_Ensure");
  if (take_gil == nullptr) return;
  if (syscall(SYS_gettid) == getpid() && python<int(int (*)(void*), void*)>("Py_AddPendingCall")(
                                             restore_unless_imported, nullptr) == 0)
    return;
  const int state = take_gil();
  if (restore(nullptr) != 0) python<void(Object)>("PyErr_WriteUnraisable")(nullptr);
  python<void(int)>("PyGILState_Release")(state);
}

#endif

}  // namespace

extern "C" __attribute__((visibility("default"))) Object CUKILN_INIT() {
  is_imported = true;
  return python<Object(void*)>("PyModuleDef_Init")(&definition);
}
// NOLINTEND
