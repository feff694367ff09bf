// CUDA's arrays, and copies of two and three dimensions.
// when: cudaArray* cudaMallocArray cudaMalloc3DArray cudaFreeArray cudaMemcpy2D* cudaMemcpy3D*
// when: cudaChannelFormat* cudaCreateChannelDesc* cudaExtent make_cudaExtent make_cudaP*
#pragma once

#include "cuda_memory.h"
#include "foreign.h"

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat,
};

struct cudaChannelFormatDesc {
  int x, y, z, w;
  cudaChannelFormatKind f;
};

inline cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
  return {16, 0, 0, 0, cudaChannelFormatKindFloat};
}

template <class T>
cudaChannelFormatDesc cudaCreateChannelDesc() {
  const auto first = [](auto texel) {
    if constexpr (std::is_arithmetic_v<T>) {
      return texel;
    } else {
      return texel.x;
    }
  };
  using Lane = decltype(first(T()));
  constexpr int kBits = 8 * sizeof(Lane), kLanes = sizeof(T) / sizeof(Lane);
  static_assert(std::is_arithmetic_v<Lane> && kBits <= 32 && kLanes != 3 && kLanes <= 4,
                "no texture has such texels");
  return {kBits, kLanes > 1 ? kBits : 0, kLanes > 2 ? kBits : 0, kLanes > 2 ? kBits : 0,
          std::is_floating_point_v<Lane> ? cudaChannelFormatKindFloat
          : std::is_signed_v<Lane>       ? cudaChannelFormatKindSigned
                                         : cudaChannelFormatKindUnsigned};
}

/// The driver's array, and the bytes of one of its elements.
struct cudaArray {
  void* cukiln_handle;
  size_t cukiln_bytes;
};
typedef cudaArray* cudaArray_t;
typedef const cudaArray* cudaArray_const_t;

#define cudaArrayDefault 0x00
#define cudaArrayLayered 0x01
#define cudaArraySurfaceLoadStore 0x02

struct cudaExtent {
  size_t width, height, depth;
};
struct cudaPos {
  size_t x, y, z;
};
struct cudaPitchedPtr {
  void* ptr;
  size_t pitch, xsize, ysize;
};
struct cudaMemcpy3DParms {
  cudaArray_t srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  cudaArray_t dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  cudaExtent extent;
  cudaMemcpyKind kind;
};

inline cudaExtent make_cudaExtent(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPos make_cudaPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline cudaPitchedPtr make_cudaPitchedPtr(void* address, size_t pitch, size_t x, size_t y) {
  return {address, pitch, x, y};
}

namespace cukiln::host {

/// A format in the driver's words.
struct Texel {
  int format;
  unsigned lanes;
};

inline Texel texel_of(const cudaChannelFormatDesc& given) {
  const int width = given.x == 8 ? 0 : given.x == 16 ? 1 : 2;
  const int formats[3][3] = {{8, 9, 10}, {1, 2, 3}, {0, 16, 32}};
  return {formats[given.f][width], given.w != 0 ? 4U : given.z != 0 ? 3U : given.y != 0 ? 2U : 1U};
}

/// One end of a copy, as the driver takes it.
struct CopyEnd {
  CopyEnd(cudaArray_const_t array, cudaPos at, cudaPitchedPtr memory, bool is_on_host)
      : x(at.x * (array != nullptr ? array->cukiln_bytes : 1)),
        y(at.y),
        z(at.z),
        type(array != nullptr ? 3
             : is_on_host     ? 1
                              : 4),
        on_host(memory.ptr),
        on_device(memory.ptr),
        array(array != nullptr ? array->cukiln_handle : nullptr),
        pitch(memory.pitch),
        height(memory.ysize) {}

  size_t x, y, z, level = 0;
  int type;
  void *on_host, *on_device, *array, *reserved = nullptr;
  size_t pitch, height;
};

}  // namespace cukiln::host

inline cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                                     cudaExtent extent, unsigned flags = 0) {
  const struct {
    cudaExtent extent;
    cukiln::host::Texel texel;
    unsigned flags;
  } wanted{extent, cukiln::host::texel_of(*format), flags};
  void* handle = nullptr;
  if (cudaError_t error = CUKILN_DRIVER(cuArray3DCreate_v2, &handle, &wanted)) return error;
  *array = new cudaArray{handle, size_t(format->x + format->y + format->z + format->w) / 8};
  return cudaSuccess;
}
inline cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format,
                                   size_t width, size_t height = 0, unsigned flags = 0) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}
