// The types and constants of cuBLAS.
#pragma once

#include "cuda_half.h"

typedef struct cublasContext* cublasHandle_t;

typedef enum cudaDataType_t {
  CUDA_R_32F = 0,
  CUDA_R_64F = 1,
  CUDA_R_16F = 2,
  CUDA_R_8I = 3,
  CUDA_C_32F = 4,
  CUDA_C_64F = 5,
  CUDA_C_16F = 6,
  CUDA_R_8U = 8,
  CUDA_R_32I = 10,
  CUDA_R_16BF = 14,
  CUDA_C_16BF = 15,
} cudaDataType;

// clang-format off
#define CUKILN_EACH_STATUS(apply) \
  apply(SUCCESS, 0) apply(NOT_INITIALIZED, 1) apply(ALLOC_FAILED, 3) apply(INVALID_VALUE, 7) \
  apply(ARCH_MISMATCH, 8) apply(MAPPING_ERROR, 11) apply(EXECUTION_FAILED, 13) \
  apply(INTERNAL_ERROR, 14) apply(NOT_SUPPORTED, 15) apply(LICENSE_ERROR, 16)
// clang-format on

#define CUKILN_APPLY(name, code) CUBLAS_STATUS_##name = code,
enum cublasStatus_t { CUKILN_EACH_STATUS(CUKILN_APPLY) };
#undef CUKILN_APPLY

inline const char* cublasGetStatusName(cublasStatus_t status) {
#define CUKILN_APPLY(name, code) \
  if (status == code) return "CUBLAS_STATUS_" #name;
  CUKILN_EACH_STATUS(CUKILN_APPLY)
#undef CUKILN_APPLY
  return "<unknown>";
}
inline const char* cublasGetStatusString(cublasStatus_t status) {
  return cublasGetStatusName(status);
}

#undef CUKILN_EACH_STATUS

enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasFillMode_t { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL };
enum cublasDiagType_t { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT };
enum cublasSideMode_t { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };

enum cublasGemmAlgo_t {
  CUBLAS_GEMM_DFALT = -1,
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
};

enum cublasMath_t {
  CUBLAS_DEFAULT_MATH = 0,
  CUBLAS_TENSOR_OP_MATH = 1,
  CUBLAS_PEDANTIC_MATH = 2,
  CUBLAS_TF32_TENSOR_OP_MATH = 3,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
};

enum cublasComputeType_t {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_16F_PEDANTIC = 65,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC = 69,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_64F_PEDANTIC = 71,
  CUBLAS_COMPUTE_32I = 72,
  CUBLAS_COMPUTE_32I_PEDANTIC = 73,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
};
