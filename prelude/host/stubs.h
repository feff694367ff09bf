// On the host a kernel is a stub with the same declaration, as under nvcc, and `<<<>>>` a call of
// it.
// when: CUKILN_STUB CUKILN_SYMBOL Configuration device_only
#pragma once

#include "binding.h"
#include "cuda_language.h"

typedef struct CUstream_st* cudaStream_t;

namespace cukiln::host {

/// `k<<<...>>>(x)` becomes `(Configuration(...), k(x))`. An argument may launch another kernel.
/// A dispatch may have a thousand launches, so none of this is inlined.
class Configuration {
 public:
  [[gnu::noinline]] Configuration(dim3 grid, dim3 block, size_t shared_bytes = 0,
                                  cudaStream_t stream = nullptr)
      : launch{{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared_bytes, stream, false},
        outer_(innermost) {
    innermost = this;
  }
  Configuration(const Configuration&) = delete;
  [[gnu::noinline]] ~Configuration() {
    if (innermost == this) innermost = outer_;
  }

  [[gnu::noinline]] static void run(abi::Kernel& kernel, void** arguments) {
    Configuration* const taken = innermost;
    TORCH_CHECK(taken != nullptr, "the kernel ", kernel.name,
                "() was called with no <<<grid, block>>>");
    innermost = taken->outer_;
    check(table().launch(host, &kernel, &taken->launch, arguments));
  }

  abi::Launch launch;

 private:
  static inline thread_local Configuration* innermost = nullptr;
  Configuration* outer_;
};

/// g++ takes `__restrict__` for a part of a parameter's type when it picks an overload by address.
template <class T>
struct Unrestricted {
  using type = T;
};
template <class T>
struct Unrestricted<T* __restrict__> : Unrestricted<T*> {};
template <class T>
struct Unrestricted<T* const __restrict__> : Unrestricted<T*> {};

template <class... Parameters>
using KernelAddress = void (*)(typename Unrestricted<Parameters>::type...);

/// `Here` is a class in the stub's body, and so is another for each instance.
template <class Here, class... Parameters>
struct Stub {
  static const char* mangled() { return typeid(Here).name(); }

  static constexpr abi::Layout kLayouts[] = {{sizeof(Parameters), alignof(Parameters)}..., {}};
  static inline abi::Kernel kernel{Here::name(),          Here::kSource, Here::kOverload,
                                   Here::kOverloads,      mangled,       Here::address,
                                   sizeof...(Parameters), kLayouts};
  static inline const bool is_listed = enlist(kernel);
};

template <class Here, class... Parameters>
void run_stub(const Parameters&... arguments) {
  (void)&Stub<Here, Parameters...>::is_listed;
  void* addresses[] = {(void*)__builtin_addressof(arguments)..., nullptr};
  Configuration::run(Stub<Here, Parameters...>::kernel, addresses);
}

[[noreturn]] inline void device_only() { AT_ERROR("host code called a __device__ function"); }

}  // namespace cukiln::host

// What follows the numbers is the stub's own address.
#define CUKILN_STUB(qualified, source, overload, overloads, ...)                        \
  struct cukiln_here {                                                                  \
    enum : long { kSource = source, kOverload = overload, kOverloads = overloads };     \
    static constexpr const char* name() { return qualified; }                           \
    static const void* address() { return reinterpret_cast<const void*>(__VA_ARGS__); } \
  };

#define CUKILN_SYMBOL(number, qualified, source, variable, is_constant)              \
  static ::cukiln::abi::Symbol cukiln_symbol_##number{qualified, source, &variable,  \
                                                      sizeof variable, is_constant}; \
  static const bool cukiln_listed_##number = ::cukiln::host::enlist(cukiln_symbol_##number);
