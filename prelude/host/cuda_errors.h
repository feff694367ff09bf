// The errors of CUDA's runtime. A refused launch throws, and so never waits here to be asked for.
// when: cuda* C10_CUDA_* AT_CUDA_CHECK THCudaCheck
#pragma once

#include "stubs.h"

// A rare error is given less its prefix, and its text is its name.
#define CUKILN_NAMED(name, code) CUKILN_APPLY(cudaError##name, code, "cudaError" #name)

// clang-format off
#define CUKILN_EACH_ERROR(apply, named) \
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
  apply(cudaErrorUnknown, 999, "unknown error") \
  named(CudartUnloading, 4) named(ProfilerDisabled, 5) named(ProfilerNotInitialized, 6) \
  named(ProfilerAlreadyStarted, 7) named(ProfilerAlreadyStopped, 8) named(InvalidPitchValue, 12) \
  named(InvalidHostPointer, 16) named(InvalidDevicePointer, 17) named(InvalidTexture, 18) \
  named(InvalidTextureBinding, 19) named(InvalidChannelDescriptor, 20) \
  named(InvalidMemcpyDirection, 21) named(AddressOfConstant, 22) named(TextureFetchFailed, 23) \
  named(TextureNotBound, 24) named(SynchronizationError, 25) named(InvalidFilterSetting, 26) \
  named(InvalidNormSetting, 27) named(MixedDeviceExecution, 28) named(NotYetImplemented, 31) \
  named(MemoryValueTooLarge, 32) named(StubLibrary, 34) named(InsufficientDriver, 35) \
  named(CallRequiresNewerDriver, 36) named(InvalidSurface, 37) named(DuplicateVariableName, 43) \
  named(DuplicateTextureName, 44) named(DuplicateSurfaceName, 45) named(DevicesUnavailable, 46) \
  named(IncompatibleDriverContext, 49) named(MissingConfiguration, 52) \
  named(PriorLaunchFailure, 53) named(LaunchMaxDepthExceeded, 65) named(LaunchFileScopedTex, 66) \
  named(LaunchFileScopedSurf, 67) named(SyncDepthExceeded, 68) \
  named(LaunchPendingCountExceeded, 69) named(DeviceNotLicensed, 102) \
  named(SoftwareValidityNotEstablished, 103) named(StartupFailure, 127) \
  named(InvalidKernelImage, 200) named(DeviceUninitialized, 201) named(MapBufferObjectFailed, 205) \
  named(UnmapBufferObjectFailed, 206) named(ArrayIsMapped, 207) named(AlreadyMapped, 208) \
  named(NoKernelImageForDevice, 209) named(AlreadyAcquired, 210) named(NotMapped, 211) \
  named(NotMappedAsArray, 212) named(NotMappedAsPointer, 213) named(ECCUncorrectable, 214) \
  named(DeviceAlreadyInUse, 216) named(PeerAccessUnsupported, 217) named(InvalidPtx, 218) \
  named(InvalidGraphicsContext, 219) named(NvlinkUncorrectable, 220) \
  named(JitCompilerNotFound, 221) named(UnsupportedPtxVersion, 222) \
  named(JitCompilationDisabled, 223) named(UnsupportedExecAffinity, 224) \
  named(UnsupportedDevSideSync, 225) named(Contained, 226) named(InvalidSource, 300) \
  named(FileNotFound, 301) named(SharedObjectSymbolNotFound, 302) \
  named(SharedObjectInitFailed, 303) named(OperatingSystem, 304) named(IllegalState, 401) \
  named(LossyQuery, 402) named(SymbolNotFound, 500) named(LaunchTimeout, 702) \
  named(LaunchIncompatibleTexturing, 703) named(PeerAccessAlreadyEnabled, 704) \
  named(PeerAccessNotEnabled, 705) named(SetOnActiveProcess, 708) named(ContextIsDestroyed, 709) \
  named(TooManyPeers, 711) named(HostMemoryAlreadyRegistered, 712) \
  named(HostMemoryNotRegistered, 713) named(HardwareStackError, 714) \
  named(InvalidAddressSpace, 717) named(InvalidPc, 718) named(CooperativeLaunchTooLarge, 720) \
  named(TensorMemoryLeak, 721) named(NotPermitted, 800) named(SystemNotReady, 802) \
  named(SystemDriverMismatch, 803) named(CompatNotSupportedOnDevice, 804) \
  named(MpsConnectionFailed, 805) named(MpsRpcFailure, 806) named(MpsServerNotReady, 807) \
  named(MpsMaxClientsReached, 808) named(MpsMaxConnectionsReached, 809) \
  named(MpsClientTerminated, 810) named(CdpNotSupported, 811) named(CdpVersionMismatch, 812) \
  named(StreamCaptureInvalidated, 901) named(StreamCaptureMerge, 902) \
  named(StreamCaptureUnmatched, 903) named(StreamCaptureUnjoined, 904) \
  named(StreamCaptureIsolation, 905) named(StreamCaptureImplicit, 906) named(CapturedEvent, 907) \
  named(StreamCaptureWrongThread, 908) named(Timeout, 909) named(GraphExecUpdateFailure, 910) \
  named(ExternalDevice, 911) named(InvalidClusterSize, 912) named(FunctionNotLoaded, 913) \
  named(InvalidResourceType, 914) named(InvalidResourceConfiguration, 915) \
  named(ApiFailureBase, 10000)
// clang-format on

enum cudaError {
#define CUKILN_APPLY(name, code, text) name = code,
  CUKILN_EACH_ERROR(CUKILN_APPLY, CUKILN_NAMED)
#undef CUKILN_APPLY
};
typedef enum cudaError cudaError_t;

inline const char* cudaGetErrorName(cudaError_t error) {
#define CUKILN_APPLY(name, code, text) \
  if (error == code) return #name;
  CUKILN_EACH_ERROR(CUKILN_APPLY, CUKILN_NAMED)
#undef CUKILN_APPLY
  return "unrecognized error code";
}

inline const char* cudaGetErrorString(cudaError_t error) {
#define CUKILN_APPLY(name, code, text) \
  if (error == code) return text;
  CUKILN_EACH_ERROR(CUKILN_APPLY, CUKILN_NAMED)
#undef CUKILN_APPLY
  return "unrecognized error code";
}

#undef CUKILN_EACH_ERROR
#undef CUKILN_NAMED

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
