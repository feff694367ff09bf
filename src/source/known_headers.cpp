#include "source/known_headers.h"

#include "support/text.h"

namespace cukiln::detail {
namespace {

constexpr std::string_view kStandard =
    "algorithm any array atomic bit bitset cassert cctype cerrno cfenv cfloat charconv chrono "
    "cinttypes climits clocale cmath codecvt compare complex concepts condition_variable csignal "
    "cstdarg cstdbool cstddef cstdint cstdio cstdlib cstring ctime cwchar deque exception "
    "filesystem format forward_list fstream functional future initializer_list iomanip ios iosfwd "
    "iostream istream iterator limits list locale map memory mutex new numbers numeric optional "
    "ostream queue random ranges ratio regex set shared_mutex source_location span sstream stack "
    "stdexcept streambuf string string_view system_error thread tuple type_traits typeindex "
    "typeinfo unordered_map unordered_set utility valarray variant vector version "
    "assert.h complex.h ctype.h dlfcn.h errno.h fcntl.h fenv.h float.h inttypes.h limits.h "
    "malloc.h math.h memory.h omp.h pthread.h signal.h stdarg.h stdbool.h stddef.h stdint.h "
    "stdio.h stdlib.h string.h strings.h time.h unistd.h sys/* bits/* "
    "execution cuchar cwctype ciso646 ctgmath strstream alloca.h dirent.h endian.h execinfo.h "
    "getopt.h glob.h libgen.h locale.h netdb.h poll.h sched.h semaphore.h setjmp.h termios.h "
    "tgmath.h wchar.h cxxabi.h arpa/* linux/* netinet/* experimental/* emmintrin.h immintrin.h "
    "cpuid.h arm_neon.h pmmintrin.h tmmintrin.h mm_malloc.h features.h byteswap.h "
    "nmmintrin.h smmintrin.h x86intrin.h xmmintrin.h";

// Libraries that have no device code.
constexpr std::string_view kHostLibraries =
    "mpi.h cblas.h mkl.h boost/* opencv/* opencv2/* glog/* gflags/* gtest/* fmt/* spdlog/* "
    "tbb/* numpy/* GL/* EGL/* NvInfer*";

constexpr std::string_view kReplaced =
    "torch/* ATen/* c10/* TH/* THC/* TH.h THC.h pybind11/* nanobind/* Python.h "
    "cuda.h cuda_runtime.h cuda_runtime_api.h cuda_device_runtime_api.h cuda_profiler_api.h "
    "cuda_occupancy.h cudaTypedefs.h builtin_types.h common_functions.h device_functions.h "
    "device_atomic_functions.h device_launch_parameters.h device_types.h driver_functions.h "
    "driver_types.h host_defines.h library_types.h math_functions.h texture_types.h "
    "vector_functions.h vector_functions.hpp vector_types.h sm_20_atomic_functions.h* "
    "sm_20_intrinsics.h* "
    "sm_30_intrinsics.h* sm_32_atomic_functions.h* sm_32_intrinsics.h* sm_35_atomic_functions.h "
    "sm_35_intrinsics.h "
    "sm_60_atomic_functions.h* sm_61_intrinsics.h* device_atomic_functions.hpp "
    "device_double_functions.h "
    "surface_types.h surface_indirect_functions.h texture_indirect_functions.h "
    "cuda_surface_types.h crt/* cublas.h cublas_v2.h cublas_api.h "
    "cublasLt.h cudnn.h cufft.h curand.h cusolverDn.h cusparse.h cusparse_v2.h nccl.h nvrtc.h "
    "nvToolsExt.h nvtx3/* nvml.h cublasXt.h cufftXt.h cusolverSp.h cusolver_common.h "
    "cudnn_version.h cudnn_backend.h "
    "cudnn_frontend.h cudnn_graph.h cudnn_ops.h cudnn_cnn.h cudnn_adv.h cudnn_ops_infer.h "
    "cudnn_ops_train.h "
    "cudnn_cnn_infer.h cudnn_cnn_train.h cudnn_adv_infer.h cudnn_adv_train.h "
    "cuda_gl_interop.h cudaProfiler.h cuda_texture_types.h channel_descriptor.h host_config.h "
    "surface_functions.h texture_fetch_functions.h npp.h nppi.h caffe2/* "
    "npps.h nppdefs.h nppcore.h nvjpeg.h cufile.h cufftw.h nvblas.h cusparseLt.h cutensor.h "
    "cusolverRf.h cusolverMg.h "
    "nvJitLink.h nvPTXCompiler.h nvFatbin.h cudaGL.h cudaEGL.h cuda_egl_interop.h "
    "curand_mtgp32_host.h "
    "cupti.h cupti_target.h cupti_profiler_target.h cupti_activity.h cupti_callbacks.h "
    "cupti_events.h cupti_metrics.h "
    "nvperf_host.h nvperf_cuda_host.h nvperf_target.h nvperf_common.h nvToolsExtCuda.h "
    "nvToolsExtCudaRt.h";

constexpr std::string_view kToolkit =
    "cuda_fp16.h cuda_fp16.hpp cuda_bf16.h cuda_bf16.hpp cuda_fp8.h cuda_fp6.h cuda_fp4.h "
    "cuda_pipeline.h cuda_pipeline_primitives.h cuda_awbarrier.h cuda_awbarrier_primitives.h "
    "cooperative_groups.h cooperative_groups/* cub/* cuda/* nv/* thrust/* cccl/* mma.h cuComplex.h "
    "math_constants.h curand_kernel.h curand_philox4x32_x.h curand_normal.h curand_uniform.h "
    "nvfunctional";

bool listed(std::string_view name, std::string_view patterns) {
  return std::ranges::any_of(split(patterns), [&](auto pattern) { return matches(name, pattern); });
}

}  // namespace

HeaderKind kind_of_header(std::string_view name) {
  // Many projects have a folder called cuda. The headers of libcu++ have no extension.
  if (name.starts_with("cuda/") && name.find('.') != std::string_view::npos &&
      !listed(name, "cuda/std/* cuda/__*")) {
    return HeaderKind::kUser;
  }
  if (listed(name, kToolkit)) return HeaderKind::kToolkit;
  if (listed(name, kReplaced)) return HeaderKind::kReplaced;
  return listed(name, kStandard) || listed(name, kHostLibraries) ? HeaderKind::kStandard
                                                                 : HeaderKind::kUser;
}

bool is_optional(std::string_view header) {
  return listed(header, kHostLibraries) || listed(header, "cudnn* nccl.h");
}

bool is_pytorchs(std::string_view header) {
  return matches_any(header, {"torch/*", "ATen/*", "c10/*", "TH*", "caffe2/*"});
}

bool defines_assert(std::string_view header) { return is_one_of(header, {"assert.h", "cassert"}); }

std::vector<std::string_view> standard_headers() {
  std::vector<std::string_view> names = split(kStandard);
  std::erase_if(names, [](std::string_view name) { return contains(name, "/"); });
  return names;
}

std::string_view name_that_needs(std::string_view toolkit_header) {
  if (toolkit_header.starts_with("thrust/")) return "thrust";
  if (toolkit_header.starts_with("cub/")) return "cub";
  if (toolkit_header.starts_with("cuda/")) return "cuda";
  if (toolkit_header.starts_with("cooperative_groups")) return "cooperative_groups";
  if (toolkit_header.starts_with("curand")) return "curand*";
  if (toolkit_header == "mma.h") return "wmma";
  return {};
}

}  // namespace cukiln::detail
