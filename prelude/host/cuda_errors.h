// The errors of CUDA's runtime. A refused launch throws, and so never waits here to be asked for.
// when: cuda* C10_CUDA_* AT_CUDA_CHECK THCudaCheck
#pragma once

#include "stubs.h"

// clang-format off
#define CUKILN_EACH_ERROR(apply) \
  apply(cudaSuccess, 0, "no error") \
  apply(cudaErrorInvalidValue, 1, "invalid argument") \
  apply(cudaErrorMemoryAllocation, 2, "out of memory") \
  apply(cudaErrorInitializationError, 3, "initialization error") \
  apply(cudaErrorInvalidConfiguration, 9, "invalid configuration argument") \
  apply(cudaErrorInvalidSymbol, 13, "invalid device symbol") \
  apply(cudaErrorInvalidDeviceFunction, 98, "invalid device function") \
  apply(cudaErrorNoDevice, 100, "no CUDA-capable device is detected") \
  apply(cudaErrorInvalidDevice, 101, "invalid device ordinal") \
  apply(cudaErrorUnsupportedLimit, 215, "limit is not supported on this architecture") \
  apply(cudaErrorInvalidResourceHandle, 400, "invalid resource handle") \
  apply(cudaErrorNotReady, 600, "device not ready") \
  apply(cudaErrorIllegalAddress, 700, "an illegal memory access was encountered") \
  apply(cudaErrorLaunchOutOfResources, 701, "too many resources requested for launch") \
  apply(cudaErrorAssert, 710, "device-side assert triggered") \
  apply(cudaErrorIllegalInstruction, 715, "an illegal instruction was encountered") \
  apply(cudaErrorMisalignedAddress, 716, "misaligned address") \
  apply(cudaErrorLaunchFailure, 719, "unspecified launch failure") \
  apply(cudaErrorNotSupported, 801, "operation not supported") \
  apply(cudaErrorStreamCaptureUnsupported, 900, "operation not permitted when stream is capturing") \
  apply(cudaErrorUnknown, 999, "unknown error")

// The rest, less their prefix. Programs name them, and the text of each is its name.
#define CUKILN_EACH_RARE_ERROR(apply) \
  apply(CudartUnloading, 4) apply(ProfilerDisabled, 5) apply(ProfilerNotInitialized, 6) \
  apply(ProfilerAlreadyStarted, 7) apply(ProfilerAlreadyStopped, 8) apply(InvalidPitchValue, 12) \
  apply(InvalidHostPointer, 16) apply(InvalidDevicePointer, 17) apply(InvalidTexture, 18) \
  apply(InvalidTextureBinding, 19) apply(InvalidChannelDescriptor, 20) \
  apply(InvalidMemcpyDirection, 21) apply(AddressOfConstant, 22) apply(TextureFetchFailed, 23) \
  apply(TextureNotBound, 24) apply(SynchronizationError, 25) apply(InvalidFilterSetting, 26) \
  apply(InvalidNormSetting, 27) apply(MixedDeviceExecution, 28) apply(NotYetImplemented, 31) \
  apply(MemoryValueTooLarge, 32) apply(StubLibrary, 34) apply(InsufficientDriver, 35) \
  apply(CallRequiresNewerDriver, 36) apply(InvalidSurface, 37) apply(DuplicateVariableName, 43) \
  apply(DuplicateTextureName, 44) apply(DuplicateSurfaceName, 45) apply(DevicesUnavailable, 46) \
  apply(IncompatibleDriverContext, 49) apply(MissingConfiguration, 52) \
  apply(PriorLaunchFailure, 53) apply(LaunchMaxDepthExceeded, 65) apply(LaunchFileScopedTex, 66) \
  apply(LaunchFileScopedSurf, 67) apply(SyncDepthExceeded, 68) \
  apply(LaunchPendingCountExceeded, 69) apply(DeviceNotLicensed, 102) \
  apply(SoftwareValidityNotEstablished, 103) apply(StartupFailure, 127) \
  apply(InvalidKernelImage, 200) apply(DeviceUninitialized, 201) apply(MapBufferObjectFailed, 205) \
  apply(UnmapBufferObjectFailed, 206) apply(ArrayIsMapped, 207) apply(AlreadyMapped, 208) \
  apply(NoKernelImageForDevice, 209) apply(AlreadyAcquired, 210) apply(NotMapped, 211) \
  apply(NotMappedAsArray, 212) apply(NotMappedAsPointer, 213) apply(ECCUncorrectable, 214) \
  apply(DeviceAlreadyInUse, 216) apply(PeerAccessUnsupported, 217) apply(InvalidPtx, 218) \
  apply(InvalidGraphicsContext, 219) apply(NvlinkUncorrectable, 220) \
  apply(JitCompilerNotFound, 221) apply(UnsupportedPtxVersion, 222) \
  apply(JitCompilationDisabled, 223) apply(UnsupportedExecAffinity, 224) \
  apply(UnsupportedDevSideSync, 225) apply(Contained, 226) apply(InvalidSource, 300) \
  apply(FileNotFound, 301) apply(SharedObjectSymbolNotFound, 302) \
  apply(SharedObjectInitFailed, 303) apply(OperatingSystem, 304) apply(IllegalState, 401) \
  apply(LossyQuery, 402) apply(SymbolNotFound, 500) apply(LaunchTimeout, 702) \
  apply(LaunchIncompatibleTexturing, 703) apply(PeerAccessAlreadyEnabled, 704) \
  apply(PeerAccessNotEnabled, 705) apply(SetOnActiveProcess, 708) apply(ContextIsDestroyed, 709) \
  apply(TooManyPeers, 711) apply(HostMemoryAlreadyRegistered, 712) \
  apply(HostMemoryNotRegistered, 713) apply(HardwareStackError, 714) \
  apply(InvalidAddressSpace, 717) apply(InvalidPc, 718) apply(CooperativeLaunchTooLarge, 720) \
  apply(TensorMemoryLeak, 721) apply(NotPermitted, 800) apply(SystemNotReady, 802) \
  apply(SystemDriverMismatch, 803) apply(CompatNotSupportedOnDevice, 804) \
  apply(MpsConnectionFailed, 805) apply(MpsRpcFailure, 806) apply(MpsServerNotReady, 807) \
  apply(MpsMaxClientsReached, 808) apply(MpsMaxConnectionsReached, 809) \
  apply(MpsClientTerminated, 810) apply(CdpNotSupported, 811) apply(CdpVersionMismatch, 812) \
  apply(StreamCaptureInvalidated, 901) apply(StreamCaptureMerge, 902) \
  apply(StreamCaptureUnmatched, 903) apply(StreamCaptureUnjoined, 904) \
  apply(StreamCaptureIsolation, 905) apply(StreamCaptureImplicit, 906) apply(CapturedEvent, 907) \
  apply(StreamCaptureWrongThread, 908) apply(Timeout, 909) apply(GraphExecUpdateFailure, 910) \
  apply(ExternalDevice, 911) apply(InvalidClusterSize, 912) apply(FunctionNotLoaded, 913) \
  apply(InvalidResourceType, 914) apply(InvalidResourceConfiguration, 915) \
  apply(ApiFailureBase, 10000)
