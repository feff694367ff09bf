// cuBLAS, from the library that PyTorch has loaded.
// when: cublas* CUBLAS_* getCurrentCUDABlasHandle TORCH_CUDABLAS_CHECK cudaDataType*
#pragma once

#include "cublas_types.h"
#include "foreign.h"

namespace cukiln::host {

/// For a call that only sets or reads the handle. Its pointers are none to a device's memory.
#define CUKILN_BLAS_STATE(symbol, ...)                             \
  static ::cukiln::abi::Foreign cukiln_function{"cublas", symbol}; \
  return ::cukiln::host::call_blas_state(cukiln_function, __VA_ARGS__)

template <class... Arguments>
cublasStatus_t call_blas_state(abi::Foreign& function, Arguments... arguments) {
  const auto word = [](auto argument) {
    if constexpr (std::is_pointer_v<decltype(argument)>) {
      return uintptr_t(argument);
    } else {
      return argument;
    }
  };
  return cublasStatus_t(call_foreign<true>(function, word(arguments)...));
}

}  // namespace cukiln::host

inline cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  CUKILN_BLAS_STATE("cublasCreate_v2", handle);
}
inline cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  CUKILN_BLAS_STATE("cublasDestroy_v2", handle);
}

#define CUKILN_BLAS_SETTING(name, suffix, Type)                               \
  inline cublasStatus_t cublasSet##name(cublasHandle_t handle, Type value) {  \
    CUKILN_BLAS_STATE("cublasSet" #name suffix, handle, value);               \
  }                                                                           \
  inline cublasStatus_t cublasGet##name(cublasHandle_t handle, Type* value) { \
    *value = {};                                                              \
    CUKILN_BLAS_STATE("cublasGet" #name suffix, handle, value);               \
  }
CUKILN_BLAS_SETTING(Stream, "_v2", cudaStream_t)
CUKILN_BLAS_SETTING(PointerMode, "_v2", cublasPointerMode_t)
CUKILN_BLAS_SETTING(MathMode, "", cublasMath_t)
#undef CUKILN_BLAS_SETTING
#undef CUKILN_BLAS_STATE

namespace cukiln::host {

/// A function that computes. A handle with no stream follows the launches that name none.
template <class... Parameters>
struct Blas {
  cublasStatus_t operator()(cublasHandle_t handle, Parameters... arguments) const {
    cudaStream_t own = nullptr;
    const cudaStream_t usual = real_stream(nullptr);
    const bool is_moved = usual != nullptr &&
                          cublasGetStream(handle, &own) == CUBLAS_STATUS_SUCCESS && own == nullptr;
    if (is_moved) cublasSetStream(handle, usual);
    const int status =
        call_foreign<true, uintptr_t, Parameters...>(function, uintptr_t(handle), arguments...);
    if (is_moved) cublasSetStream(handle, nullptr);
    return cublasStatus_t(status);
  }

  mutable abi::Foreign function;
};

/// The same, for one that takes how to compute as either of two enums, and then an algorithm.
template <class... Parameters>
struct BlasEx {
  cublasStatus_t operator()(cublasHandle_t handle, Parameters... arguments, cublasComputeType_t how,
                            cublasGemmAlgo_t algorithm) const {
    return plain(handle, arguments..., how, algorithm);
  }
  cublasStatus_t operator()(cublasHandle_t handle, Parameters... arguments, cudaDataType type,
                            cublasGemmAlgo_t algorithm) const {
    cublasMath_t mode;
    if (const cublasStatus_t status = cublasGetMathMode(handle, &mode)) return status;
    const int how = type == CUDA_R_16F                         ? CUBLAS_COMPUTE_16F
                    : type == CUDA_R_32F || type == CUDA_C_32F ? CUBLAS_COMPUTE_32F
                    : type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
                    : type == CUDA_R_32I                       ? CUBLAS_COMPUTE_32I
                                                               : 0;
    if (how == 0) return CUBLAS_STATUS_NOT_SUPPORTED;
    const bool is_pedantic = (mode & 15) == CUBLAS_PEDANTIC_MATH;
    return plain(handle, arguments..., cublasComputeType_t(how + is_pedantic), algorithm);
  }

  Blas<Parameters..., cublasComputeType_t, cublasGemmAlgo_t> plain;
};

}  // namespace cukiln::host

