// What cudaMemset and cudaMemcpy are in a graph that holds a host function's launches.

// Each thread takes 16 bytes.
__global__ void fill_bytes(unsigned char* to, int byte, size_t count) {
  const size_t first = (blockIdx.x * size_t(blockDim.x) + threadIdx.x) * 16;
  if (first + 16 <= count && size_t(to) % 16 == 0) {
    const unsigned word = (byte & 0xff) * 0x01010101U;
    *reinterpret_cast<uint4*>(to + first) = make_uint4(word, word, word, word);
    return;
  }
  for (size_t at = first; at < first + 16 && at < count; ++at) to[at] = byte;
}

__global__ void copy_bytes(unsigned char* to, const unsigned char* from, size_t count) {
  const size_t first = (blockIdx.x * size_t(blockDim.x) + threadIdx.x) * 16;
  if (first + 16 <= count && (size_t(to) | size_t(from)) % 16 == 0) {
    *reinterpret_cast<uint4*>(to + first) = *reinterpret_cast<const uint4*>(from + first);
    return;
  }
  for (size_t at = first; at < first + 16 && at < count; ++at) to[at] = from[at];
}