// clang-format on

enum cudaError {
#define CUKILN_APPLY(name, code, text) name = code,
  CUKILN_EACH_ERROR(CUKILN_APPLY)
#undef CUKILN_APPLY
#define CUKILN_APPLY(name, code) cudaError##name = code,
      CUKILN_EACH_RARE_ERROR(CUKILN_APPLY)
#undef CUKILN_APPLY
};
typedef enum cudaError cudaError_t;

inline const char* cudaGetErrorName(cudaError_t error) {
#define CUKILN_APPLY(name, code, text) \
  if (error == code) return #name;
  CUKILN_EACH_ERROR(CUKILN_APPLY)
#undef CUKILN_APPLY
#define CUKILN_APPLY(name, code) \
  if (error == code) return "cudaError" #name;
  CUKILN_EACH_RARE_ERROR(CUKILN_APPLY)
#undef CUKILN_APPLY
  return "unrecognized error code";
}

inline const char* cudaGetErrorString(cudaError_t error) {
#define CUKILN_APPLY(name, code, text) \
  if (error == code) return text;
  CUKILN_EACH_ERROR(CUKILN_APPLY)
#undef CUKILN_APPLY
  return cudaGetErrorName(error);
}

#undef CUKILN_EACH_ERROR
#undef CUKILN_EACH_RARE_ERROR

namespace cukiln::host {

inline thread_local cudaError_t last_error = cudaSuccess;

inline cudaError_t noted(int status) {
  if (status != cudaSuccess && status != cudaErrorNotReady) last_error = cudaError_t(status);
  return cudaError_t(status);
}

[[gnu::noinline]] inline void check_cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  last_error = cudaSuccess;
  AT_ERROR("CUDA error: ", cudaGetErrorString(error));
}

}  // namespace cukiln::host

#define CUKILN_RUNTIME(name, ...) \
  ::cukiln::host::noted(::cukiln::host::table().runtime->name(::cukiln::host::host, ##__VA_ARGS__))

inline cudaError_t cudaPeekAtLastError() { return cukiln::host::last_error; }
[[gnu::noinline]] inline cudaError_t cudaGetLastError() {
  return std::exchange(cukiln::host::last_error, cudaSuccess);
}

#define C10_CUDA_CHECK(...) CUKILN_STATEMENT(::cukiln::host::check_cuda(cudaError_t(__VA_ARGS__));)
#define AT_CUDA_CHECK(...) C10_CUDA_CHECK(__VA_ARGS__)
#define THCudaCheck(...) C10_CUDA_CHECK(__VA_ARGS__)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() C10_CUDA_CHECK(cudaGetLastError())
