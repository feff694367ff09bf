// Texture and surface objects.
// when: cudaTexture* cudaSurface* cudaResource* cudaCreateTexture* cudaDestroyTexture*
// when: cudaAddressMode* cudaFilterMode* cudaReadMode*
#pragma once

#include "cuda_arrays.h"

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

enum cudaResourceType {
  cudaResourceTypeArray = 0,
  cudaResourceTypeLinear = 2,
  cudaResourceTypePitch2D = 3,
};
enum cudaTextureAddressMode {
  cudaAddressModeWrap,
  cudaAddressModeClamp,
  cudaAddressModeMirror,
  cudaAddressModeBorder,
};
enum cudaTextureFilterMode { cudaFilterModePoint, cudaFilterModeLinear };
enum cudaTextureReadMode { cudaReadModeElementType, cudaReadModeNormalizedFloat };

struct cudaResourceDesc {
  cudaResourceType resType;
  union {
    struct {
      cudaArray_t array;
    } array;
    struct {
      void* devPtr;
      cudaChannelFormatDesc desc;
      size_t sizeInBytes;
    } linear;
    struct {
      void* devPtr;
      cudaChannelFormatDesc desc;
      size_t width, height, pitchInBytes;
    } pitch2D;
  } res;
};

struct cudaTextureDesc {
  cudaTextureAddressMode addressMode[3];
  cudaTextureFilterMode filterMode;
  cudaTextureReadMode readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
};

namespace cukiln::host {

/// As the driver takes it, with zeros in what it reserves.
struct Resource {
  explicit Resource(const cudaResourceDesc& given) : type(given.resType) {
    const auto& [address, format, width, height, pitch] = given.res.pitch2D;
    if (type == cudaResourceTypeArray) {
      memory = given.res.array.array->cukiln_handle;
      return;
    }
    memory = address;
    texel = texel_of(format);
    lengths[0] = width;
    if (type == cudaResourceTypePitch2D) lengths[1] = height, lengths[2] = pitch;
  }

  long type;
  void* memory;
  Texel texel{};
  size_t lengths[15]{};
};

}  // namespace cukiln::host

inline cudaError_t cudaCreateTextureObject(cudaTextureObject_t* texture,
                                           const cudaResourceDesc* resource,
                                           const cudaTextureDesc* given, decltype(nullptr)) {
  struct {
    int address_modes[3], filter;
    unsigned flags, anisotropy;
    int mipmaps[4];
    float border[4];
    int reserved[12];
  } reading{};
  memcpy(reading.address_modes, given->addressMode, sizeof reading.address_modes);
  memcpy(reading.border, given->borderColor, sizeof reading.border);
  reading.filter = given->filterMode;
  reading.anisotropy = given->maxAnisotropy;
  reading.flags = (given->readMode == cudaReadModeElementType ? 1 : 0) |
                  (given->normalizedCoords != 0 ? 2 : 0) | (given->sRGB != 0 ? 16 : 0);
  const cukiln::host::Resource memory(*resource);
  return CUKILN_DRIVER(cuTexObjectCreate, texture, &memory, &reading, nullptr);
}
inline cudaError_t cudaDestroyTextureObject(cudaTextureObject_t texture) {
  return CUKILN_DRIVER(cuTexObjectDestroy, texture);
}

inline cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* surface,
                                           const cudaResourceDesc* resource) {
  const cukiln::host::Resource memory(*resource);
  return CUKILN_DRIVER(cuSurfObjectCreate, surface, &memory);
}
inline cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t surface) {
  return CUKILN_DRIVER(cuSurfObjectDestroy, surface);
}
