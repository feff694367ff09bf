// The two calls of CUB in a step of Gaussian splatting. With no storage, each gives its size.
#include <cstdint>
#include <cub/cub.cuh>

extern "C" int64_t inclusive_sum(int64_t storage, int64_t bytes, int64_t in, int64_t out,
                                 int64_t count) {
  size_t size = bytes;
  const cudaError_t error = cub::DeviceScan::InclusiveSum((void*)storage, size, (uint32_t*)in,
                                                          (uint32_t*)out, int(count));
  return error == cudaSuccess ? int64_t(size) : -1;
}

extern "C" int64_t sort_pairs(int64_t storage, int64_t bytes, int64_t keys, int64_t keys_out,
                              int64_t values, int64_t values_out, int64_t count, int64_t end_bit) {
  size_t size = bytes;
  const cudaError_t error = cub::DeviceRadixSort::SortPairs(
      (void*)storage, size, (uint64_t*)keys, (uint64_t*)keys_out, (uint32_t*)values,
      (uint32_t*)values_out, int(count), 0, int(end_bit));
  return error == cudaSuccess ? int64_t(size) : -1;
}