inline cudaError_t cudaFreeArray(cudaArray_t array) {
  if (array == nullptr) return cudaSuccess;
  const cudaError_t error = CUKILN_DRIVER(cuArrayDestroy, array->cukiln_handle);
  delete array;
  return error;
}

inline cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* given,
                                     cudaStream_t stream = nullptr) {
  const cudaArray_t array = given->srcArray != nullptr ? given->srcArray : given->dstArray;
  const bool is_from_host = given->kind <= cudaMemcpyHostToDevice;
  const bool is_to_host =
      given->kind == cudaMemcpyHostToHost || given->kind == cudaMemcpyDeviceToHost;
  struct {
    cukiln::host::CopyEnd from, to;
    cudaExtent bytes;
  } copy{{given->srcArray, given->srcPos, given->srcPtr, is_from_host},
         {given->dstArray, given->dstPos, given->dstPtr, is_to_host},
         given->extent};
  if (array != nullptr) copy.bytes.width *= array->cukiln_bytes;
  if (copy.bytes.width == 0 || copy.bytes.height == 0 || copy.bytes.depth == 0) return cudaSuccess;
  return CUKILN_DRIVER(cuMemcpy3DAsync_v2, &copy, cukiln::host::real_stream(stream));
}
inline cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* given) {
  const cudaError_t error = cudaMemcpy3DAsync(given);
  if (error != cudaSuccess || given->kind == cudaMemcpyDeviceToDevice) return error;
  return CUKILN_RUNTIME(wait_for_stream, nullptr);
}

inline cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind,
                                     cudaStream_t stream = nullptr) {
  if (!cukiln::host::has_gpu()) {
    for (size_t row = 0; row < height; ++row)
      cudaMemcpy((char*)to + row * to_pitch, (const char*)from + row * from_pitch, width, kind);
    return cudaSuccess;
  }
  const cudaMemcpy3DParms copy{nullptr,
                               {},
                               {(void*)from, from_pitch, width, height},
                               nullptr,
                               {},
                               {to, to_pitch, width, height},
                               {width, height, 1},
                               kind};
  return cudaMemcpy3DAsync(&copy, stream);
}
inline cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
  const cudaError_t error = cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind);
  if (error != cudaSuccess || kind == cudaMemcpyDeviceToDevice) return error;
  return CUKILN_RUNTIME(wait_for_stream, nullptr);
}

/// `left` and `width` are in bytes.
inline cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t left, size_t top,
                                            const void* from, size_t pitch, size_t width,
                                            size_t height, cudaMemcpyKind kind,
                                            cudaStream_t stream = nullptr) {
  const size_t each = to->cukiln_bytes;
  if (left % each != 0 || width % each != 0) return cukiln::host::noted(cudaErrorInvalidValue);
  const cudaMemcpy3DParms copy{nullptr,
                               {},
                               {(void*)from, pitch, width, height},
                               to,
                               {left / each, top, 0},
                               {},
                               {width / each, height, 1},
                               kind};
  return cudaMemcpy3DAsync(&copy, stream);
}
inline cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t left, size_t top, const void* from,
                                       size_t pitch, size_t width, size_t height,
                                       cudaMemcpyKind kind) {
  const cudaError_t error =
      cudaMemcpy2DToArrayAsync(to, left, top, from, pitch, width, height, kind);
  if (error != cudaSuccess || kind == cudaMemcpyDeviceToDevice) return error;
  return CUKILN_RUNTIME(wait_for_stream, nullptr);
}