// A source may take a function's address or its type, so these are functions and no objects.
#define CUKILN_BLAS(name, suffix, ...)                                                      \
  inline cublasStatus_t cublas##name(                                                       \
      cublasHandle_t handle CUKILN_EACH(CUKILN_PARAMETER, __VA_ARGS__)) {                   \
    static const ::cukiln::host::Blas<__VA_ARGS__> call{{"cublas", "cublas" #name suffix}}; \
    return call(handle CUKILN_EACH(CUKILN_ARGUMENT, __VA_ARGS__));                          \
  }
#define CUKILN_PARAMETER(name, ...) __VA_OPT__(, __VA_ARGS__ name)
#define CUKILN_ARGUMENT(name, ...) __VA_OPT__(, name)
// clang-format off
#define CUKILN_EACH(f, ...) CUKILN_OF_18(f, __VA_ARGS__, , , , , , , , , , , , , , , , , , )
#define CUKILN_OF_18(f, A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, Q, R, ...) \
  f(a, A) f(b, B) f(c, C) f(d, D) f(e, E) f(g, F) f(h, G) f(i, H) f(j, I) f(k, J) f(l, K) f(m, L) f(n, M) f(o, N) f(p, O) f(q, P) f(r, Q) f(s, R)
// clang-format on
#define CUKILN_BLAS_EX(name, ...) \
  inline const ::cukiln::host::BlasEx<__VA_ARGS__> cublas##name{{{"cublas", "cublas" #name}}};
#define CUKILN_SHAPE cublasOperation_t, cublasOperation_t, int, int, int

// A matrix or a vector is a pointer and a step; one of a batch has a stride too.
// clang-format off
#define CUKILN_PRODUCTS(X, suffix, T) \
  CUKILN_BLAS(X##gemm, suffix, CUKILN_SHAPE, const T*, const T*, int, const T*, int, const T*, T*, int) \
  CUKILN_BLAS(X##gemmBatched, "", CUKILN_SHAPE, const T*, const T* const*, int, const T* const*, int, const T*, T* const*, int, int) \
  CUKILN_BLAS(X##gemmStridedBatched, "", CUKILN_SHAPE, const T*, const T*, int, long long, const T*, int, long long, const T*, T*, int, long long, int)
#define CUKILN_REAL_BLAS(X, T) \
  CUKILN_PRODUCTS(X, "_v2", T) \
  CUKILN_BLAS(X##axpy, "_v2", int, const T*, const T*, int, T*, int) \
  CUKILN_BLAS(X##scal, "_v2", int, const T*, T*, int) \
  CUKILN_BLAS(X##copy, "_v2", int, const T*, int, T*, int) \
  CUKILN_BLAS(X##dot, "_v2", int, const T*, int, const T*, int, T*) \
  CUKILN_BLAS(X##nrm2, "_v2", int, const T*, int, T*) \
  CUKILN_BLAS(X##asum, "_v2", int, const T*, int, T*) \
  CUKILN_BLAS(X##gemv, "_v2", cublasOperation_t, int, int, const T*, const T*, int, const T*, int, const T*, T*, int) \
  CUKILN_BLAS(X##ger, "_v2", int, int, const T*, const T*, int, const T*, int, T*, int) \
  CUKILN_BLAS(X##geam, "", cublasOperation_t, cublasOperation_t, int, int, const T*, const T*, int, const T*, const T*, int, T*, int) \
  CUKILN_BLAS(X##syrk, "_v2", cublasFillMode_t, cublasOperation_t, int, int, const T*, const T*, int, const T*, T*, int) \
  CUKILN_BLAS(X##trsm, "_v2", cublasSideMode_t, cublasFillMode_t, cublasOperation_t, cublasDiagType_t, int, int, const T*, const T*, int, T*, int)
CUKILN_REAL_BLAS(S, float)
CUKILN_REAL_BLAS(D, double)
CUKILN_PRODUCTS(H, "", __half)
CUKILN_BLAS(SgemmEx, "", CUKILN_SHAPE, const float*, const void*, cudaDataType, int, const void*, cudaDataType, int, const float*, void*, cudaDataType, int)
CUKILN_BLAS_EX(GemmEx, CUKILN_SHAPE, const void*, const void*, cudaDataType, int, const void*, cudaDataType, int, const void*, void*, cudaDataType, int)
CUKILN_BLAS_EX(GemmBatchedEx, CUKILN_SHAPE, const void*, const void* const*, cudaDataType, int, const void* const*, cudaDataType, int, const void*, void* const*, cudaDataType, int, int)
CUKILN_BLAS_EX(GemmStridedBatchedEx, CUKILN_SHAPE, const void*, const void*, cudaDataType, int, long long, const void*, cudaDataType, int, long long, const void*, void*, cudaDataType, int, long long, int)
// clang-format on

#undef CUKILN_REAL_BLAS
#undef CUKILN_PRODUCTS
#undef CUKILN_SHAPE
#undef CUKILN_BLAS_EX
#undef CUKILN_BLAS
#undef CUKILN_OF_18
#undef CUKILN_EACH
#undef CUKILN_ARGUMENT
#undef CUKILN_PARAMETER

namespace at::cuda {

inline cublasHandle_t getCurrentCUDABlasHandle() {
  static cukiln::abi::Operator op{"blas_handle", "", false};
  return reinterpret_cast<cublasHandle_t>(cukiln::host::call<uint64_t>(op, {}));
}

}  // namespace at::cuda

#define TORCH_CUDABLAS_CHECK(...)                                                  \
  CUKILN_STATEMENT(const cublasStatus_t cukiln_status = __VA_ARGS__;               \
                   TORCH_CHECK(cukiln_status == CUBLAS_STATUS_SUCCESS,             \
                               "CUDA error: ", cublasGetStatusName(cukiln_status), \
                               " when calling `" #__VA_ARGS__ "`"))
